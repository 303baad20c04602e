"""Cases, the questions that test how well they are retrieved, and people's decisions on those."""

from collections.abc import Container
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.casebase.wording import is_copied
from scaleqa_dagster.law.models import CaseRecord

EXTRACTIVE = "extractive"  # The generator's name where rules, and no language model, did the work.

Verdict = Literal["accept", "reject"]


class WrittenRecord(CaseRecord, frozen=True):
    """A case record, with who wrote it: the rules alone, or a language model too."""

    generator: str = EXTRACTIVE
    problem: str | None = None  # Why the language model did not write it, or all of it.
    dropped: list[str] = []  # What the model named and the judgment does not.


class Case(BaseModel, frozen=True):
    """One snippet of a judgment with its question, entities and answer, as in case-based reasoning."""

    id: str
    judgment: str
    chunk: int
    page: int | None
    start: int
    end: int
    question: str
    snippet: str
    entities: list[str]
    answer: str | None
    laws: list[str]  # The statutes of the whole judgment.
    generator: str = EXTRACTIVE
    problem: str | None = None  # Why the language model did not write it.


class Source(Case, frozen=True):
    """A case as it is ranked for a question."""

    withheld: str | None = None  # The sentence that an extractive query took out of the snippet.


class HybridQuestion(BaseModel, frozen=True):
    """A test question that takes two cases, from two judgments, to answer."""

    id: str
    split: str
    query: str
    answer: str | None
    sources: list[Source]
    shared_laws: list[str]
    question_cosine: float | None  # None for a user's own question, whose cases were never paired.
    generator: str
    problem: str | None = None  # Why it is unfit. It then stays a candidate and goes no further.
    loose: bool = False  # Its cases may be unrelated: they were paired since too few others could be.
    reviewed: bool = False
    edited: bool = False
    reviewer: str | None = None

    @property
    def copied_sentences(self) -> list[str]:
        """The withheld sentences that the query, as it now stands, still copies."""
        withheld = filter(None, (source.withheld for source in self.sources))
        return [sentence for sentence in withheld if is_copied(sentence, self.query)]

    def is_from(self, judgments: Container[str]) -> bool:
        """Say whether both of its cases are from these judgments."""
        return all(source.judgment in judgments for source in self.sources)


class Decision(BaseModel, frozen=True):
    """A reviewer's recorded verdict on a hybrid question, with any edits."""

    number: int
    question: HybridQuestion  # Whole, as the reviewer saw it, so that no later run can change that.
    verdict: Verdict
    query: str
    answer: str | None
    reviewer: str
    at: datetime

    @property
    def accepted(self) -> HybridQuestion:
        """The question with the reviewer's edits, marked as reviewed.

        One that keeps little of its wording is the reviewer's work, and no longer its generator's.
        """
        edited = (self.query, self.answer) != (self.question.query, self.question.answer)
        changes = self.model_dump(include={"query", "answer", "reviewer"})
        question = self.question.model_copy(update=changes | {"reviewed": True, "edited": edited})
        if question.copied_sentences or is_copied(self.question.query, self.query):
            return question
        return question.model_copy(update={"generator": f"rewritten by {self.reviewer}"})
