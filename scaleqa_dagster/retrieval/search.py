"""Ranking judgments by words and by meaning, at the level of the passage and of the whole."""

from collections.abc import Collection
from datetime import date

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.case_numbers import case_numbers_in
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import WORD, terms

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


def search(index: Index, query: str, k: int, hidden: Collection[str] = ()) -> list[Result]:
    """The best judgments, each with its best passage. Evidence is fused as a sum of z-scores."""
    check_query(query)
    query = " ".join(query.split())
    query_terms = terms(query)
    by_words = index.passage_terms.scores(query_terms)
    whole = index.judgment_terms.scores(query_terms)
    passage_scores = _z(by_words)
    scores = _z(whole) + _z(np.maximum.reduceat(by_words, index.starts))
    found = whole > 0
    if index.encoder and index.vectors is not None:
        cosines = index.vectors @ index.encoder.encode([query], "query")[0]
        embedded = np.maximum(np.add.reduceat(cosines != 0, index.starts), 1)
        scores += _z(np.maximum.reduceat(cosines, index.starts))
        scores += _z(np.add.reduceat(cosines, index.starts) / embedded)
        passage_scores += _z(cosines)
        found[:] = True
    if numbers := case_numbers_in(query):
        named = np.array([not numbers.isdisjoint(judgment.numbers) for judgment in index.judgments])
        scores += named * (np.ptp(scores) + 1)
        found |= named
    ranked = (
        i for i in np.argsort(-scores, kind="stable") if found[i] and index.judgments[i].key not in hidden
    )
    return [_result(index, i, scores[i], passage_scores) for i, _ in zip(ranked, range(k), strict=False)]


def _result(index: Index, position: int, score: float, passage_scores: np.ndarray) -> Result:
    judgment, first = index.judgments[position], index.starts[position]
    best = first + passage_scores[first : first + judgment.passages].argmax()
    (passage,) = index.passages.slice(best, 1).to_pylist()
    return Result(**dict(judgment), **passage, score=round(float(score), 4))


def _z(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() or 1)
