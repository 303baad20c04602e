"""Hybrid questions with no language model: one withheld sentence from each of two paired cases."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from scaleqa_dagster.casebase.cases import find_entities
from scaleqa_dagster.casebase.models import EXTRACTIVE, Case, HybridQuestion, Source
from scaleqa_dagster.fingerprints import fingerprint, fraction

SHORTEST_WORDS = 10
NEIGHBOURS = 20  # Partners kept for each case, so that memory grows with the cases and not their square.


def choose_withheld(case: Case, sentences: Sequence[str], seed: int) -> str | None:
    """A random full sentence that is not the case's question, and is not most of its snippet."""
    fit = [
        sentence
        for sentence in sentences
        if case.snippet.count(sentence) == 1
        and sentence not in case.question
        and len(sentence.split()) >= SHORTEST_WORDS
        and len(sentence) <= len(case.snippet) / 2
    ]
    return min(fit, key=lambda sentence: fraction(seed, sentence), default=None)


def pair_cases(cases: Sequence[Case], question_vectors: np.ndarray) -> Iterator[tuple[Case, Case, float]]:
    """Cases of two judgments that share a law, closest questions first. No case is used twice."""
    laws = {case.judgment: set(case.laws) for case in cases}
    owners = np.array([case.judgment for case in cases])
    candidates = []
    for judgment, own_laws in laws.items():
        related = [other for other in laws if other != judgment and own_laws & laws[other]]
        mine, theirs = np.flatnonzero(owners == judgment), np.flatnonzero(np.isin(owners, related))
        for first, cosines in zip(mine, question_vectors[mine] @ question_vectors[theirs].T, strict=True):
            candidates += [(float(cosines[i]), first, theirs[i]) for i in np.argsort(-cosines)[:NEIGHBOURS]]
    used: set[int] = set()
    for cosine, first, second in sorted(candidates, reverse=True):
        if used.isdisjoint((first, second)):
            used |= {first, second}
            yield cases[first], cases[second], cosine


def make_question(
    first: Case, second: Case, cosine: float, withheld: Mapping[str, str], split: str
) -> HybridQuestion:
    sources = [
        Source(
            case=case.id,
            judgment=case.judgment,
            page=case.page,
            snippet=" ".join(case.snippet.replace(withheld[case.id], " ").split()),
            withheld=withheld[case.id],
        )
        for case in (first, second)
    ]
    query = " ".join(source.withheld for source in sources)
    return HybridQuestion(
        id=fingerprint(query)[:12],
        split=split,
        query=query,
        answer=None,
        sources=sources,
        shared_laws=sorted(set(first.laws) & set(second.laws)),
        question_cosine=round(cosine, 4),
        generator=EXTRACTIVE,
    )


def as_ranked(cases: Sequence[Case], questions: Sequence[HybridQuestion]) -> list[Case]:
    """The cases with each query's sentences taken out, and with them any entity that only they named."""
    snippets = {source.case: source.snippet for question in questions for source in question.sources}
    return [
        case.model_copy(update={"snippet": snippet, "entities": find_entities(snippet), "answer": None})
        if (snippet := snippets.get(case.id))
        else case
        for case in cases
    ]
