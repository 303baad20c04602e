"""Reads a law report's heading: the case's name on the first line, then "June 24, 1909. Wendt J.—"."""

import re
from datetime import date

from scaleqa_dagster.law.captions.bench import JUDICIAL_OFFICE
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.located import Located, one_line

_FIRST_LINE = re.compile(r"\s{0,200}([A-Z][^\n]{1,200})\n")
_CASE_NAME = re.compile(r"(?i)\S vs?\.? \S|^(?:in re|re|ex parte|(?-i:In [Tt]he [Mm]atter [Oo]f)) ")
_BEFORE_JUDGE = re.compile(rf"[^\n]{{0,8}}?\s{{0,3}}[A-Z][^\n]{{2,40}}?[ ,.]{JUDICIAL_OFFICE}")
_PRIVY_COUNCIL = re.compile(
    r"(?m)^(?P<date>[^\n]{10,24}?)\.? ?Delivered by ?(?:L[o0]\wd|Viscount|Sir|Earl)\b"
)
_REACH = 4000


def read_reported_name(text: str) -> Located[str] | None:
    """The case's name, if the first line is that of a law report."""
    line = _FIRST_LINE.match(text)
    if (
        not line
        or find_dates(line[1][:20])
        or not (_CASE_NAME.search(line[1]) or _opens_an_opinion(text, line.end()))
    ):
        return None
    return Located(re.sub(r"(?i) vs?\.? ", " v. ", one_line(line[1]), count=1), *line.span(1))


def read_privy_council_date(text: str) -> Located[date] | None:
    """The date of the Board's advice, which a report prints after the judgments appealed from."""
    if "Delivered by" not in text or not (line := _PRIVY_COUNCIL.search(text)):
        return None
    return next((Located(found.value, *line.span("date")) for found in find_dates(line["date"])), None)


def _opens_an_opinion(text: str, offset: int) -> bool:
    dated = read_reported_date(text)
    return dated is not None and 0 <= dated.start - offset < 5


def read_reported_date(text: str) -> Located[date] | None:
    """The date that opens a line and is followed by the judge's name."""
    for found in find_dates(text[:_REACH]):
        opens_line = len(text[max(found.start - 10, 0) : found.start].rpartition("\n")[2].strip()) < 7
        if opens_line and _BEFORE_JUDGE.match(text, found.end):
            return found
    return None
