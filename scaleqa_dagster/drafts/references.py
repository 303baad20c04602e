"""Compares two report citations or case numbers, and finds faults that one shows by itself."""

from datetime import date
from typing import NamedTuple

from rapidfuzz.distance import OSA

from scaleqa_dagster.law.citations.law_reports import ReportCitation, find_reports, years_of_volume
from scaleqa_dagster.law.citations.variants import series_of
from scaleqa_dagster.retrieval.authorities.catalogue import reference_members

FIRST_SRI_LR_YEAR = 1978
MOST_SRI_LR_VOLUMES = 4  # In one year.
YEARS_OF_DELAY = 2  # A case may be reported so long after it was decided.
LONGEST_REPORT = 60  # Pages.


class Reference(NamedTuple):
    """A report citation's parts. A case number has its court as its series, and its serial as its page."""

    series: str
    year: str | None
    volume: str | None
    page: str
    is_report: bool


def parts_of(canonical: str) -> Reference:
    """Take a canonical reference apart."""
    if "/" in canonical:
        parts = canonical.split("/")
        return Reference(parts[0], parts[-1], None, parts[-2], is_report=False)
    *words, page = canonical.split()
    years = [word.strip("[]") for word in words if word[0] == "[" or (word.isdigit() and len(word) == 4)]
    volume = next((word for word in words if word.isdigit() and len(word) < 4), None)
    return Reference(series_of(canonical), next(iter(years), None), volume, page, is_report=True)


def differing_parts(cited: str, known: str) -> list[str] | None:
    """Name the parts in which two references differ, or give None if they are too unlike to be one case's.

    A part that only one of them gives is no difference.
    """
    ours, theirs = parts_of(cited), parts_of(known)
    if ours.is_report != theirs.is_report:
        return None
    if not set(reference_members(cited)).isdisjoint(reference_members(known)):  # One of joined appeals.
        return []
    names = ("series", "year", "volume", "page") if ours.is_report else ("court", "year", "", "number")
    parts = [
        name for name, one, other in zip(names, ours, theirs, strict=False) if one and other and one != other
    ]
    if ours.page == theirs.page:
        is_alike = len(parts) < 2 or len(ours.page) > 1
        return parts if is_alike and (ours.is_report or len(parts) < 2) else None
    if ours.volume and (ours.volume, ours.page) == (theirs.page, theirs.volume):
        return parts
    return parts if len(parts) == 1 and (ours.year == theirs.year or ours.volume == theirs.volume) else None


def is_a_typing_slip(cited: str, known: str) -> bool:
    """Say whether two references have the same page, or pages that differ in one figure or their order."""
    ours, theirs = parts_of(cited).page, parts_of(known).page
    return OSA.distance(ours, theirs) <= 1 or sorted(ours) == sorted(theirs)


def is_a_page_within(cited: str, known: str, pages: int = LONGEST_REPORT) -> bool:
    """Say whether a report citation may give a page inside the case that starts at another."""
    ours, theirs = parts_of(cited), parts_of(known)
    return differing_parts(cited, known) == ["page"] and 0 < int(ours.page) - int(theirs.page) <= pages


def years_of(canonical: str) -> list[int]:
    """Give the years in which a case with this report citation may have been decided, if they can be told."""
    years = years_of_volume(canonical) or [report.year for report in find_reports(canonical) if report.year]
    return list(range(years[0] - YEARS_OF_DELAY, years[-1] + 2)) if years else []


def impossibility(report: ReportCitation) -> str | None:
    """Say why no report can have this citation, or give None if one may."""
    year, volume = report.year, report.volume or 0
    if year and year > date.today().year:
        return f"The year {year} is still to come."
    if report.series == "NLR" and year and year not in years_of(report.canonical):
        covered = years_of_volume(report.canonical)
        return f"Volume {volume} of the New Law Reports is of about {covered[len(covered) // 2]}, not {year}."
    if report.series == "Sri LR" and year and year < FIRST_SRI_LR_YEAR - 1:
        return f"The Sri Lanka Law Reports begin in {FIRST_SRI_LR_YEAR}."
    if report.series == "Sri LR" and volume > MOST_SRI_LR_VOLUMES:
        return f"The Sri Lanka Law Reports are numbered afresh each year, and have no volume {volume}."
    return None
