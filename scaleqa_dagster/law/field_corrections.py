"""The fields of a record that a person can correct, and applying those corrections."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.law.models import Outcome

FieldName = Literal["title", "outcome", "decided", "reported_as"]


class RecordFields(BaseModel, frozen=True):
    """The fields that can be corrected, under their names in a record."""

    title: str | None = None
    outcome: Outcome | None = None
    decided: date | None = None
    reported_as: list[str] = []


class FieldCorrection(BaseModel, frozen=True):
    """One person's value for one field, or their taking back of the value that stood."""

    field: FieldName
    value: RecordFields | None  # Only `field` counts in it. None: go back to what was read.
    by: str
    at: datetime


def standing_corrections(history: Iterable[FieldCorrection]) -> list[FieldCorrection]:
    """Keep each field's latest correction, unless that takes the field back to what was read."""
    latest = {each.field: each for each in sorted(history, key=lambda each: each.at)}
    return [each for each in latest.values() if each.value]


def apply_corrections(read: RecordFields, corrections: Iterable[FieldCorrection]) -> RecordFields:
    """Put the standing corrections in place of what was read."""
    return read.model_copy(update={each.field: getattr(each.value, each.field) for each in corrections})
