"""Dates as the courts write them: always day first."""

import re
from collections.abc import Iterator
from datetime import date

from scaleqa_dagster.law.located import Located

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:\s?(?:st|nd|rd|th))?"
_YEAR = r"(?P<year>(?:1[89]|20)\d\d)(?!\d)"
_STOP = r"\s{0,2}[-–./,]{1,2}\s{0,2}"
_GAP = r"[\s,.-]{0,4}"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<![\d/]){_DAY}{_STOP}(?P<month>\d{{1,2}}){_STOP}(?P<year>(?:1[89]|20)?\d\d)(?!\d)",
        rf"(?<![\d/.]){_YEAR}{_STOP}(?P<month>\d\d){_STOP}(?P<day>\d\d)(?!\d)",
        rf"(?<!\d){_DAY}{_GAP}(?:(?:day )?of\s)?{_MONTH}{_GAP}{_YEAR}",
        rf"\b{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    )
]
# Two-digit years up to this one are of the 2000s. It is fixed so that a reading never depends on the clock.
_LAST_SHORT_YEAR = 45


def full_year(digits: str) -> int:
    """The four-digit year for a year written with two digits or four."""
    year = int(digits)
    if len(digits) > 2:
        return year
    return year + (2000 if year <= _LAST_SHORT_YEAR else 1900)


def find_dates(text: str) -> list[Located[date]]:
    """Every real date in the text, in order."""
    dates: list[Located[date]] = []
    for found in sorted(_candidates(text), key=lambda found: (found.start, -found.end)):
        if not dates or found.start >= dates[-1].end:
            dates.append(found)
    return dates


def _candidates(text: str) -> Iterator[Located[date]]:
    for form in _FORMS:
        for match in form.finditer(text):
            month = match["month"]
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3].casefold()) + 1
            try:
                yield Located(date(full_year(match["year"]), number, int(match["day"])), *match.span())
            except ValueError:
                continue
