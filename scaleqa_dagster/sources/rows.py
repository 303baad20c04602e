"""From a listing's rows to entries, by rules that the mirror and the court share."""

import hashlib
import re
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TypeVar
from urllib.parse import parse_qs, unquote, urlsplit

from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.models import Details, Entry
from scaleqa_dagster.sources.urls import COURT_OF_APPEAL, archive_location, court_location, site_of

T = TypeVar("T")

SIDE_CHARACTERS = 60
_VERSUS = re.compile(r"(?:\s[-–]{0,20}|[-–]{1,20})(?:[Vv][Ss]\.?|v\.?|(?i:versus))(?:[-–]+\s*|\s+)")
_CAPTION_OPENING = re.compile(r"^(?:\d{1,2}\s*[.)]\s*)+")


@dataclass(frozen=True)
class ListingRow:
    """One PDF as a listing shows it."""

    case_number: str
    decided: date | None
    parties: str
    link: str  # The court's own address for the file, or "".
    judge: str = ""
    mirror_copy: str | None = None


def build_entries(rows: Iterable[ListingRow], court: str, settings: Sources) -> list[Entry]:
    """Merge a listing's rows into one entry for each file, newest first."""
    groups: dict[tuple[str, str], list[ListingRow]] = {}
    for row in sorted(rows, key=lambda row: (row.decided or date.min, row.mirror_copy or "")):
        identity, file = _identity_from_link(row.link, court) or _identity_from_case(row, court)
        if not file_name(row.link) and (identity, file) in groups:
            # With no file name to compare, a later row may be the case's second judgment.
            identity, file = f"{identity}/{row.decided}", f"{file.removesuffix('.pdf')}_{row.decided}.pdf"
        groups.setdefault((identity, file), []).insert(0, row)
    newest_first = sorted(groups, key=lambda key: (groups[key][0].decided or date.min, key), reverse=True)
    return [_entry(identity, file, groups[identity, file], settings) for identity, file in newest_first]


def file_name(link: str) -> str:
    """Return the bare name of the PDF that a link leads to, or "" if it names none."""
    if site_of(link) is None:
        return ""
    parts = urlsplit(link)
    in_query = [value for values in parse_qs(parts.query).values() for value in values]
    for candidate in (unquote(parts.path), *in_query):
        name = re.split(r"[/\\]", unicodedata.normalize("NFC", candidate))[-1]
        name = re.sub(r"[\x00-\x1f\x7f]", "", name).strip()
        if name.lower().endswith(".pdf"):
            return name
    return ""


def short_title(parties: str) -> str | None:
    """Make a title of the first name on each side, without the addresses and roles that follow it."""
    sides = [
        _CAPTION_OPENING.sub("", side.strip()).split(",")[0].strip(" -–")
        for side in _VERSUS.split(clean_cell(parties))[:2]
    ]
    names = [textwrap.wrap(side, SIDE_CHARACTERS, max_lines=1, placeholder="…") for side in sides]
    return " v. ".join(name[0] for name in names if name) or None


def clean_cell(cell: str) -> str:
    """Return a cell on one line, without the site's button label and PHP's escapes."""
    text = re.sub(r"(?<!\\)\\+(['\"])", r"\1", " ".join(cell.split()))
    return text.removesuffix("View More").removesuffix("View Less").strip()


def parse_iso_date(text: str) -> date | None:
    """Parse the year-month-day date that a text starts with, or return None."""
    try:
        return date.fromisoformat(text.strip()[:10])
    except ValueError:
        return None


def _identity_from_link(link: str, court: str) -> tuple[str, str] | None:
    name = file_name(link)
    if not name:
        return None
    if site_of(link) == COURT_OF_APPEAL:
        court = "appeal"
    # The Court of Appeal serves files by id, so nothing keeps two of them from sharing a name.
    upload = parse_qs(urlsplit(link).query).get("doc_id", [])[:1]
    return "/".join([court, *upload, name]), name


def _identity_from_case(row: ListingRow, court: str) -> tuple[str, str]:
    """A name with no date in it, because the mirror's dates get corrected."""
    stem = "_".join(re.findall(r"[a-z0-9]+", row.case_number.lower()))[:80] or "judgment"
    words = re.findall(r"\w+", f"{row.link} {row.case_number} {clean_cell(row.parties)} {row.judge}".lower())
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:8]
    return f"{court}/unlinked/{stem}-{digest}", f"{stem}.pdf"


def _entry(identity: str, file: str, rows: list[ListingRow], settings: Sources) -> Entry:
    locations = [
        *(row.mirror_copy for row in rows),
        *(court_location(row.link, settings) for row in rows),
        *(archive_location(row.link, settings) for row in rows),
    ]
    details = Details(
        case_number=_unanimous(clean_cell(row.case_number) for row in rows),
        decided=_unanimous(row.decided for row in rows),
        title=_unanimous(short_title(row.parties) for row in rows),
    )
    unique = list(dict.fromkeys(filter(None, locations)))
    return Entry(identity=identity, file=file, locations=unique, details=details)


def _unanimous(values: Iterable[T | None]) -> T | None:
    """Where rows for one file disagree, one of them is wrong: leave it to the judgment's own text."""
    distinct = {value for value in values if value}
    return distinct.pop() if len(distinct) == 1 else None
