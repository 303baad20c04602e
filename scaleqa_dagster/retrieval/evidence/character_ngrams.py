"""BM25 over runs of six letters without spaces, which matches through OCR's errors and rewards phrases."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.evidence.arrays import load_sparse, save_sparse
from scaleqa_dagster.retrieval.lexical import STOP_WORDS
from scaleqa_dagster.training.bm25 import idf

NGRAM_LENGTH = 6
# Runs are hashed: a corpus has millions, and a vocabulary of them would take seconds to load.
BUCKET_BITS = 22
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
K1, B = 1.5, 0.75


@dataclass(frozen=True)
class CharacterNgrams:
    weights: sparse.csr_array  # A row for each bucket, and a column for each document.

    @classmethod
    def build(cls, documents: Sequence[str]) -> "CharacterNgrams":
        # The largest arrays of the whole index, so they grow in one buffer each and are changed in place.
        buckets, counts, starts = array("i"), array("f"), [0]
        for own_buckets, own_counts in map(_hashed_ngrams, documents):
            buckets.frombytes(own_buckets.tobytes())
            counts.frombytes(own_counts.tobytes())
            starts.append(len(buckets))
        weights = np.frombuffer(counts, np.float32)
        columns = np.split(weights, starts[1:-1])
        mean_length = max(np.mean([column.sum() for column in columns]), 1)
        for column in columns:
            column /= column + np.float32(K1 * (1 - B + B * column.sum() / mean_length))
        entries = weights, np.frombuffer(buckets, np.int32), np.array(starts, np.int32)
        return cls(sparse.csc_array(entries, shape=(2**BUCKET_BITS, len(documents))).tocsr())

    @classmethod
    def load(cls, folder: Path, documents: int) -> "CharacterNgrams":
        return cls(load_sparse(folder, documents))

    def save(self, folder: Path) -> None:
        save_sparse(folder, self.weights)

    def scores(self, query: str) -> np.ndarray:
        buckets, counts = _hashed_ngrams(query)
        rows = self.weights[buckets]
        return (counts * idf(np.diff(rows.indptr), rows.shape[1])) @ rows


def _hashed_ngrams(segmented: str) -> tuple[np.ndarray, np.ndarray]:
    letters = "".join([word for word in segmented.split() if word not in STOP_WORDS]).encode("utf-32-le")
    codes = np.frombuffer(letters, np.uint32).astype(np.uint64)
    hashes = np.zeros(max(len(codes) - NGRAM_LENGTH + 1, 0), np.uint64)
    for offset in range(NGRAM_LENGTH):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * HASH_MULTIPLIER
    buckets, counts = np.unique((hashes >> np.uint64(64 - BUCKET_BITS)).astype(np.int32), return_counts=True)
    return buckets, counts.astype(np.float32)
