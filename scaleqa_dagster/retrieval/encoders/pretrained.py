"""Loading sentence-transformers models. Importing this takes seconds, so it is imported late."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import torch
import transformers
from huggingface_hub import constants, get_session, try_to_load_from_cache
from huggingface_hub.errors import OfflineModeIsEnabled
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

from scaleqa_dagster.errors import UserError, first_line
from scaleqa_dagster.retrieval.encoders.prompts import card_prompts, chosen_prompts, prompts_by_role
from scaleqa_dagster.settings import Models
from scaleqa_dagster.text.tokens import check_vocabulary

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
    """Load a transformer from a folder or the hub, with 32-bit weights, or raise UserError.

    Its prompts are named "query" and "document", whatever its files call them.
    """
    with _blaming(name):
        model = SentenceTransformer(
            name_or_cached_folder(name), device="cpu", model_kwargs={"dtype": torch.float32}
        )
        if not isinstance(transformer := model[0], Transformer):
            raise ValueError(f"it starts with a {type(transformer).__name__} module, and not a transformer")
        check_whole(transformer.auto_model, transformer.tokenizer)
    config = {"prompts": model.prompts, "default_prompt_name": model.default_prompt_name}
    model.prompts, model.default_prompt_name = dict(prompts_by_role(config).items()), None
    return model.to(device)


def load_published(settings: Models) -> SentenceTransformer:
    """Load the base model, with the length, the pooling and the prefixes that the settings ask for."""
    model = load_model(settings.base)
    transformer: Any = model[0]
    model.max_seq_length = longest_input(transformer.auto_model, settings.max_tokens)
    own = model.prompts if any(model.prompts.values()) else model.prompts | card_prompts(settings.base)
    if settings.pooling == "cls_mean":
        model = _with_cls_mean_pooling(transformer)
    model.prompts = own | chosen_prompts(settings)
    with _blaming(settings.base):  # Better now than an hour into a run.
        model.encode(["law " * settings.max_tokens, "law"])
    return model


def check_whole(network: Any, tokenizer: Any) -> None:
    """Raise ValueError if a model's files lacked weights or a vocabulary, which transformers makes up."""
    # transformers marks each weight that it read. Only a classifier uses the pooler, which many lack.
    missing = [
        name
        for name, weight in network.named_parameters()
        if not (getattr(weight, "_is_hf_initialized", False) or name.startswith("pooler."))
    ]
    if missing:
        raise ValueError(
            f"its files lack {len(missing)} weights, such as {missing[0]}, which would be random"
        )
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ValueError("its tokenizer is not one that the tokenizers library can run")
    check_vocabulary(tokenizer)
    if len(tokenizer) > (vectors := len(network.get_input_embeddings().weight)):
        raise ValueError(f"its tokenizer has {len(tokenizer)} tokens, but it has vectors for only {vectors}")


def longest_input(network: Any, wanted: int) -> int:
    """Give the wanted number of tokens, or as many as the model has positions for if that is fewer."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    if positions <= 0:  # T5 and XLNet have relative positions.
        return wanted
    # RoBERTa, XLM-R and MPNet number their positions from after the padding token's.
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return min(wanted, positions if padding is None else positions - padding - 1)


def _with_cls_mean_pooling(transformer: Any) -> SentenceTransformer:
    """Pool by the mean of the CLS vector and the token mean, with stock modules that load anywhere."""
    width = transformer.get_embedding_dimension()
    halves = torch.eye(width).repeat(1, 2) / 2
    average = Dense(2 * width, width, bias=False, activation_function=torch.nn.Identity(), init_weight=halves)
    return SentenceTransformer(modules=[transformer, Pooling(width, ("cls", "mean")), average], device="cpu")


@contextmanager
def _blaming(name: str | Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each library that reads a model's files has errors of its own.
        raise UserError(
            f"Cannot load the model '{name}' (models.base names it): {first_line(error)}"
        ) from error
