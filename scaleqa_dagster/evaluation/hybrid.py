"""The paper's evaluation: rank cases by a weighted sum of three cosines, beside BM25."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.evaluation.metrics import f1_at, interval, ranks_of, recall_at
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.lexical import Bm25, terms

# On the question, the snippet and the entities, as in CBR-RAG.
WEIGHTS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.2, 0.4, 0.4), (0.3, 0.4, 0.3), (0.25, 0.4, 0.35)]
CUT_OFFS = [1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]
BM25 = "BM25"


class System(NamedTuple):
    name: str
    intra: Encoder
    inter: Encoder


class Score(BaseModel, frozen=True):
    model: str
    weights: str | None
    k: int
    recall: float
    recall_low: float
    recall_high: float
    f1: float
    f1_low: float
    f1_high: float

    @property
    def label(self) -> str:
        return f"{self.model} {self.weights or ''}".strip()


@dataclass(frozen=True)
class Trial:
    """Questions, and the cases to rank for them."""

    questions: Sequence[HybridQuestion]
    cases: Sequence[Case]
    seed: int

    @property
    def queries(self) -> list[str]:
        return [question.query for question in self.questions]

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        place = {case.id: position for position, case in enumerate(self.cases)}
        return ranks_of(
            scores, [[place[s.id] for s in question.sources] for question in self.questions], self.seed
        )

    def cosines(self, encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
        return encoder.encode(self.queries, "query") @ encoder.encode(texts, "document").T

    def snippet_cosines(self, encoder: Encoder) -> np.ndarray:
        return self.cosines(encoder, [case.snippet for case in self.cases])


def score_systems(trial: Trial, systems: Sequence[System]) -> list[Score]:
    index = Bm25.build([terms(case.snippet) for case in trial.cases])
    scores = list(_at_each_k(trial, BM25, None, np.array([index.scores(terms(q)) for q in trial.queries])))
    for system in systems:
        cosines = [
            trial.cosines(system.intra, [case.question for case in trial.cases]),
            trial.snippet_cosines(system.inter),
            trial.cosines(system.inter, [", ".join(case.entities) for case in trial.cases]),
        ]
        for weights in WEIGHTS:
            scores += _at_each_k(trial, system.name, str(list(weights)), np.tensordot(weights, cosines, 1))
    return scores


def question_snippet_cosines(cases: Sequence[Case], encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """Each question with its own snippet, and with the one half the pool away, for comparison."""
    questions = encoder.encode([case.question for case in cases], "query")
    snippets = encoder.encode([case.snippet for case in cases], "document")
    others = np.roll(snippets, len(cases) // 2, axis=0)
    return (questions * snippets).sum(axis=1), (questions * others).sum(axis=1)


def _at_each_k(trial: Trial, model: str, weights: str | None, scores: np.ndarray) -> Iterator[Score]:
    ranks = trial.ranks(scores)
    for k in sorted({min(k, len(trial.cases)) for k in CUT_OFFS}):
        recall, f1 = interval(recall_at(ranks, k), trial.seed), interval(f1_at(ranks, k), trial.seed)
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
        )
