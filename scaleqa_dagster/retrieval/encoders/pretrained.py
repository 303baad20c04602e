"""Loading sentence-transformers models. Importing this takes seconds, so it is imported late."""

from pathlib import Path
from typing import Any

import httpx
import torch
import transformers
from huggingface_hub import constants, get_session, try_to_load_from_cache
from huggingface_hub.errors import OfflineModeIsEnabled
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling

from scaleqa_dagster.errors import UserError, first_line
from scaleqa_dagster.settings import Models

HUB_SECONDS = 10

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def name_or_cached_folder(name: str | Path) -> str:
    """Give the model's name. If the hub is out of reach, give its cached folder or raise ConnectionError.

    Loaded by name with no network, each optional file would be retried for minutes.
    """
    if not Path(name).exists():
        cached = try_to_load_from_cache(str(name), "config.json")
        try:
            get_session().head(constants.ENDPOINT, timeout=HUB_SECONDS, follow_redirects=False)
        except (httpx.TransportError, OfflineModeIsEnabled) as error:
            if not isinstance(cached, str):
                raise ConnectionError(
                    "it is no folder and is not cached, and the hub is out of reach"
                ) from error
            return str(Path(cached).parent)
    return str(name)


def load_model(name: str | Path, device: str = "cpu") -> SentenceTransformer:
    """Load a model from a folder or the hub, with 32-bit weights."""
    try:
        return SentenceTransformer(
            name_or_cached_folder(name), device=device, model_kwargs={"dtype": torch.float32}
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot load the model '{name}' (models.base names it): {first_line(error)}"
        ) from error


def load_published(settings: Models) -> SentenceTransformer:
    """Load the base model, with the length and the pooling that the settings ask for."""
    model = load_model(settings.base)
    transformer: Any = model[0]
    model.max_seq_length = min(settings.max_tokens, transformer.auto_model.config.max_position_embeddings)
    if settings.pooling == "published":
        return model
    # The mean of the CLS vector and the token mean, from stock modules so that the folder loads anywhere.
    width = transformer.get_embedding_dimension()
    halves = torch.eye(width).repeat(1, 2) / 2
    average = Dense(2 * width, width, bias=False, activation_function=torch.nn.Identity(), init_weight=halves)
    return SentenceTransformer(modules=[transformer, Pooling(width, ("cls", "mean")), average], device="cpu")
