"""Ranking judgments by words and by meaning, at the level of the passage and of the whole."""

from collections.abc import Collection
from datetime import date

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.case_numbers import case_numbers_in
from scaleqa_dagster.retrieval.evidence import Evidence, fuse, gather
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import WORD
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.reranking import DEPTH, rerank

LONGEST_QUERY = 20_000


class Result(BaseModel, frozen=True):
    file: str
    title: str
    page: int | None
    text: str
    score: float
    key: str
    court: str | None
    case_number: str | None
    decided: date | None
    start: int
    end: int
    fictional: bool


def check_query(query: str) -> None:
    if len(query) > LONGEST_QUERY:
        raise UserError(f"The query has {len(query):,} characters, over the limit of {LONGEST_QUERY:,}.")
    if not WORD.search(query):
        raise UserError("The query has no words.")


def search(
    index: Index,
    query: str,
    k: int,
    mode: Mode = Mode.hybrid,
    hidden: Collection[str] = (),
    reranked: bool = True,
) -> list[Result]:
    """The best judgments, each with its best passage."""
    check_query(query)
    fused = fuse(gather(index, query, mode))
    allowed = np.array([judgment.key not in hidden for judgment in index.judgments])
    scores = final_scores(index, query, fused, allowed, reranked and mode is Mode.hybrid)
    return [_result(index, i, scores[i], fused.passages) for i in leaders(scores, k)]


def final_scores(
    index: Index, query: str, fused: Evidence, allowed: np.ndarray, reranked: bool
) -> np.ndarray:
    """Minus infinity for a judgment that is not to be shown."""
    numbers = case_numbers_in(" ".join(query.split()))
    named = np.array([not numbers.isdisjoint(judgment.numbers) for judgment in index.judgments])
    scores = np.where(allowed & (fused.found | named), fused.judgments, -np.inf)
    if reranked:
        top = leaders(scores, DEPTH)
        scores[top] += rerank(index, query, top, fused.passages)
    if (shown := scores[np.isfinite(scores)]).size:
        scores[named] += np.ptp(shown) + 1
    return scores


def leaders(scores: np.ndarray, count: int) -> list[int]:
    return [int(i) for i in np.argsort(-scores, kind="stable")[:count] if np.isfinite(scores[i])]


def _result(index: Index, position: int, score: float, passage_scores: np.ndarray) -> Result:
    (best,) = index.best_passages(position, passage_scores, 1)
    (passage,) = index.passages.slice(best, 1).to_pylist()
    return Result(**dict(index.judgments[position]), **passage, score=round(float(score), 4))
