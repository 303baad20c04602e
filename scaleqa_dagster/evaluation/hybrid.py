"""The paper's evaluation: rank cases by a weighted sum of three cosines, beside BM25 and search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.casebase.wording import near_copies
from scaleqa_dagster.evaluation.comparison import SystemMetrics, compare
from scaleqa_dagster.evaluation.metrics import best_first, pad_ranks
from scaleqa_dagster.evaluation.scores import Score, row_label, scores_at_each_k
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.lexical import Bm25, terms

RUN_DEPTH = 100  # How many cases of each ranking are kept, unless a K is larger.


class System(NamedTuple):
    """A named pair of encoders: intra for questions, and inter for snippets and entities."""

    name: str
    intra: Encoder
    inter: Encoder
    seed: int | None = None  # Of its training. Systems of one name differ in nothing else.
    rival: str | None = None  # The name of the untuned system that it is held against.


class Run(BaseModel, frozen=True):
    """One system's ranking of the cases for every question, under one set of weights and one seed."""

    model: str
    weights: str | None
    seed: int | None
    rival: str | None
    ranks: list[list[int]]  # For each question, the rank of each of its sources, from 1.
    top: list[list[int]]  # For each question, its best cases, by their places in the test set.

    @property
    def label(self) -> str:
        """The model with its weights, as a heat map's row is named."""
        return row_label(self.model, self.weights)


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

    @cached_property
    def sources(self) -> list[list[int]]:
        """The places of each question's source cases."""
        place = {case.id: position for position, case in enumerate(self.cases)}
        return [[place[source.id] for source in question.sources] for question in self.questions]

    @cached_property
    def copies(self) -> dict[int, list[int]]:
        """For each source's place, the places of the other cases that are near copies of it."""
        wanted = sorted({place for own in self.sources for place in own})
        return near_copies([case.snippet for case in self.cases], wanted)

    def orders(self, scores: np.ndarray) -> Iterator[np.ndarray]:
        """Yield each question's cases, best first. A source changes places with its best near copy.

        So a near copy counts as right, and each source counts once however many copies it has.
        """
        for order, sources in zip(best_first(scores, self.seed), self.sources, strict=True):
            for source in sources:
                rivals = [source, *(copy for copy in self.copies[source] if copy not in sources)]
                best, own = np.isin(order, rivals).argmax(), (order == source).argmax()
                order[[best, own]] = order[[own, best]]
            yield order

    def run(
        self, scores: np.ndarray, depth: int, model: str | System, weights: Sequence[float] | None = None
    ) -> Run:
        """Rank the cases by a row of scores for each question."""
        ranks, top = [], []
        for order, sources in zip(self.orders(scores), self.sources, strict=True):
            ranks.append([int((order == source).argmax()) + 1 for source in sources])
            top.append(order[: max(depth, RUN_DEPTH)].tolist())
        name, seed, rival = (model, None, None) if isinstance(model, str) else (model.name, *model[-2:])
        written = f"[{', '.join(f'{weight:g}' for weight in weights)}]" if weights else None
        return Run(model=name, weights=written, seed=seed, rival=rival, ranks=ranks, top=top)

    def cosines(self, encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
        """Give the cosine of every question with every text."""
        return encoder.encode(self.queries, "query") @ encoder.encode(texts, "document").T


def bm25_scores(test_set: HybridTestSet) -> np.ndarray:
    """Score every snippet for every question by its stemmed words."""
    index = Bm25.build([terms(case.snippet) for case in test_set.cases])
    return np.array([index.scores(terms(query)) for query in test_set.queries])


def weighted_runs(
    test_set: HybridTestSet, system: System, weights: Sequence[Sequence[float]], depth: int
) -> list[Run]:
    """Rank the cases under each set of weights. A part that none of them weighs is not embedded."""
    parts = [
        (system.intra, [case.question for case in test_set.cases]),
        (system.inter, [case.snippet for case in test_set.cases]),
        (system.inter, [", ".join(case.entities) for case in test_set.cases]),
    ]
    used = np.flatnonzero(np.any(weights, axis=0))
    cosines = np.array([test_set.cosines(*parts[part]) for part in used])
    return [
        test_set.run(np.tensordot(np.take(own, used), cosines, 1), depth, system, own)
        for own in dict.fromkeys(map(tuple, weights))
    ]


def score_runs(runs: Sequence[Run], ks: Sequence[int], seed: int) -> tuple[list[Score], list[SystemMetrics]]:
    """Measure each row of the heat map, as the mean of its runs under their training seeds."""
    rows, ranks = {run.label: run for run in runs}, defaultdict(list)
    for run in runs:
        ranks[run.label].append(pad_ranks(run.ranks))
    scores = [
        score
        for label, run in rows.items()
        for score in scores_at_each_k(run.model, ranks[label], ks, seed, run.weights)
    ]
    rivals = {label: row_label(run.rival, run.weights) for label, run in rows.items() if run.rival}
    return scores, compare(ranks, rivals, seed)


def question_snippet_cosines(cases: Sequence[Case], encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """Give each question's cosine with its own snippet, and with one half the pool away."""
    questions = encoder.encode([case.question for case in cases], "query")
    snippets = encoder.encode([case.snippet for case in cases], "document")
    others = np.roll(snippets, len(cases) // 2, axis=0)
    return (questions * snippets).sum(axis=1), (questions * others).sum(axis=1)
