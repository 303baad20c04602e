"""BM25 in which a word's near synonyms count as part of an occurrence, so that "prison" finds "jail"."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, load_sparse, save_arrays, save_sparse
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, Evidence, IndexContext
from scaleqa_dagster.retrieval.evidence.quantized import QuantizedVectors
from scaleqa_dagster.retrieval.evidence.scores import Scores, judgment_level_scores
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, stems
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.training.bm25 import idf

K1, B = 1.0, 0.9
LEAST_COSINE = 0.3
MOST_CREDIT = 0.7  # What a synonym with a cosine of 1 is worth, where the word itself is worth 1.
MOST_SYNONYMS = 20
COMMON_TERMS = 20_000  # Only these can be synonyms. The rest are mostly names and misreadings.


class RelatedWords(Evidence):
    """Scores a whole judgment by the query's words and their nearest neighbours in the static model."""

    name = "related"
    modes = (Mode.hybrid,)
    takes_thesaurus = True
    weight = 2.5
    passage_weight = 0

    def __init__(self, context: IndexContext, encoder: StaticEncoder) -> None:
        self._context, self._encoder = context, encoder
        folder = context.folder / self.name
        # Numbered from the highest document frequency down.
        self._terms = dict(zip(json.loads((folder / "terms.json").read_bytes()), count()))
        self._vectors, self._damping = load_arrays(folder, "vectors", "damping")
        self._counts = load_sparse(folder, len(self._damping))  # Terms by judgments.

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Write the term frequencies and the commonest terms' vectors, if there is a static model."""
        if not context.static_encoder:
            return
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids = [np.array([numbers[word] for word in text.split()], np.int32) for text in corpus.judgment_words]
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
        folder = context.folder / cls.name
        save_sparse(folder, counts[order])
        save_arrays(
            folder,
            vectors=context.static_encoder.encode([spellings[term] for term in terms[:COMMON_TERMS]]),
            damping=_damping(counts),
        )
        (folder / "terms.json").write_text(json.dumps(list(terms)))

    @classmethod
    def load(cls, context: IndexContext) -> Self | None:
        """Open the terms with their frequencies and vectors, if there is a static model."""
        return cls(context, context.static_encoder) if context.static_encoder else None

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Add the judgments' term frequencies. A new term matches only itself."""
        own = [
            [self._terms.setdefault(term, len(self._terms)) for term in stems(text)]
            for text in added.judgment_words
        ]
        rows = np.array([number for numbers in own for number in numbers], np.int32)
        columns = np.repeat(np.arange(len(own), dtype=np.int32), list(map(len, own)))
        counts = sparse.csr_array(
            (np.ones(len(rows), np.float32), (rows, columns)), (len(self._terms), len(own))
        )
        self._counts.resize(len(self._terms), len(self._damping))
        self._context, self._counts = context, sparse.hstack([self._counts, counts], format="csr")
        self._damping = _damping(self._counts)

    def score(self, query: str) -> Scores:
        """Score whole judgments by BM25. One is found if it has a word of the query or a synonym."""
        whole = self._bm25(segmented_words(query, self._context.segmentations))
        return judgment_level_scores(self._context.bounds, whole, whole > 0)

    @cached_property
    def _quantized(self) -> QuantizedVectors:
        return QuantizedVectors(self._vectors)

    def _bm25(self, query: str) -> np.ndarray:
        words = Counter(word for word in query.split() if word not in STOP_WORDS)
        if not words:
            return np.zeros(len(self._damping))
        found = (self._credits(list(words)) @ self._counts).toarray()
        weights = np.sqrt(list(words.values())) * idf(found.clip(max=1).sum(axis=1), len(self._damping))
        return weights @ (found / (found + self._damping))

    def _credits(self, words: Sequence[str]) -> sparse.csr_array:
        """Give what one occurrence of each term is worth to each word."""
        matrix: list[dict[int, float]] = []
        for row, cosines in enumerate(self._quantized.products(self._encoder.encode_words(words))):
            near = np.flatnonzero(cosines > LEAST_COSINE)
            near = near[np.argsort(-cosines[near])[:MOST_SYNONYMS]]
            credit = dict(
                zip(near, MOST_CREDIT * (cosines[near] - LEAST_COSINE) / (1 - LEAST_COSINE), strict=True)
            )
            if (own := self._terms.get(stem(words[row]))) is not None:
                credit[own] = 1
            matrix.append(credit)
        values = np.array([value for row in matrix for value in row.values()], np.float32)
        columns = np.array([column for row in matrix for column in row], np.int32)
        starts = np.cumsum([0, *map(len, matrix)], dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(words), len(self._terms)))


def _damping(counts: sparse.csr_array) -> np.ndarray:
    lengths = counts.sum(axis=0)
    return K1 * (1 - B + B * lengths / max(lengths.mean(), 1))
