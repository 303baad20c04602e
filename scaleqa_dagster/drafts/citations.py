"""The cases that a draft cites: each way of citing one, with every place where the draft does so."""

import re
from dataclasses import dataclass, field, replace

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.law.citations.extraction import Citation, find_citations
from scaleqa_dagster.law.citations.footnotes import join_footnotes
from scaleqa_dagster.law.citations.law_reports import ReportCitation, find_reports
from scaleqa_dagster.law.citations.name_matching import (
    name_key,
    party_tokens,
    phonetic_key,
    same_case_name,
    share_a_party,
)
from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.text.models import JudgmentText, Span

MOST_CITATIONS = 1000

_SERIES = r"(?:N\.? ?L\.? ?R|S(?:ri)?\.? ?(?:L\.? ?){1,2}R)\b\.?"
# What looks like a citation of the Sri Lankan reports, after a name, and could not be read as one.
_UNREAD = re.compile(
    rf"[\s,.–-]{{0,4}}(?P<citation>[\d\s()\[\],.–-]{{0,18}}{_SERIES}(?:[\s,.]{{0,2}}\d{{1,4}})?)"
)
_NO_ONES_NAME = {"state", "crown", *map(phonetic_key, ["general", "court", "lanka", "station", "police"])}
_CAPITALISED = re.compile(r"[A-Z][A-Za-z]{2,}")
_YEAR = re.compile(r"[\s,]{0,3}[(\[]\d{4}[)\]]")


@dataclass(eq=False)
class DraftCitation:
    """One case as the draft cites it. Two citations of it that disagree are two of these."""

    as_written: str
    name: str | None
    reports: list[ReportCitation]
    case_numbers: list[str]
    year: int | None
    unread: str | None  # A report citation that lacks a part or has an impossible one.
    places: list[Span] = field(default_factory=list)  # The short forms, such as "(supra)", are among them.

    @property
    def references(self) -> list[str]:
        """Its report citations and case numbers, in canonical form."""
        return [report.canonical for report in self.reports] + self.case_numbers

    def is_named_by(self, keys: set[str]) -> bool:
        """Say whether a text's `name_keys` have a party's last name, as "Corea's case" has."""
        surnames = {side[-1] for side in party_tokens(self.name or "") if side}
        return not keys.isdisjoint(surnames - _NO_ONES_NAME)


def name_keys(text: str) -> set[str]:
    """Give the phonetic keys of a text's capitalised words."""
    return {phonetic_key(word.lower()) for word in set(_CAPITALISED.findall(text))}


def find_draft_citations(text: JudgmentText) -> list[DraftCitation]:
    """Find the cases that a draft cites, in the order of their first mention. Its heading names its own."""
    parts = [(0, text.body.end), *((note.start, note.end) for note in text.footnotes)]
    found = [
        replace(citation, start=citation.start + start, end=citation.end + start)
        for start, end in parts
        for citation in find_citations(text.text[start:end])
    ]
    joined = join_footnotes(text, found)
    kept = set(map(id, joined))
    # A name takes over its footnote's lists themselves, which shows whose footnote each was.
    notes = {id(citation.reports): citation for citation in found if id(citation) not in kept}
    heading = text.body.start
    own = {number for citation in found if citation.start < heading for number in citation.case_numbers}
    cited: list[DraftCitation] = []
    places = [
        _read(text.text, citation, notes.get(id(citation.reports)))
        for citation in joined
        if _is_authority(citation, heading, own)
    ]
    if len(places) > MOST_CITATIONS:
        raise DocumentError(f"it has over {MOST_CITATIONS:,} citations, which is the limit")
    # Full citations go first, so that a short form finds its case wherever it stands.
    by_key: dict[object, DraftCitation] = {}
    for place in sorted(places, key=lambda place: (not (place.references or place.unread), not place.name)):
        key = name_key(place.name or ""), tuple(place.references), place.unread, _years(place)
        if same := by_key.get(key) or _repeated(place, cited):
            same.places += place.places
        else:
            cited.append(by_key.setdefault(key, place))
    for each in cited:
        each.places.sort(key=lambda place: place.start)
    return sorted(cited, key=lambda each: position_in_body(text, each.places[0].start))


def position_in_body(text: JudgmentText, offset: int) -> int:
    """Give where an offset is read: in a footnote, that is where the footnote's mark stands."""
    if offset >= text.body.end:
        for note in text.footnotes:
            if note.start <= offset < note.end and note.anchor is not None:
                return note.anchor
    return offset


def _is_authority(citation: Citation, heading: int, own: set[str]) -> bool:
    if citation.reports:
        return True
    if citation.name and citation.case_numbers:
        return True
    if citation.start < heading or own.intersection(citation.case_numbers):
        return False
    return bool(citation.name or citation.decided)


def _read(text: str, citation: Citation, note: Citation | None) -> DraftCitation:
    unread = None if citation.reports else _UNREAD.match(text, citation.end)
    ending = unread or _YEAR.match(text, citation.end)
    spans = [Span(start=citation.start, end=ending.end() if ending else citation.end)]
    spans += [Span(start=note.start, end=note.end)] if note else []
    pieces = [text[span.start : span.end] for span in spans]
    return DraftCitation(
        as_written=_closed(one_line(" ".join(pieces))),
        name=citation.name,
        reports=[each for each in find_reports(pieces[-1]) if each.canonical in citation.reports],
        case_numbers=citation.case_numbers,
        year=citation.year,
        unread=one_line(unread["citation"]) if unread else None,
        places=spans,
    )


def _closed(written: str) -> str:
    """A citation in brackets ends before the closing one."""
    return written + "".join(end for start, end in ("()", "[]") if written.count(start) > written.count(end))


def _years(cited: DraftCitation) -> tuple[int | None, ...]:
    return tuple(report.year for report in cited.reports)


def _repeated(place: DraftCitation, cited: list[DraftCitation]) -> DraftCitation | None:
    """The earlier entry that a place only repeats or shortens."""
    if place.unread:
        return None
    if place.references:
        written = {(report.canonical, report.year) for report in place.reports}
        fitting = [
            each
            for each in cited
            if set(place.references) <= set(each.references)
            and written <= {(r.canonical, year) for r in each.reports for year in (r.year, None)}
            and (not place.name or _alike(place.name, each.name or ""))
        ]
    else:
        fitting = [each for each in cited if each.name and same_case_name(place.name or "", each.name)]
    earlier = [each for each in fitting if each.places[0].start < place.places[0].start]
    return max(earlier or fitting, key=lambda each: each.places[0].start, default=None)


def _alike(one: str, other: str) -> bool:
    return same_case_name(one, other) and (share_a_party(one, other) or name_key(one) == name_key(other))
