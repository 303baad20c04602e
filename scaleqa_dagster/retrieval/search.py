"""Ranking judgments by words and by meaning, at the level of the passage and of the whole."""

from collections.abc import Collection
from datetime import date
from itertools import islice

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.case_numbers import case_numbers_in
from scaleqa_dagster.retrieval.evidence import Evidence, fuse, gather
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import WORD
from scaleqa_dagster.retrieval.modes import Mode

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
    index: Index, query: str, k: int, mode: Mode = Mode.hybrid, hidden: Collection[str] = ()
) -> list[Result]:
    """The best judgments, each with its best passage."""
    check_query(query)
    scores, passages, found = with_named_cases_first(index, query, fuse(gather(index, query, mode)))
    ranked = (
        i for i in np.argsort(-scores, kind="stable") if found[i] and index.judgments[i].key not in hidden
    )
    return [_result(index, i, scores[i], passages) for i in islice(ranked, k)]


def with_named_cases_first(index: Index, query: str, fused: Evidence) -> Evidence:
    if not (numbers := case_numbers_in(" ".join(query.split()))):
        return fused
    named = np.array([not numbers.isdisjoint(judgment.numbers) for judgment in index.judgments])
    return Evidence(
        fused.judgments + named * (np.ptp(fused.judgments) + 1), fused.passages, fused.found | named
    )


def _result(index: Index, position: int, score: float, passage_scores: np.ndarray) -> Result:
    judgment, first = index.judgments[position], index.starts[position]
    best = first + passage_scores[first : first + judgment.passages].argmax()
    (passage,) = index.passages.slice(best, 1).to_pylist()
    return Result(**dict(judgment), **passage, score=round(float(score), 4))
