"""Recall and F1 at each K, with intervals over the questions and the spread over training seeds."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.evaluation.metrics import bootstrap_interval, by_seed, f1_at, recall_at

HEADLINE_K = 5


class Score(BaseModel, frozen=True):
    """One system's recall and F1 at one K, with 95% intervals. Over several seeds, they are the means."""

    model: str
    weights: str | None
    k: int
    recall: float
    recall_low: float
    recall_high: float
    f1: float
    f1_low: float
    f1_high: float
    recall_sd: float | None = None  # The sample standard deviation over seeds, if there are several.
    f1_sd: float | None = None
    recall_by_seed: list[float] = []

    @property
    def label(self) -> str:
        """The model with its weights, as a heat map's row is named."""
        return row_label(self.model, self.weights)


def row_label(model: str, weights: str | None) -> str:
    """Name a heat map's row."""
    return f"{model} {weights or ''}".strip()


def cut_offs(wanted: Sequence[int], items: int) -> list[int]:
    """Sort the values of K, each capped at the number of items."""
    return sorted({min(k, items) for k in wanted})


def scores_at_each_k(
    model: str, runs: Sequence[np.ndarray], ks: Sequence[int], seed: int, weights: str | None = None
) -> Iterator[Score]:
    """Yield recall and F1 at each K, from a system's ranks under each training seed."""
    for k in ks:
        recalls, f1s = (by_seed(measure, runs, k) for measure in (recall_at, f1_at))
        recall, f1 = (bootstrap_interval(values.mean(axis=0), seed) for values in (recalls, f1s))
        yield Score(
            model=model,
            weights=weights,
            k=k,
            recall=recall.mean,
            recall_low=recall.low,
            recall_high=recall.high,
            f1=f1.mean,
            f1_low=f1.low,
            f1_high=f1.high,
            recall_sd=_spread(recalls),
            f1_sd=_spread(f1s),
            recall_by_seed=recalls.mean(axis=1).tolist(),
        )


def at_headline_k(scores: Sequence[Score]) -> list[Score]:
    """Keep the scores at the K that is nearest to five."""
    k = min((score.k for score in scores), key=lambda k: abs(k - HEADLINE_K), default=0)
    return [score for score in scores if score.k == k]


def _spread(values: np.ndarray) -> float | None:
    return float(values.mean(axis=1).std(ddof=1)) if len(values) > 1 else None
