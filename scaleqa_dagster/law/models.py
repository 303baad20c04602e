"""What is read from a judgment. These are stored as Parquet: no dicts, tuples or mixed unions."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.law.voices.models import Voice

CaseType = Literal["appeal", "application", "civil", "criminal", "constitutional", "commercial", "other"]
Outcome = Literal["allowed", "dismissed", "partly allowed", "other"]
OpinionKind = Literal["lead", "concurring", "dissenting"]
# Each of these three runs from the gravest to the mildest.
Treatment = Literal["overruled", "per incuriam", "not followed", "doubted", "distinguished", "followed"]
History = Literal["set aside", "varied", "affirmed"]  # What became of a decision on appeal.
Verdict = Literal[
    "set aside",
    "overruled",
    "per incuriam",
    "not followed",
    "varied",
    "doubted",
    "distinguished",
    "followed",
    "affirmed",
]
# How a treating court, or its bench, stands to the decision that it treats.
Seniority = Literal["higher", "equal", "lower", "foreign"]
MatchedBy = Literal["case number", "report citation", "names and year"]
CITATIONS = "citations"  # The evidence for each place at which one of `cases_cited` is cited.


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
    treatment: Treatment | None = None  # `export cases` takes it from the table case_mentions.


class CaseMention(BaseModel, frozen=True):
    """A passage that refers to a cited case in any way, and the verdict on the case that it gives."""

    case: int  # Its position in the judgment's `cases_cited`.
    text: str
    start: int
    end: int
    page: int | None
    voice: Voice
    in_dissent: bool
    verdict: Verdict | None
    is_reported: bool  # The verdict is another court's, and this one only tells of it.
    reported_of: int | None  # The cited case in which that court gave it, if the passage says.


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
    treatment: Treatment | None = None
    history: History | None = None
    is_reported: bool = (
        False  # The treatment or history is another court's doing, and the source tells of it.
    )
    reported_of: str | None = None  # The case in which that court did it.
    seniority: Seniority | None = None
    passage: str | None
    page: int | None
    start: int | None
    end: int | None
