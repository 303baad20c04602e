"""Hybrid questions with no language model: one withheld sentence from each of two paired cases."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from ahocorasick_rs import AhoCorasick

from scaleqa_dagster.casebase.cases import find_entities
from scaleqa_dagster.casebase.models import EXTRACTIVE, Case, HybridQuestion, Source
from scaleqa_dagster.fingerprints import fingerprint, fraction

NOT_WORDING = bytes(code for code in range(128) if not chr(code).isalnum())
SHORTEST_WORDS = 10
NEIGHBOURS = 20  # Partners kept for each case, so that memory grows with the cases and not their square.


def said_once(sentences: Collection[str], corpus: Iterable[str]) -> set[str]:
    """The sentences whose wording the corpus holds only once, so that no copy is trained on or ranked."""
    wordings = {sentence: wording for sentence in sentences if (wording := _wording(sentence))}
    distinct = list(set(wordings.values()))
    finder = AhoCorasick(distinct)
    found = Counter(
        match for text in corpus for match in finder.find_matches_as_strings(_wording(text), True)
    )
    return {sentence for sentence, wording in wordings.items() if found[wording] == 1}


def _wording(text: str) -> str:
    return text.lower().encode("ascii", "ignore").translate(None, NOT_WORDING).decode()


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
    candidates: list[tuple[float, int, int]] = []
    for judgment, own_laws in laws.items():
        related = [other for other in laws if other != judgment and own_laws & laws[other]]
        mine, theirs = np.flatnonzero(owners == judgment), np.flatnonzero(np.isin(owners, related))
        for row, cosines in zip(mine, question_vectors[mine] @ question_vectors[theirs].T, strict=True):
            candidates += [
                (float(cosines[i]), int(row), int(theirs[i])) for i in np.argsort(-cosines)[:NEIGHBOURS]
            ]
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
