"""Answers, and the passages that they rest on."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.law.voices.models import Voice
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.search import Result
from scaleqa_dagster.retrieval.statute_book.models import SectionLink, SectionQuote
from scaleqa_dagster.retrieval.translation.models import Translation

RetainedState = Literal["kept", "withdrawn", "replaced"]


class Source(Heading, frozen=True):
    """A quote from a judgment, with where it stands."""

    page: int | None
    quote: str  # The judgment's clean text from `start` to `end`, but for a break between paragraphs.
    start: int
    end: int
    voice: Voice | None = Field(default=None, description="Null if the index has no voices.")
    whose_words: str | None = Field(default=None, description="The voice, with the text that is quoted.")
    lead_in: str | None = Field(default=None, description="Earlier words that govern the quote.")
    gist: str = Field(default="", description="The sentence of the quote that best answers the question.")
    section_links: list[SectionLink] = Field(default=[], description="Where it names a section that is held.")


class Claim(BaseModel, frozen=True):
    """One statement of an answer, with the quote that it rests on."""

    text: str
    source: Source


class Retained(BaseModel, frozen=True):
    """An answer that a person corrected and kept."""

    id: str
    question: str
    answer: str
    author: str
    kept_at: datetime
    sources: list[Source]
    lost: int = Field(description="How many of its quotes today's judgments no longer have.")
    state: RetainedState = "kept"


class Answer(BaseModel, frozen=True):
    """The answer to a question with its sources, and the nearest judgments."""

    answer: str | None = Field(description="Null if the collection does not answer the question.")
    sources: list[Source] = Field(default=[], description="The nth is what [n] in the answer refers to.")
    statutes: list[SectionQuote] = Field(default=[], description="The nth is what [Sn] refers to.")
    claims: list[Claim] = []
    generator: str = Field(
        default=EXTRACTIVE, description="extractive, a language model's name, or retained."
    )
    author: str | None = Field(default=None, description="Who kept it, if it is a retained answer.")
    retained: list[Retained] = Field(
        default=[], description="Answers that people kept for questions like this one."
    )
    nearest: list[Result] = []
    lacking: list[str] = Field(default=[], description="What the question turns on, and no judgment has.")
    notes: list[str] = []
    translation: Translation | None = Field(
        default=None, description="Null unless the question has Sinhala or Tamil."
    )
