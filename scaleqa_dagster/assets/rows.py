"""Rows of the tables that say which judgments a home holds."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.law.field_corrections import FieldCorrection, RecordFields, apply_corrections
from scaleqa_dagster.sources.models import Entry, Provenance
from scaleqa_dagster.text.models import JudgmentText

Split = Literal["train", "validation", "test"]
REMOTE = "remote:"  # Starts the identity of a judgment that a site lists.


class Listed(Entry, frozen=True):
    """One row of judgment_listing."""

    key: str
    source: str
    edition: int = 0  # Raised when a server says that the file has been replaced.
    arrival: int = 0  # Higher for content that a later refresh brought.
    vanished: bool = False  # Its file was deleted, or now holds another judgment.

    @property
    def remote(self) -> bool:
        """True if the file comes from a site, and not from a folder."""
        return self.identity.startswith(REMOTE)


class Original(Provenance, frozen=True):
    """One version of a judgment's bytes. The last row of a judgment's table is the current one."""

    sha256: str
    name: str  # Its file in the home's originals folder.
    size: int
    fetched: datetime


class StoredText(JudgmentText, frozen=True):
    """The one row of a judgment's judgment_text."""

    corrected: bool
    sketch: list[int]
    read_from: str | None = None  # The SHA-256 of the original that it was read from, or that it corrects.


class Judgment(BaseModel, frozen=True):
    """One row of distinct_judgments."""

    key: str
    file: str
    title: str | None
    court: str | None
    case_number: str | None
    numbers: list[str]  # In canonical form, with those of joined cases.
    decided: date | None
    split: Split
    duplicate_of: str | None  # The key of the copy that serves, if that is another.
    fictional: bool
    superseded: bool = False  # It is a duplicate whose words differ from those that serve.
    as_read: RecordFields = RecordFields()  # `title` and `decided` above have the corrections in them.
    corrections: list[FieldCorrection] = []

    @property
    def fields(self) -> RecordFields:
        """The fields that a person can correct, with the corrections in them."""
        return apply_corrections(self.as_read, self.corrections)
