"""A spreadsheet's column of dates, read as a whole so that day and month are never swapped in silence."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from pathlib import Path

from dateutil import parser

from scaleqa_dagster.errors import UserError

_TIME = re.compile(r"[T\s,]+\d{1,2}:\d\d.*$")
_YEAR_LAST = re.compile(r"(\d{1,2})\s*([./\-\s])\s*(\d{1,2})[./\-\s]+(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})[./\-\s]+(\d{1,2})[./\-\s]+(\d{1,2})\.?")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_FIX = "Write dates as year-month-day, such as 2021-03-25"


def read_dates(path: Path, heading: str, cells: Mapping[int, str]) -> dict[int, date]:
    """Parse the date on each line: day first, unless the heading or the column shows otherwise."""
    values = {line: _TIME.sub("", cell).lstrip("'") for line, cell in cells.items()}
    month_first = _is_month_first(path, heading, values)
    dates = {}
    for line, value in values.items():
        try:
            dates[line] = _parse(value, month_first)
        except (ValueError, OverflowError) as error:
            raise UserError(
                f"{path}, line {line}: {cells[line]!r} is not a whole date. {_FIX}, or leave the cell empty."
            ) from error
    return dates


def read_date(typed: str) -> date:
    """Parse one date that a person typed, day first."""
    try:
        return _parse(typed.strip(), month_first=False)
    except (ValueError, OverflowError):
        raise UserError(f"{typed[:40]!r} is not a whole date with the day first. {_FIX}.") from None


def _is_month_first(path: Path, heading: str, values: Mapping[int, str]) -> bool:
    numeric = {line: match for line, value in values.items() if (match := _YEAR_LAST.fullmatch(value))}
    proof = next((line for line, match in numeric.items() if int(match[1]) <= 12 < int(match[3]) <= 31), None)
    if proof is None:
        return bool(re.search(r"\bm+\W?d+\W?y+\b", heading, re.IGNORECASE))
    for line, match in numeric.items():
        # Another separator means another hand, or cells that the spreadsheet did not convert.
        if int(match[1]) > 12 or match[2] != numeric[proof][2]:
            raise UserError(
                f"{path}, line {proof}: {values[proof]!r} has the month first, "
                f"but {values[line]!r} on line {line} seems to have the day first. {_FIX}."
            )
    return True


def _parse(value: str, month_first: bool) -> date:
    if match := _YEAR_FIRST.fullmatch(value):
        return date(*map(int, match.groups()))
    if match := _YEAR_LAST.fullmatch(value):
        day, month = (match[3], match[1]) if month_first else (match[1], match[3])
        return date(_PastYears().convertyear(int(match[4])), int(month), int(day))
    if _SERIAL.fullmatch(value):  # A date cell that lost its format shows its count of days.
        return _SERIAL_ZERO + timedelta(days=int(value[:5]))
    if not re.search("[A-Za-z]{3}", value):
        return date.fromisoformat(value)
    # dateutil fills a missing part from the default, which two different defaults expose.
    one, other = (
        parser.parse(value, _PastYears(dayfirst=True), default=default, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError("the day, month or year is missing")
    return one


class _PastYears(parser.parserinfo):
    """No judgment is dated in the future, so '68 is 1968."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if year >= 100 or century_specified:
            return year
        return year + (2000 if 2000 + year <= date.today().year else 1900)
