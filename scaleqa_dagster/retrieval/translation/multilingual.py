"""The multilingual encoder: embedding English terms, and the small copy that embeds questions."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers.models import WordPiece

from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.errors import UserError, first_line
from scaleqa_dagster.home.files import delete, partial_path
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.retrieval.encoders.onnx_export import PROBES, export_encoder
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.pretrained import load_model
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.settings import Compute
from scaleqa_dagster.text.scripts import SINHALA_OR_TAMIL

TERMS_AT_ONCE = 256


class UnusableModel(Exception):
    """The model cannot be fetched, loaded or exported. The message says why."""


class MultilingualEncoder:
    """A sentence-transformers model that gives a text and its translation much the same vector."""

    def __init__(self, name: str, compute: Compute) -> None:
        """Load the model from a folder or the hub, or raise UnusableModel."""
        self._device = pick_device(compute)
        try:
            self._model: Any = load_model(name)
        except UserError as error:
            assert isinstance(error.__cause__, Exception)
            raise UnusableModel(first_line(error.__cause__)) from error
        if not any(map(SINHALA_OR_TAMIL.search, self._model.tokenizer.get_vocab())):
            raise UnusableModel("its tokenizer has no Sinhala or Tamil letters")

    def embed(self, terms: Sequence[str]) -> dict[str, np.ndarray]:
        """Give each term's unit vector."""
        lengths = dict(zip(terms, map(len, self._model.tokenizer(list(terms))["input_ids"]), strict=True))
        # A term has three or four tokens, so padding would nearly double the work.
        alike = [list(each) for _, each in groupby(sorted(terms, key=lengths.__getitem__), lengths.get)]
        batches = [
            each[at : at + TERMS_AT_ONCE] for each in alike for at in range(0, len(each), TERMS_AT_ONCE)
        ]
        vectors: dict[str, np.ndarray] = {}
        with self._device.autocast():
            for batch in reporting(batches, len(batches), f"embedding {len(terms)} terms, batch"):
                encoded = self._model.encode(
                    batch,
                    prompt="",
                    batch_size=TERMS_AT_ONCE,
                    device=self._device.kind,
                    convert_to_tensor=True,
                    show_progress_bar=False,
                )
                vectors |= dict(zip(batch, l2_normalize(encoded.float().cpu().numpy()), strict=True))
        return vectors

    def export_for_questions(self, target: Path) -> None:
        """Write the model's ONNX form, which reads only Sinhala and Tamil. Embed the terms first."""
        self._model.to("cpu")
        self._prune_vocabulary()
        scratch = partial_path(target.parent)
        try:
            self._model.save(str(scratch), create_model_card=False)
            export_encoder(scratch)
            if not (scratch / ONNX_FOLDER).exists():
                raise UnusableModel("it cannot be exported to ONNX")
            (scratch / ONNX_FOLDER).replace(target)
        finally:
            delete(scratch)

    def _prune_vocabulary(self) -> None:
        """Drop the other languages' tokens from a WordPiece model. They are four fifths of LaBSE's size."""
        tokenizer, network = self._model.tokenizer, self._model[0].auto_model
        backend = tokenizer.backend_tokenizer
        if not isinstance(backend.model, WordPiece):
            return
        # The special tokens keep their numbers, and the export is checked on the probes.
        last_special, probed = max(tokenizer.all_special_ids), set(tokenizer.tokenize(" ".join(PROBES)))
        kept = {
            token: number
            for token, number in sorted(backend.get_vocab().items(), key=lambda pair: pair[1])
            if number <= last_special or token in probed or SINHALA_OR_TAMIL.search(token)
        }
        backend.model = WordPiece(
            {token: number for number, token in enumerate(kept)},
            unk_token=backend.model.unk_token,
            continuing_subword_prefix=backend.model.continuing_subword_prefix,
        )
        rows = network.get_input_embeddings().weight[list(kept.values())].detach()
        network.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows))
        network.config.vocab_size = len(kept)
