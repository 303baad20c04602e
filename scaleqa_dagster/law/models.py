"""What is read from a judgment. These are stored as Parquet: no dicts, tuples or mixed unions."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

CaseType = Literal["appeal", "application", "civil", "criminal", "constitutional", "commercial", "other"]
Outcome = Literal["allowed", "dismissed", "partly allowed", "other"]
OpinionKind = Literal["lead", "concurring", "dissenting"]
Treatment = Literal["overruled", "not followed", "distinguished", "per incuriam"]
MatchedBy = Literal["case number", "report citation", "names and year"]


class Evidence(BaseModel, frozen=True):
    """Where a field was read. For a list, `item` is the position of the entry."""

    field: str
    item: int | None = None
    start: int
    end: int
    page: int | None


class Party(BaseModel, frozen=True):
    """A party to the case, with its role as the caption gives it."""

    name: str
    role: str | None


class Statute(BaseModel, frozen=True):
    """A statute that a judgment names, with the sections cited from it."""

    title: str  # The short title, without number or year.
    sections: list[str] = []  # "331(1)"; for the Constitution, its Articles.


class Mention(BaseModel, frozen=True):
    """A passage that cites a case."""

    text: str
    start: int
    end: int
    page: int | None
    treatment: Treatment | None = None


class CitedCase(BaseModel, frozen=True):
    """One case that a judgment cites, with the passages that cite it."""

    name: str | None
    citation: str | None  # The first of `reports`, or else of `case_numbers`.
    reports: list[str] = []
    case_numbers: list[str] = []
    year: int | None = None  # Of its report or decision.
    decided: date | None = None
    mentions: list[Mention] = []


class Opinion(BaseModel, frozen=True):
    """The span of one judge's opinion, and whether it leads, concurs or dissents."""

    author: str | None
    kind: OpinionKind
    start: int
    end: int


class CaseRecord(BaseModel, frozen=True):
    """The fields read from one judgment. One that cannot be read is null or empty, never a guess."""

    title: str | None = None
    court: str | None = None
    case_number: str | None = None
    joined_case_numbers: list[str] = []  # This court's other numbers for it: joined appeals, leave to appeal.
    lower_court_numbers: list[str] = []
    reported_as: list[str] = []  # Its own report citations, where its heading gives them.
    case_type: CaseType | None = None
    decided: date | None = None
    judges: list[str] = []
    author: str | None = None
    parties: list[Party] = []
    questions_of_law: list[str] = []
    summary: str | None = None
    statutes: list[Statute] = []
    cases_cited: list[CitedCase] = []
    findings: list[str] = []
    conclusions: list[str] = []
    outcome: Outcome | None = None
    order: str | None = None
    opinions: list[Opinion] = []
    evidence: list[Evidence] = []


class Edge(BaseModel, frozen=True):
    """One judgment's reliance on an authority, or an appeal's link to the decision below."""

    source: str  # The key of the citing judgment.
    target: str  # The key of a judgment if `resolved`, or else an identifier of the outside authority.
    kind: Literal["cites", "appeal from"]
    resolved: bool
    matched_by: MatchedBy | None
    name: str | None  # The target's name and citation: the same on every edge that reaches it.
    citation: str | None
    cases: list[int] = []  # Which of the source's `cases_cited` it stands for.
    treatment: Treatment | None
    passage: str | None
    page: int | None
    start: int | None
    end: int | None
