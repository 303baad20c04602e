"""BM25 over runs of six letters without spaces, which matches through OCR's errors and rewards phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.arrays import load_sparse, save_sparse
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, idf

RUN = 6
# Runs are hashed: a corpus has millions, and a vocabulary of them would take seconds to load.
BUCKET_BITS = 22
MIXER = np.uint64(0x9E3779B97F4A7C15)
K1, B = 1.5, 0.75


@dataclass(frozen=True)
class LetterRuns:
    weights: sparse.csr_array  # A row for each bucket, and a column for each document.

    @classmethod
    def build(cls, documents: Sequence[str]) -> "LetterRuns":
        buckets, counts = zip(*map(_runs, documents), strict=True)
        lengths = np.array([count.sum() for count in counts])
        damping = (K1 * (1 - B + B * lengths / max(lengths.mean(), 1))).astype(np.float32)
        saturated = np.concatenate(
            [count / (count + each) for count, each in zip(counts, damping, strict=True)]
        )
        starts = np.cumsum([0, *map(len, buckets)], dtype=np.int32)
        shape = 2**BUCKET_BITS, len(documents)
        return cls(sparse.csc_array((saturated, np.concatenate(buckets), starts), shape=shape).tocsr())

    @classmethod
    def load(cls, folder: Path, documents: int) -> "LetterRuns":
        return cls(load_sparse(folder, documents))

    def save(self, folder: Path) -> None:
        save_sparse(folder, self.weights)

    def scores(self, query: str) -> np.ndarray:
        buckets, counts = _runs(query)
        rows = self.weights[buckets]
        return (counts * idf(np.diff(rows.indptr), rows.shape[1])) @ rows


def _runs(unglued: str) -> tuple[np.ndarray, np.ndarray]:
    letters = "".join([word for word in unglued.split() if word not in STOP_WORDS]).encode("utf-32-le")
    codes = np.frombuffer(letters, np.uint32).astype(np.uint64)
    hashes = np.zeros(max(len(codes) - RUN + 1, 0), np.uint64)
    for offset in range(RUN):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * MIXER
    buckets, counts = np.unique((hashes >> np.uint64(64 - BUCKET_BITS)).astype(np.int32), return_counts=True)
    return buckets, counts.astype(np.float32)
