"""BM25 in which a word's near synonyms count as part of an occurrence, so that "prison" finds "jail"."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, load_sparse, save_arrays, save_sparse
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem
from scaleqa_dagster.training.bm25 import idf

K1, B = 1.5, 0.9
LEAST_COSINE = 0.3
MOST_CREDIT = 0.7  # What a synonym with a cosine of 1 is worth, where the word itself is worth 1.
MOST_SYNONYMS = 20
COMMON_TERMS = 20_000  # Only these can be synonyms. The rest are mostly names and misreadings.


@dataclass(frozen=True)
class RelatedWords:
    terms: dict[str, int]  # Numbered from the most widespread down.
    counts: sparse.csr_array  # A row for each term, and a column for each document.
    vectors: np.ndarray
    damping: np.ndarray

    @classmethod
    def build(cls, documents: Sequence[str], static: StaticEncoder) -> "RelatedWords":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids = [np.array([numbers[word] for word in text.split()], np.int32) for text in documents]
        flat = np.concatenate(ids)
        words = list(numbers)
        spellings: dict[str, str] = {}  # Each term's commonest word, whose vector stands for it.
        for number in np.argsort(-np.bincount(flat), kind="stable"):
            if words[number] not in STOP_WORDS:
                spellings.setdefault(stem(words[number]), words[number])
        places = {term: place for place, term in enumerate(spellings)}
        rows = np.array([-1 if word in STOP_WORDS else places[stem(word)] for word in words], np.int32)[flat]
        columns = np.repeat(np.arange(len(ids), dtype=np.int32), list(map(len, ids)))[rows >= 0]
        counts = sparse.csr_array(
            (np.ones(len(columns), np.float32), (rows[rows >= 0], columns)), shape=(len(places), len(ids))
        )
        order = np.argsort(-np.diff(counts.indptr), kind="stable")
        terms = np.array(list(spellings), object)[order]
        lengths = counts.sum(axis=0)
        return cls(
            {term: place for place, term in enumerate(terms)},
            counts[order],
            static.encode([spellings[term] for term in terms[:COMMON_TERMS]]),
            K1 * (1 - B + B * lengths / max(lengths.mean(), 1)),
        )

    @classmethod
    def load(cls, folder: Path) -> "RelatedWords":
        terms = json.loads((folder / "terms.json").read_bytes())
        vectors, damping = load_arrays(folder, "vectors", "damping")
        return cls(dict(zip(terms, count())), load_sparse(folder, len(damping)), vectors, damping)

    def save(self, folder: Path) -> None:
        save_sparse(folder, self.counts)
        save_arrays(folder, vectors=self.vectors, damping=self.damping)
        (folder / "terms.json").write_text(json.dumps(list(self.terms)))

    def scores(self, query: str, static: StaticEncoder) -> np.ndarray:
        words = Counter(word for word in query.split() if word not in STOP_WORDS)
        if not words:
            return np.zeros(len(self.damping))
        found = (self.credits(list(words), static) @ self.counts).toarray()
        weights = np.sqrt(list(words.values())) * idf(found.clip(max=1).sum(axis=1), len(self.damping))
        return weights @ (found / (found + self.damping))

    def credits(self, words: Sequence[str], static: StaticEncoder) -> sparse.csr_array:
        """What one occurrence of each term is worth to each word."""
        matrix: list[dict[int, float]] = []
        for row, cosines in enumerate(static.encode(words) @ self.vectors.T):
            near = np.flatnonzero(cosines > LEAST_COSINE)
            near = near[np.argsort(-cosines[near])[:MOST_SYNONYMS]]
            credit = dict(
                zip(near, MOST_CREDIT * (cosines[near] - LEAST_COSINE) / (1 - LEAST_COSINE), strict=True)
            )
            if (own := self.terms.get(stem(words[row]))) is not None:
                credit[own] = 1
            matrix.append(credit)
        values = np.array([value for row in matrix for value in row.values()], np.float32)
        columns = np.array([column for row in matrix for column in row], np.int32)
        starts = np.cumsum([0, *map(len, matrix)], dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(words), len(self.terms)))
