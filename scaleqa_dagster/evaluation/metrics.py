"""Retrieval measures, one value a query, and intervals on their means.

A measure takes a row of ranks for each query. A query with fewer relevant items has infinity for the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000

Measure = Callable[[np.ndarray, int], np.ndarray]


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def ranks_of(scores: np.ndarray, relevant: Sequence[Sequence[int]], seed: int) -> np.ndarray:
    """Give the ranks, from 1, of each query's relevant items. Ties fall at random."""
    orders = zip(best_first(scores, seed), relevant, strict=True)
    return pad_ranks([np.flatnonzero(np.isin(order, wanted)) + 1 for order, wanted in orders])


def best_first(scores: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Yield each query's items in the order of their scores. Ties fall at random."""
    random = np.random.default_rng(seed)
    return (np.lexsort((random.random(len(row)), -row)) for row in scores)


def pad_ranks(ranks: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    """Stack the queries' ranks as the measures take them."""
    padded = np.full((len(ranks), max(map(len, ranks))), np.inf)
    for row, own in zip(padded, ranks, strict=True):
        row[: len(own)] = own
    return padded


def recall_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's Recall@k."""
    return (ranks <= k).sum(axis=1) / _relevant(ranks)


def f1_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's F1@k."""
    return 2 * (ranks <= k).sum(axis=1) / (k + _relevant(ranks))


def ndcg_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's nDCG@k, with binary relevance."""
    ideal = np.cumsum(1 / np.log2(np.arange(k) + 2))[_relevant(ranks).clip(max=k) - 1]
    return ((ranks <= k) / np.log2(ranks + 1)).sum(axis=1) / ideal


def reciprocal_rank(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's reciprocal rank, or 0 if nothing relevant is in the top k."""
    return ((ranks <= k) / ranks).max(axis=1)


def by_seed(measure: Measure, runs: Sequence[np.ndarray], k: int) -> np.ndarray:
    """Apply a measure to one system's ranks under each training seed, as a row of queries for each."""
    return np.array([measure(ranks, k) for ranks in runs])


def bootstrap_interval(values: np.ndarray, seed: int) -> Interval:
    """Give the mean with its 95% bootstrap interval. For a paired one, pass differences."""
    draws = np.random.default_rng(seed).integers(len(values), size=(RESAMPLES, len(values)))
    return percentile_interval(values.mean(), values[draws].mean(axis=1))


def percentile_interval(estimate: float, resampled: np.ndarray) -> Interval:
    """Give the estimate with the middle 95% of its resampled values."""
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Interval(float(estimate), float(low), float(high))


def auroc(true: np.ndarray, false: np.ndarray) -> float:
    """Give the AUROC: the chance that a true pair outscores a false one. A tie counts half."""
    ordered = np.sort(false)
    below = np.searchsorted(ordered, true, "left") + np.searchsorted(ordered, true, "right")
    return float(below.mean() / 2 / len(false))


def _relevant(ranks: np.ndarray) -> np.ndarray:
    return np.isfinite(ranks).sum(axis=1)
