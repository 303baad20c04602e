"""Retrieval measures, one value a query, and intervals on their means."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def ranks_of(scores: np.ndarray, relevant: Sequence[Sequence[int]], seed: int) -> np.ndarray:
    """Give the ranks, from 1, of each query's relevant items. Ties fall at random."""
    random = np.random.default_rng(seed)
    ranks = []
    for row, wanted in zip(scores, relevant, strict=True):
        order = np.lexsort((random.random(len(row)), -row))
        ranks.append(np.flatnonzero(np.isin(order, wanted)) + 1)
    return np.array(ranks)


def recall_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's Recall@k."""
    return (ranks <= k).mean(axis=1)


def f1_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's F1@k."""
    return 2 * (ranks <= k).sum(axis=1) / (k + ranks.shape[1])


def ndcg_at(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's nDCG@k, with binary relevance."""
    ideal = (1 / np.log2(np.arange(min(k, ranks.shape[1])) + 2)).sum()
    return ((ranks <= k) / np.log2(ranks + 1)).sum(axis=1) / ideal


def reciprocal_rank(ranks: np.ndarray, k: int) -> np.ndarray:
    """Give each query's reciprocal rank, or 0 if nothing relevant is in the top k."""
    return ((ranks <= k) / ranks).max(axis=1)


def per_query(
    measure: Callable[[np.ndarray, int], np.ndarray], ranks: Sequence[np.ndarray] | np.ndarray, k: int
) -> np.ndarray:
    """Apply a measure to each query. In a list, each may have its own number of relevant items."""
    if isinstance(ranks, np.ndarray):
        return measure(ranks, k)
    return np.array([measure(own[None], k)[0] for own in ranks])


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
