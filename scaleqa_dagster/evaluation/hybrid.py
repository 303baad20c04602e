"""The paper's evaluation: rank cases by a weighted sum of three cosines, beside BM25."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.evaluation.comparison import BM25, SystemMetrics, compare
from scaleqa_dagster.evaluation.metrics import bootstrap_interval, f1_at, per_query, ranks_of, recall_at
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.lexical import Bm25, terms

# On the question, the snippet and the entities, as in CBR-RAG.
WEIGHTS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.2, 0.4, 0.4), (0.3, 0.4, 0.3), (0.25, 0.4, 0.35)]
CUT_OFFS = [1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]


class System(NamedTuple):
    """A named pair of encoders: intra for questions, and inter for snippets and entities."""

    name: str
    intra: Encoder
    inter: Encoder


class Score(BaseModel, frozen=True):
    """One system's recall and F1 at one K, with 95% intervals."""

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
        """The model with its weights, as a heat map's row is named."""
        return f"{self.model} {self.weights or ''}".strip()


@dataclass(frozen=True)
class HybridTestSet:
    """Hybrid questions, and the cases to rank for them."""

    questions: Sequence[HybridQuestion]
    cases: Sequence[Case]
    seed: int

    @property
    def queries(self) -> list[str]:
        """The text of each question."""
        return [question.query for question in self.questions]

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """Give the ranks of each question's source cases, from a row of scores for each question."""
        place = {case.id: position for position, case in enumerate(self.cases)}
        return ranks_of(
            scores, [[place[s.id] for s in question.sources] for question in self.questions], self.seed
        )

    def cosines(self, encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
        """Give the cosine of every question with every text."""
        return encoder.encode(self.queries, "query") @ encoder.encode(texts, "document").T


def score_systems(
    test_set: HybridTestSet, systems: Sequence[System]
) -> tuple[list[Score], list[SystemMetrics]]:
    """Score BM25, and each system under each set of weights.

    The last system must be the tuned one, and the one before it its base.
    """
    index = Bm25.build([terms(case.snippet) for case in test_set.cases])
    by_words = np.array([index.scores(terms(query)) for query in test_set.queries])
    ranks: dict[tuple[str, str | None], np.ndarray] = {(BM25, None): test_set.ranks(by_words)}
    for system in systems:
        cosines = [
            test_set.cosines(system.intra, [case.question for case in test_set.cases]),
            test_set.cosines(system.inter, [case.snippet for case in test_set.cases]),
            test_set.cosines(system.inter, [", ".join(case.entities) for case in test_set.cases]),
        ]
        for weights in WEIGHTS:
            ranks[system.name, str(list(weights))] = test_set.ranks(np.tensordot(weights, cosines, 1))
    scores = [
        score
        for row in ranks
        for score in scores_at_each_k(ranks[row], len(test_set.cases), *row, test_set.seed)
    ]
    *_, base, tuned = systems
    rivals = {f"{tuned.name} {list(weights)}": f"{base.name} {list(weights)}" for weights in WEIGHTS}
    return scores, compare({" ".join(filter(None, row)): ranks[row] for row in ranks}, rivals, test_set.seed)


def question_snippet_cosines(cases: Sequence[Case], encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """Give each question's cosine with its own snippet, and with one half the pool away."""
    questions = encoder.encode([case.question for case in cases], "query")
    snippets = encoder.encode([case.snippet for case in cases], "document")
    others = np.roll(snippets, len(cases) // 2, axis=0)
    return (questions * snippets).sum(axis=1), (questions * others).sum(axis=1)


def scores_at_each_k(
    ranks: Sequence[np.ndarray] | np.ndarray, items: int, model: str, weights: str | None, seed: int
) -> Iterator[Score]:
    """Yield recall and F1 at each cut-off, which is capped at the number of items."""
    for k in sorted({min(k, items) for k in CUT_OFFS}):
        recall, f1 = (
            bootstrap_interval(per_query(measure, ranks, k), seed) for measure in (recall_at, f1_at)
        )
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
