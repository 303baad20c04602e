"""Ranks authorities for a point of law by the contexts in which courts cite them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq
from pydantic import BaseModel

from scaleqa_dagster.home.tables import write_rows
from scaleqa_dagster.retrieval.authorities.contexts import Context, ContextTerms, ContextVectors
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.evidence.scores import LEAST_COSINE_SPREAD, z_scores
from scaleqa_dagster.retrieval.lexical import stems, words

# These were chosen on citing passages that were held out, as docs/results.md describes.
MEANING_WEIGHT = 0.8  # On the cosine's z-score, where that of the root of BM25 has 1.
TEMPERATURE = 0.8  # Of the log-sum-exp over citing judgments. The higher, the more their number counts.
SHORT_QUERY = 12  # In terms. A longer one has facts of its own, which no context need share.
LEAST_COVERAGE = 0.45  # Of a short query's terms, by IDF, in a context that is to count as on its point.
LEAST_COSINE = 0.45


class ContextRow(BaseModel, frozen=True):
    """Which passage a context is of. An authority's lie together, and among them a judgment's."""

    authority: str
    source: str
    start: int
    bias: float  # Added to its score, for whose words it gives and for the authority's weight and standing.


class Ranked(NamedTuple):
    """An authority's score for a query, with its contexts as (judgment, offset), the best first."""

    id: str
    score: float
    contexts: list[tuple[str, int]]


class AuthorityRanker:
    """One build of the index of citing contexts."""

    def __init__(self, folder: Path, encoder: StaticEncoder | None) -> None:
        rows = pq.read_table(folder / "contexts.parquet")
        self._authorities, self._starts = rows["authority"].to_pylist(), rows["start"].to_numpy()
        sources = rows["source"].combine_chunks().dictionary_encode()
        self._keys, self._sources = sources.dictionary.to_pylist(), sources.indices.to_numpy()
        self._biases = rows["bias"].to_numpy()
        self._terms = ContextTerms(folder / "terms", len(rows))
        self._vectors = ContextVectors(folder / "vectors", encoder) if encoder else None
        new_authority, new_citer = _changes(np.array(self._authorities, object), self._sources)
        self._bounds = np.append(np.flatnonzero(new_authority), len(rows))
        self._citer_starts = np.flatnonzero(new_citer)
        self._first_citers = np.flatnonzero(new_authority[self._citer_starts])

    @staticmethod
    def build(
        folder: Path, rows: Sequence[ContextRow], contexts: Sequence[Context], encoder: StaticEncoder | None
    ) -> None:
        """Write a build into a new folder. There must be at least one context."""
        folder.mkdir()
        write_rows(folder / "contexts.parquet", ContextRow, rows)
        ContextTerms.build(folder / "terms", contexts)
        if encoder:
            new_authority, new_citer = _changes(
                np.array([row.authority for row in rows], object),
                np.array([row.source for row in rows], object),
            )
            labels = np.where(new_citer, np.cumsum(new_authority), -1)
            ContextVectors.build(folder / "vectors", contexts, labels, encoder)

    def rank(self, query: str, hidden: Collection[str] = ()) -> Iterator[Ranked]:
        """Yield the authorities that are cited on the query's point, the best first."""
        scores = self._context_scores(" ".join(words(query)))
        scores[np.isin(self._sources, [at for at, key in enumerate(self._keys) if key in hidden])] = -np.inf
        # A judgment counts once, by its best context. Each further judgment adds less than the one before.
        by_citer = np.maximum.reduceat(scores, self._citer_starts)
        totals = TEMPERATURE * np.logaddexp.reduceat(by_citer / TEMPERATURE, self._first_citers)
        for place in np.argsort(-totals, kind="stable")[: np.isfinite(totals).sum()]:
            first, end = self._bounds[place : place + 2]
            best = first + np.argsort(-scores[first:end], kind="stable")
            contexts = [
                (self._keys[self._sources[at]], int(self._starts[at]))
                for at in best
                if np.isfinite(scores[at])
            ]
            yield Ranked(self._authorities[first], float(totals[place]), contexts)

    def _context_scores(self, query: str) -> np.ndarray:
        bm25, coverage = self._terms.scores(query)
        # Judges copy whole paragraphs, and without the root one copy would outweigh all else.
        scores = z_scores(np.sqrt(bm25)) + self._biases
        is_on_point = coverage >= LEAST_COVERAGE if len(stems(query)) <= SHORT_QUERY else bm25 > 0
        if self._vectors:
            cosines = self._vectors.scores(query)
            scores += MEANING_WEIGHT * z_scores(cosines, LEAST_COSINE_SPREAD)
            is_on_point |= (cosines >= LEAST_COSINE) & (bm25 > 0)
        return np.where(is_on_point, scores, -np.inf)


def _changes(authorities: np.ndarray, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the first context of each authority, and the first of each judgment that cites it."""
    new_authority = np.append(True, authorities[1:] != authorities[:-1])
    return new_authority, new_authority | np.append(True, sources[1:] != sources[:-1])
