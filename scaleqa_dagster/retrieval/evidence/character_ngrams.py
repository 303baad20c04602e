"""BM25 over character 6-grams without spaces, which matches through OCR's errors and rewards phrases."""

from array import array
from collections.abc import Iterable
from typing import Self

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, load_sparse, save_arrays, save_sparse
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, Evidence, IndexContext
from scaleqa_dagster.retrieval.evidence.scores import Scores, judgment_level_scores
from scaleqa_dagster.retrieval.lexical import STOP_WORDS
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.training.bm25 import idf

FOLDER = "letter_runs"
NGRAM_LENGTH = 6
# Feature hashing: a corpus has millions of n-grams, and a vocabulary of them would take seconds to load.
BUCKET_BITS = 22
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
K1, B = 1.5, 0.75


class CharacterNgrams(Evidence):
    """Scores a whole judgment by the character n-grams that it shares with the query."""

    name = "letters"
    modes = (Mode.lexical, Mode.hybrid)
    takes_thesaurus = True
    weight = 0.5
    passage_weight = 0

    def __init__(self, context: IndexContext) -> None:
        self._context = context
        # A row for each bucket, and a column for each judgment.
        self._weights = load_sparse(context.folder / FOLDER, len(context.bounds) - 1)
        self._added_weights: sparse.csr_array | None = None

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Write each judgment's saturated term frequencies, by the buckets of its n-grams."""
        weights, mean_length = _saturated_frequencies(corpus.judgment_words)
        save_sparse(context.folder / FOLDER, weights)
        save_arrays(context.folder / FOLDER, mean_length=np.array([mean_length]))

    @classmethod
    def load(cls, context: IndexContext) -> Self:
        """Open the term frequencies."""
        return cls(context)

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Weigh the judgments' n-grams against the mean length of the earlier ones."""
        (mean_length,) = load_arrays(context.folder / FOLDER, "mean_length")
        self._context = context
        self._added_weights, _ = _saturated_frequencies(added.judgment_words, mean_length.item())

    def score(self, query: str) -> Scores:
        """Score whole judgments by BM25. A shared n-gram alone is no reason to show one."""
        buckets, counts = _hashed_ngrams(segmented_words(query, self._context.segmentations))
        rows = self._weights[buckets]
        if self._added_weights is not None:
            rows = sparse.hstack([rows, self._added_weights[buckets]], format="csr")
        whole = (counts * idf(np.diff(rows.indptr), rows.shape[1])) @ rows
        return judgment_level_scores(self._context.bounds, whole, np.zeros(len(whole), bool))


def _saturated_frequencies(texts: Iterable[str], mean_length: float = 0) -> tuple[sparse.csr_array, float]:
    """Give the buckets-by-texts matrix, with the mean length that damps it: by default the texts' own."""
    # The largest arrays of the whole index, so they grow in one buffer each and are changed in place.
    buckets, counts, starts = array("i"), array("f"), [0]
    for own_buckets, own_counts in map(_hashed_ngrams, texts):
        buckets.frombytes(own_buckets.tobytes())
        counts.frombytes(own_counts.tobytes())
        starts.append(len(buckets))
    weights = np.frombuffer(counts, np.float32)
    columns = np.split(weights, starts[1:-1])
    lengths = [column.sum() for column in columns]
    mean_length = mean_length or max(float(np.mean(lengths)), 1)
    for column, length in zip(columns, lengths, strict=True):
        column /= column + np.float32(K1 * (1 - B + B * length / mean_length))
    entries = weights, np.frombuffer(buckets, np.int32), np.array(starts, np.int32)
    return sparse.csc_array(entries, shape=(2**BUCKET_BITS, len(columns))).tocsr(), mean_length


def _hashed_ngrams(segmented: str) -> tuple[np.ndarray, np.ndarray]:
    letters = "".join([word for word in segmented.split() if word not in STOP_WORDS]).encode("utf-32-le")
    codes = np.frombuffer(letters, np.uint32).astype(np.uint64)
    hashes = np.zeros(max(len(codes) - NGRAM_LENGTH + 1, 0), np.uint64)
    for offset in range(NGRAM_LENGTH):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * HASH_MULTIPLIER
    buckets, counts = np.unique((hashes >> np.uint64(64 - BUCKET_BITS)).astype(np.int32), return_counts=True)
    return buckets, counts.astype(np.float32)
