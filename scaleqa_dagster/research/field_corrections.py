"""Correcting a field of a judgment's record."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any, get_args
from unicodedata import category

from scaleqa_dagster.assets.corpus.field_corrections import HISTORY, read_field_histories
from scaleqa_dagster.casebase.reviews import LONGEST_NAME, tidy
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_bytes
from scaleqa_dagster.home.people import field_correction_file
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.field_corrections import FieldCorrection, FieldName, RecordFields
from scaleqa_dagster.law.models import Outcome
from scaleqa_dagster.sources.dates import read_date

FIELDS: dict[str, FieldName] = {
    "title": "title",
    "outcome": "outcome",
    "date": "decided",
    "report": "reported_as",
}
LONGEST_VALUE = 500
FIRST_YEAR = 1700


def parse_field(name: str, typed: str) -> RecordFields:
    """Read what a person typed for a field. Nothing typed means that the field has no value."""
    field, typed = field_named(name), tidy(typed)
    if len(typed) > LONGEST_VALUE or any(category(each) in ("Cc", "Cs") for each in typed):
        raise UserError(f"A {name} must be plain text of at most {LONGEST_VALUE} characters.")
    read: dict[str, Any] = {"title": str, "outcome": _outcome, "decided": _decided, "reported_as": _reports}
    return RecordFields.model_validate({field: read[field](typed)} if typed else {})


def field_named(name: str) -> FieldName:
    """Find the record's name for a field that a person named."""
    if name.lower() not in FIELDS:
        raise UserError(f"'{name[:40]}' cannot be corrected. Name one of: {', '.join(FIELDS)}.")
    return FIELDS[name.lower()]


def store_field_corrections(
    home: Home, key: str, values: Mapping[FieldName, RecordFields | None], by: str
) -> None:
    """Add to a judgment's corrections. None takes a field back to what was read. Earlier ones are kept."""
    if len(by := tidy(by)) > LONGEST_NAME:
        raise UserError(f"A name may have at most {LONGEST_NAME} characters.")
    with home.locked("fields"):
        now = datetime.now(UTC)
        added = [FieldCorrection(field=field, value=value, by=by, at=now) for field, value in values.items()]
        history = [*read_field_histories(home).get(key, []), *added]
        write_bytes(field_correction_file(home, key), HISTORY.dump_json(history, indent=2))


def _outcome(typed: str) -> str:
    if typed.lower() not in get_args(Outcome):
        raise UserError(f"'{typed[:40]}' is no outcome. Use one of: {', '.join(get_args(Outcome))}.")
    return typed.lower()


def _decided(typed: str) -> date:
    if (day := read_date(typed)).year < FIRST_YEAR or day > date.today():
        raise UserError(f"No judgment can have been given on {day}.")
    return day


def _reports(typed: str) -> list[str]:
    reports = []
    for part in filter(str.strip, typed.split(";")):
        found = next(filter(None, map(find_reports, (part, part.upper(), part.title()))), None)
        if not found:
            raise UserError(
                f"'{part.strip()[:60]}' is no report citation. Write it as in [1999] 3 Sri LR 137."
            )
        reports += [report.canonical for report in found]
    return list(dict.fromkeys(reports))
