"""What the index knows of a judgment, and what of that is shown wherever the judgment is named."""

from collections.abc import Sequence
from datetime import date
from pathlib import PurePosixPath

import numpy as np
from pydantic import BaseModel, TypeAdapter

from scaleqa_dagster.law.field_corrections import FieldCorrection, RecordFields, apply_corrections
from scaleqa_dagster.law.models import CaseType, Outcome, Statute
from scaleqa_dagster.retrieval.standing import Flag, Standing
from scaleqa_dagster.text.models import Span


def spelt_out(day: date | None) -> str:
    """Write a date as "4 November 2010", and no date as nothing."""
    return f"{day.day} {day:%B %Y}" if day else ""


def shown_title(title: str | None, case_number: str | None, file: str) -> str:
    """Give what a judgment is called: its title, or else its number, or else its file's name."""
    return title or case_number or PurePosixPath(file).stem


class Heading(BaseModel, frozen=True):
    """What is shown of a judgment wherever it is named."""

    file: str
    title: str
    key: str
    court: str | None
    case_number: str | None
    decided: date | None
    outcome: Outcome | None
    citation: str  # Ready to paste into a submission.
    fictional: bool
    cautions: list[str]  # That the passage is from a dissent, or that a later court flagged the case.
    flags: list[Flag] = []  # Each with the passage that shows it.
    later_history: str | None = None  # Such as "set aside by ...", to follow the citation when it is copied.


class IndexedJudgment(Standing, frozen=True):
    """What search needs of a judgment, to filter it, find it by name and show it."""

    key: str
    file: str
    title: str
    passages: int  # How many it has. They lie together, in the order of the judgments.
    fictional: bool = False
    court: str | None = None
    case_number: str | None = None
    decided: date | None = None
    case_type: CaseType | None = None
    outcome: Outcome | None = None
    judges: list[str] = []
    parties: list[str] = []
    statutes: list[Statute] = []
    numbers: list[str] = []  # Its case numbers in canonical form.
    joined_case_numbers: list[str] = []
    lower_court_numbers: list[str] = []
    pages: list[tuple[int, int | None]] = []  # Each offset at which the page changes, with the new page.
    times_cited: int | None = None  # By how many judgments here. None in an index that did not count.
    reports: list[str] = []  # Where its own heading says that it is reported.
    cited_as: list[str] = []  # Where others say so. They may be misread, so they find it and are not shown.
    cited: dict[str, int] = {}  # The reports and case numbers that it cites, each with where it first does.
    issues: list[Span] = []  # Its questions of law or grounds of appeal, which ask and do not answer.
    closing: list[Span] = []  # The sentences of its conclusions and its order, in order.
    other_keys: list[str] = []  # Of its other copies and versions.
    as_read: RecordFields | None = None  # Kept once a person has corrected a field, so that it can go back.
    corrections: list[FieldCorrection] = []

    def with_corrections(self, corrections: list[FieldCorrection]) -> "IndexedJudgment":
        """Give the judgment with these corrections to its fields, in place of any that it had."""
        if not (corrections or self.as_read):
            return self
        read = self.as_read or RecordFields(
            title=self.title, outcome=self.outcome, decided=self.decided, reported_as=self.reports
        )
        fields = apply_corrections(read, corrections)
        shown = {
            "title": shown_title(fields.title, self.case_number, self.file),
            "outcome": fields.outcome,
            "decided": fields.decided,
            "reports": fields.reported_as,
        }
        return self.model_copy(update=shown | {"as_read": read, "corrections": corrections})

    @property
    def citation(self) -> str:
        """The title with its report or case number, the court and the date."""
        day = spelt_out(self.decided)
        reference = next(iter(self.reports), self.case_number)
        name = ", ".join(dict.fromkeys(filter(None, [self.title, reference])))
        return f"{name} ({where})" if (where := ", ".join(filter(None, [self.court, day]))) else name

    def heading(self, start: int | None = None, end: int | None = None) -> Heading:
        """Give the heading, with the cautions that hold for this span or else for the whole."""
        shown = {name: getattr(self, name) for name in Heading.model_fields}
        return Heading.model_validate(shown | {"cautions": self.cautions(start, end)})


JUDGMENTS = TypeAdapter(list[IndexedJudgment])


def passage_bounds(judgments: Sequence[IndexedJudgment]) -> np.ndarray:
    """Give where each judgment's passages start, and where the last one's end."""
    return np.cumsum([0, *(judgment.passages for judgment in judgments)])
