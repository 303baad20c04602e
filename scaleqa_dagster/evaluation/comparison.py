"""Rankings of the same queries side by side, with paired intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.evaluation.metrics import (
    bootstrap_interval,
    by_seed,
    ndcg_at,
    recall_at,
    reciprocal_rank,
)

K = 10
BM25 = "BM25"
SEARCH = "Search"

# For each system, the ranks of each query's relevant items: once, or once for each training seed.
Ranks = Mapping[str, Sequence[np.ndarray]]


class SystemMetrics(BaseModel, frozen=True):
    """One system's mean metrics, and its paired gains over BM25 and over its rival."""

    system: str
    queries: int
    ndcg_at_10: float
    mrr_at_10: float
    recall_at_10: float
    gain: float  # In nDCG over BM25, with its paired 95% interval.
    gain_low: float
    gain_high: float
    rival: str | None = None  # A second system to hold it against: its base, or the same without one part.
    lead: float | None = None
    lead_low: float | None = None
    lead_high: float | None = None


def compare(ranks: Ranks, rivals: Mapping[str, str], seed: int) -> list[SystemMetrics]:
    """Measure each system, and compare it with BM25 and with any rival that is named for it."""
    values = {
        system: [by_seed(measure, runs, K).mean(axis=0) for measure in (ndcg_at, reciprocal_rank, recall_at)]
        for system, runs in ranks.items()
    }
    rows = []
    for system, (ndcg, mrr, recall) in values.items():
        gain, rival = bootstrap_interval(ndcg - values[BM25][0], seed), rivals.get(system)
        lead = bootstrap_interval(ndcg - values[rival][0], seed) if rival else None
        rows.append(
            SystemMetrics(
                system=system,
                queries=len(ndcg),
                ndcg_at_10=ndcg.mean(),
                mrr_at_10=mrr.mean(),
                recall_at_10=recall.mean(),
                gain=gain.mean,
                gain_low=gain.low,
                gain_high=gain.high,
                rival=rival,
                lead=lead.mean if lead else None,
                lead_low=lead.low if lead else None,
                lead_high=lead.high if lead else None,
            )
        )
    return rows
