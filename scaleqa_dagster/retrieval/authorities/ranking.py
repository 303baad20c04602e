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
# Of the log-sum-exp that adds up an authority's citers. The higher, the more their number counts.
# Judges copy their own paragraphs, so another judgment by the same judge adds less than another judge does.
JUDGMENTS_TEMPERATURE, JUDGES_TEMPERATURE = 0.3, 1.0
HUBNESS_WEIGHT = 0.35  # On a context's mean score for the sample queries that it fits best.
HUBNESS_QUERIES, HUBNESS_NEIGHBOURS = 600, 30
SHORT_QUERY = 12  # In terms. A longer one has facts of its own, which no context need share.
LEAST_COVERAGE = 0.45  # Of a short query's terms, by IDF, in a context that is to count as on its point.
LEAST_COSINE = 0.45


class ContextRow(BaseModel, frozen=True):
    """Which passage a context is of. They lie together by authority, then by judge, then by judgment."""

    authority: str
    judge: str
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
        self._scorer = _Scorer(folder, len(rows), encoder)
        authority, judge, judgment = _firsts(self._authorities, rows["judge"].to_pylist(), self._sources)
        self._bounds = np.append(np.flatnonzero(authority), len(rows))
        # Where each group starts among the groups of the level below.
        self._levels = (
            np.flatnonzero(judgment),
            np.flatnonzero(judge[judgment]),
            np.flatnonzero(authority[judge]),
        )

    @staticmethod
    def build(
        folder: Path, rows: Sequence[ContextRow], contexts: Sequence[Context], encoder: StaticEncoder | None
    ) -> None:
        """Write a build into a new folder. There must be at least one context."""
        folder.mkdir()
        sources = np.unique([row.source for row in rows], return_inverse=True)[1]
        authority, judgment = _firsts([row.authority for row in rows], sources)
        ContextTerms.build(folder / "terms", contexts)
        if encoder:
            labels = np.where(judgment, np.cumsum(authority), -1)
            ContextVectors.build(folder / "vectors", contexts, labels, encoder)
        hubness = _hubness(_Scorer(folder, len(rows), encoder), contexts, sources, np.flatnonzero(judgment))
        rows = [
            row.model_copy(update={"bias": row.bias - HUBNESS_WEIGHT * each})
            for row, each in zip(rows, hubness.tolist(), strict=True)
        ]
        write_rows(folder / "contexts.parquet", ContextRow, rows)

    def rank(self, query: str, hidden: Collection[str] = ()) -> Iterator[Ranked]:
        """Yield the authorities that are cited on the query's point, the best first."""
        scores, counts = self._scorer.scores(" ".join(words(query)))
        counts &= ~np.isin(self._sources, [at for at, key in enumerate(self._keys) if key in hidden])
        scores = np.where(counts, scores + self._biases, -np.inf)
        judgments, judges, authorities = self._levels
        totals = _log_sum_exp(np.maximum.reduceat(scores, judgments), judges, JUDGMENTS_TEMPERATURE)
        totals = _log_sum_exp(totals, authorities, JUDGES_TEMPERATURE)
        for place in np.argsort(-totals, kind="stable")[: np.isfinite(totals).sum()]:
            first, end = self._bounds[place : place + 2]
            best = first + np.argsort(-scores[first:end], kind="stable")
            contexts = [(self._keys[self._sources[at]], int(self._starts[at])) for at in best if counts[at]]
            yield Ranked(self._authorities[first], float(totals[place]), contexts)


class _Scorer:
    def __init__(self, folder: Path, contexts: int, encoder: StaticEncoder | None) -> None:
        self._terms = ContextTerms(folder / "terms", contexts)
        self._vectors = ContextVectors(folder / "vectors", encoder) if encoder else None

    def scores(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """Give each context's score, and whether it is near enough to the query to count."""
        bm25, coverage = self._terms.scores(query)
        # Without the root, one paragraph that a judge copied would outweigh all else.
        scores = z_scores(np.sqrt(bm25))
        counts = coverage >= LEAST_COVERAGE if len(stems(query)) <= SHORT_QUERY else bm25 > 0
        if self._vectors:
            cosines = self._vectors.scores(query)
            scores += MEANING_WEIGHT * z_scores(cosines, LEAST_COSINE_SPREAD)
            counts |= (cosines >= LEAST_COSINE) & (bm25 > 0)
        return scores, counts


def _hubness(
    scorer: _Scorer, contexts: Sequence[Context], sources: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """Measure how high each context comes for other judgments' lead-ups. One that fits them all says less."""
    if len(firsts) < HUBNESS_QUERIES:
        return np.zeros(len(contexts))
    best = np.zeros((HUBNESS_NEIGHBOURS, len(contexts)), np.float32)
    sample = np.random.default_rng(0).choice(firsts, HUBNESS_QUERIES, replace=False)
    for batch in sample.reshape(-1, HUBNESS_NEIGHBOURS).tolist():
        scores = [scorer.scores(contexts[at].lead_up)[0] * (sources != sources[at]) for at in batch]
        best = np.partition(np.vstack([best, *scores], dtype=np.float32), -len(best), axis=0)[-len(best) :]
    return best.mean(axis=0) - best.mean()


def _log_sum_exp(scores: np.ndarray, starts: np.ndarray, temperature: float) -> np.ndarray:
    return temperature * np.logaddexp.reduceat(scores / temperature, starts)


def _firsts(*levels: Sequence[str] | np.ndarray) -> np.ndarray:
    """Mark the first row of each group, at each of several nested levels."""
    columns = [np.asarray(level, object) for level in levels]
    return np.logical_or.accumulate([np.append(True, each[1:] != each[:-1]) for each in columns])
