"""Scores the contexts in which courts cite authorities against a query, by words and by meaning."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder, l2_normalize
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, load_sparse, save_arrays, save_sparse
from scaleqa_dagster.retrieval.evidence.whitening import FEWEST_TO_WHITEN, whitening_matrix
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.training.bm25 import idf

# These were chosen on citing passages that were held out, as docs/results.md describes.
K1, B = 1.2, 0.5
HALF_LIFE_BEFORE, HALF_LIFE_AFTER = 45, 55  # In terms from the citing sentence.
QUERY_HALF_LIFE = 30  # In terms from its end, since a paragraph leads up to its point.
BIGRAM_WEIGHT = 0.4
NEAR_WORDS, FAR_WORDS = 38, 105  # A context's vector is the sum of a narrow window's and a wide one's.

_HASH_MULTIPLIER = np.uint32(2654435761)


class Context(NamedTuple):
    """The words around one citation, each part in lower case with single spaces."""

    before: str
    citing: str
    after: str

    @property
    def lead_up(self) -> str:
        """The words just before the citation, which are the likest thing to a query."""
        return _last_words(self.before, FAR_WORDS)


class ContextTerms:
    """BM25 over terms and bigrams, each counting for less the further it stands from the citation."""

    def __init__(self, folder: Path, contexts: int) -> None:
        self._contexts = contexts
        (self._features,) = load_arrays(folder, "features")
        self._weights = load_sparse(folder, contexts)  # Features by contexts.

    @staticmethod
    def build(folder: Path, contexts: Sequence[Context]) -> None:
        """Write the weights."""
        hashed = cache(_hash)
        features, counts, is_bigram = [], [], []
        for context in contexts:
            before, citing, after = map(stems, context)
            nearness = np.concatenate(
                [
                    _decay(len(before), HALF_LIFE_BEFORE)[::-1],
                    np.ones(len(citing), np.float32),
                    _decay(len(after), HALF_LIFE_AFTER),
                ]
            )
            own = _with_bigrams(map(hashed, [*before, *citing, *after]))
            distinct, first, places = np.unique(own, return_index=True, return_inverse=True)
            features.append(distinct)
            counts.append(np.bincount(places, np.concatenate([nearness, nearness[1:]])).astype(np.float32))
            is_bigram.append(first >= len(nearness))
        lengths, sizes = np.array([each.sum() for each in counts]), list(map(len, counts))
        damping = (K1 * (1 - B + B * lengths / max(lengths.mean(), 1))).astype(np.float32)
        everywhere = np.concatenate(features)
        distinct, frequencies = np.unique(everywhere, return_counts=True)
        rows = np.searchsorted(distinct, everywhere).astype(np.int32)
        columns = np.repeat(np.arange(len(contexts), dtype=np.int32), sizes)
        flat = np.concatenate(counts)
        values = idf(frequencies, len(contexts)).astype(np.float32)[rows] * flat / (flat + damping[columns])
        values[np.concatenate(is_bigram)] *= BIGRAM_WEIGHT
        weights = sparse.csr_array((values, (rows, columns)), (len(distinct), len(contexts)))
        save_sparse(folder, weights)
        save_arrays(folder, features=distinct)

    def scores(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """Give each context's BM25 score, and the share of the query's terms that it has, weighted by IDF."""
        terms = stems(query)
        if not (terms and len(self._features)):
            return np.zeros(self._contexts), np.zeros(self._contexts)
        nearness = _decay(len(terms), QUERY_HALF_LIFE)[::-1]
        # Reversed, so that a feature's last place in the query gives its weight.
        features, last = np.unique(_with_bigrams(map(_hash, terms))[::-1], return_index=True)
        weights = np.concatenate([nearness, nearness[1:]])[::-1][last]
        rows = np.searchsorted(self._features, features).clip(max=len(self._features) - 1)
        is_known = self._features[rows] == features
        found = self._weights[rows]
        rarity = idf(np.diff(found.indptr) * is_known, self._contexts) * (last >= len(terms) - 1)
        return (weights * is_known) @ found, (rarity * is_known) @ found.sign() / rarity.sum()


class ContextVectors:
    """Static vectors, whitened by how the contexts of one authority differ among themselves.

    That is within-class covariance normalisation. It plays down the facts of each case, and leaves the point.
    """

    def __init__(self, folder: Path, encoder: StaticEncoder) -> None:
        self._encoder = encoder
        self._vectors, self._mean, self._whitening = load_arrays(folder, "vectors", "mean", "whitening")

    @staticmethod
    def build(folder: Path, contexts: Sequence[Context], labels: np.ndarray, encoder: StaticEncoder) -> None:
        """Write the vectors. `labels` has each context's authority, or -1 for a judgment's further ones."""
        narrow, wide = (
            encoder.encode([_window(each, size) for each in contexts]) for size in (NEAR_WORDS, FAR_WORDS)
        )
        vectors = l2_normalize(narrow + wide)
        mean, whitening = np.zeros(vectors.shape[1]), np.eye(vectors.shape[1])
        shared = np.flatnonzero((labels >= 0) & (np.bincount(labels + 1)[labels + 1] > 1))
        if len(shared) >= FEWEST_TO_WHITEN:
            lead_ups = _query_vectors(encoder, [contexts[at].lead_up for at in shared.tolist()])
            mean = vectors.mean(axis=0)
            whitening = whitening_matrix(np.vstack([lead_ups, vectors[shared]]), np.tile(labels[shared], 2))
        mean, whitening = mean.astype(np.float32), whitening.astype(np.float32)
        save_arrays(
            folder, vectors=l2_normalize((vectors - mean) @ whitening), mean=mean, whitening=whitening
        )

    def scores(self, query: str) -> np.ndarray:
        """Give each context's cosine with the query."""
        vector = (_query_vectors(self._encoder, [query]) - self._mean) @ self._whitening
        return self._vectors @ l2_normalize(vector)[0]


def _hash(term: str) -> int:
    return zlib.crc32(term.encode())


def _with_bigrams(hashes: Iterable[int]) -> np.ndarray:
    terms = np.fromiter(hashes, np.uint32)
    return np.concatenate([terms, terms[:-1] * _HASH_MULTIPLIER + terms[1:]])


def _decay(length: int, half_life: float) -> np.ndarray:
    return 0.5 ** (np.arange(length, dtype=np.float32) / half_life)


def _last_words(text: str, count: int) -> str:
    return " ".join(text.split()[-count:])


def _window(context: Context, size: int) -> str:
    after = context.after.split()[: size + NEAR_WORDS]  # The quotation that follows is the point itself.
    return " ".join([_last_words(context.before, size), context.citing, *after])


def _query_vectors(encoder: StaticEncoder, texts: list[str]) -> np.ndarray:
    return l2_normalize(
        encoder.encode(texts) + encoder.encode([_last_words(text, NEAR_WORDS) for text in texts])
    )
