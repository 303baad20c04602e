"""Cases, and the questions that test how well they are retrieved."""

from pydantic import BaseModel

EXTRACTIVE = "extractive"  # The generator's name where rules, and no language model, did the work.


class Case(BaseModel, frozen=True):
    id: str
    judgment: str
    page: int | None
    start: int
    end: int
    question: str
    snippet: str
    entities: list[str]
    answer: str | None
    laws: list[str]  # The statutes of the whole judgment.
    generator: str


class Source(BaseModel, frozen=True):
    case: str
    judgment: str
    page: int | None
    snippet: str  # As it is ranked: without the withheld sentence.
    withheld: str


class HybridQuestion(BaseModel, frozen=True):
    id: str
    split: str
    query: str
    answer: str | None
    sources: list[Source]
    shared_laws: list[str]
    question_cosine: float
    generator: str
    reviewed: bool = False
