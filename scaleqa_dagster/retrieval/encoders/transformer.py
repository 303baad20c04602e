"""Text to unit vectors, with a cache so that no text is embedded twice by one model."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scaleqa_dagster.devices import Device, pick_device, uses_gpu
from scaleqa_dagster.engine.cluster import cluster_executor
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER, OnnxModel
from scaleqa_dagster.retrieval.encoders.prompts import Role, prompts_by_role
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.settings import Compute, Settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

PLAIN_CPU = Device("cpu", "fp32")
TEXTS_PER_COMMIT = 256
BATCH_SIZE = {"cpu": 8, "mps": 32, "cuda": 128}

_one_at_a_time = threading.Lock()


class Encoder:
    """A transformer that embeds texts. It loads with the first text that needs it."""

    def __init__(self, folder: Path, compute: Compute | None = None) -> None:
        """With no `compute` it runs on the CPU, in its ONNX form if it has one, and so starts fast."""
        self.folder = folder
        self._compute = compute
        self.prompts = prompts_by_role(
            json.loads((folder / "config_sentence_transformers.json").read_bytes())
        )

    def encode(self, texts: Sequence[str], role: Role) -> np.ndarray:
        """Give each text's unit vector, with the model's prompt for that role."""
        return self.encode_after(self.prompts[role], texts)

    def encode_after(self, prompt: str, texts: Sequence[str]) -> np.ndarray:
        """Give each text's unit vector, with this prompt before it."""
        if self._onnx:
            return l2_normalize(self._onnx.run([prompt + text for text in texts]))
        with self._device.autocast():
            vectors = self._model.encode(
                list(texts),
                prompt=prompt,
                batch_size=BATCH_SIZE[self._device.kind],
                convert_to_tensor=True,
                show_progress_bar=False,
            ).float()
        if not vectors.isfinite().all():
            raise UserError(
                f"{self.folder.name} gives vectors that are not numbers ({self._device}). "
                "Some models overflow in 16 bits, so try compute.precision=fp32."
            )
        return l2_normalize(vectors.cpu().numpy())

    def export_onnx(self) -> None:
        """Write the model's ONNX form if it has none yet, unless the user has named a precision."""
        if self._compute and self._compute.precision == "auto" and not (self.folder / ONNX_FOLDER).exists():
            from scaleqa_dagster.retrieval.encoders.onnx_export import export_encoder

            export_encoder(self.folder)

    @cached_property
    def _onnx(self) -> OnnxModel | None:
        if self._compute and (self._compute.precision != "auto" or uses_gpu(self._compute)):
            return None
        self.export_onnx()
        return OnnxModel(self.folder / ONNX_FOLDER) if (self.folder / ONNX_FOLDER).exists() else None

    @cached_property
    def _device(self) -> Device:
        return pick_device(self._compute) if self._compute else PLAIN_CPU

    @cached_property
    def _model(self) -> "SentenceTransformer":
        from scaleqa_dagster.retrieval.encoders.pretrained import load_model

        return load_model(self.folder, self._device.kind)


class CachedEncoder(Encoder):
    """An encoder that keeps its vectors on disk, and can share the work among a cluster.

    A model's folder is never rewritten, so its name is enough to key the cache.
    """

    def __init__(self, folder: Path, settings: Settings, cache: Path) -> None:
        super().__init__(folder, settings.compute)
        self._scheduler = settings.workers.scheduler
        self._file = vector_cache(cache, folder) / f"{settings.compute.precision}.sqlite"

    def encode(self, texts: Sequence[str], role: Role) -> np.ndarray:
        """Give each text's unit vector, and embed only those that the cache lacks."""
        prompt = self.prompts[role]
        hashes = [hashlib.blake2b((prompt + text).encode(), digest_size=16).digest() for text in texts]
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)")
            look_up = "SELECT hash, vector FROM vectors WHERE hash = ?"
            known = dict(row for key in set(hashes) for row in database.execute(look_up, [key]))
            missing = {key: text for key, text in zip(hashes, texts, strict=True) if key not in known}
            by_length = sorted(missing, key=lambda key: len(missing[key]))
            batches = [
                by_length[at : at + TEXTS_PER_COMMIT] for at in range(0, len(missing), TEXTS_PER_COMMIT)
            ]
            with self._embedding([[missing[key] for key in keys] for keys in batches], prompt) as embedded:
                progress = reporting(embedded, len(batches), f"embedding {len(missing)} texts, batch")
                for keys, vectors in zip(batches, progress, strict=True):
                    fresh = dict(zip(keys, map(bytes, vectors.astype(np.float16)), strict=True))
                    with database:
                        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                    known |= fresh
        packed = np.frombuffer(b"".join(known[key] for key in hashes), np.float16)
        return packed.reshape(len(texts), -1).astype(np.float32)

    @contextmanager
    def _embedding(self, batches: list[list[str]], prompt: str) -> Iterator[Iterator[np.ndarray]]:
        if not (self._scheduler and batches):
            yield (self.encode_after(prompt, texts) for texts in batches)
            return
        self.export_onnx()
        with cluster_executor(self._scheduler, self.folder) as executor:
            futures = [
                executor.submit(_encode, self.folder, self._compute, texts, prompt) for texts in batches
            ]
            yield (future.result() for future in futures)


def query_encoder(folder: Path, precision: str) -> Encoder:
    """Make the encoder of queries for an index that was built at this `compute.precision`.

    It stays on the CPU, and leaves a GPU to whatever is training. A named precision runs in PyTorch, even
    if an earlier build left an 8-bit form in the folder.
    """
    if precision == "auto":
        return Encoder(folder)
    return Encoder(folder, Compute.model_validate({"device": "cpu", "precision": precision}))


def _encode(folder: Path, compute: Compute | None, texts: list[str], prompt: str) -> np.ndarray:
    # An encoder takes every core or the whole GPU, so a worker's threads take turns.
    with _one_at_a_time:
        return _kept_encoder(folder, compute).encode_after(prompt, texts)


@lru_cache(maxsize=2)
def _kept_encoder(folder: Path, compute: Compute | None) -> Encoder:
    return Encoder(folder, compute)


def vector_cache(cache: Path, model: Path) -> Path:
    """Give the folder in which a model's vectors are cached."""
    return cache / "vectors" / model.name
