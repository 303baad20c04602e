"""The hybrid question of a pair of cases. With no language model, it is a withheld sentence of each."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from scaleqa_dagster.casebase.cases import find_entities
from scaleqa_dagster.casebase.models import EXTRACTIVE, Case, HybridQuestion, Source
from scaleqa_dagster.engine.fingerprints import fingerprint, fraction

SHORTEST_WORDS = 10


class Pair(NamedTuple):
    """Two cases from different judgments, for one hybrid question."""

    first: Case
    second: Case
    cosine: float
    split: str
    loose: bool = False

    def question(
        self, query: str, answer: str | None, generator: str, withheld: Mapping[str, str] = {}
    ) -> HybridQuestion:
        """Make this pair's hybrid question, with any withheld sentence taken out of its snippet."""
        sources = []
        for case in (self.first, self.second):
            sentence = withheld.get(case.id)
            sources.append(
                Source(**dict(without_sentences(case, [sentence] if sentence else [])), withheld=sentence)
            )
        return HybridQuestion(
            # The letter stops a spreadsheet from taking the id for a number.
            id="q" + fingerprint(query, self.first.id, self.second.id)[:12],
            split=self.split,
            query=query,
            answer=answer,
            sources=sources,
            shared_laws=sorted(set(self.first.laws) & set(self.second.laws)),
            question_cosine=round(self.cosine, 4),
            generator=generator,
            loose=self.loose,
        )


def choose_withheld(case: Case, sentences: Sequence[str], seed: int) -> str | None:
    """Draw a full sentence that is not the case's question, and is not most of its snippet."""
    fit = [
        sentence
        for sentence in sentences
        if sentence in case.snippet
        and sentence not in case.question
        and len(sentence.split()) >= SHORTEST_WORDS
        and len(sentence) <= len(case.snippet) / 2
    ]
    return min(fit, key=lambda sentence: fraction(seed, sentence), default=None)


def extractive_question(pair: Pair, withheld: Mapping[str, str]) -> HybridQuestion:
    """Make a hybrid question whose query is the withheld sentence of each case."""
    return pair.question(f"{withheld[pair.first.id]} {withheld[pair.second.id]}", None, EXTRACTIVE, withheld)


def without_sentences(case: Case, sentences: Collection[str]) -> Case:
    """Take these sentences out of the case, and with them any entity that only they named."""
    question, snippet = case.question, case.snippet
    for sentence in sentences:
        question, snippet = question.replace(sentence, ""), snippet.replace(sentence, "")
    if snippet == case.snippet:
        return case
    snippet = " ".join(snippet.split())
    changes = {"question": question, "snippet": snippet, "entities": find_entities(snippet), "answer": None}
    return case.model_copy(update=changes)
