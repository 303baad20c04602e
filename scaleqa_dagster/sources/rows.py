"""From a listing's rows to entries, by rules that the mirror and the court share."""

import hashlib
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import TypeVar
from urllib.parse import parse_qs, unquote, urlsplit

from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.models import Details, Entry
from scaleqa_dagster.sources.urls import COURT_OF_APPEAL, archive_location, court_location, site_of

T = TypeVar("T")
Name = tuple[str, str]  # An identity and a file name.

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
    groups: dict[Name, list[ListingRow]] = {}
    for row in sorted(rows, key=lambda row: (row.decided or date.min, row.mirror_copy or "")):
        identity, file = _identity_from_link(row.link, court) or _identity_from_case(row, court)
        if not file_name(row.link) and (identity, file) in groups:
            # With no file name to compare, a later row may be the case's second judgment.
            identity, file = f"{identity}/{row.decided}", f"{file.removesuffix('.pdf')}_{row.decided}.pdf"
        groups.setdefault((identity, file), []).insert(0, row)
    others = _merge_reuploads(groups)
    newest_first = sorted(groups, key=lambda key: (groups[key][0].decided or date.min, key), reverse=True)
    return [_entry(*key, groups[key], others.get(key, []), settings) for key in newest_first]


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
        for side in _VERSUS.split(_undoubled(clean_cell(parties)))[:2]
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


def _undoubled(parties: str) -> str:
    """The Court of Appeal's newer rows give the parties twice, the first time perhaps cut short."""
    opening = parties[:10]
    for repeat in islice(re.finditer(f"(?={re.escape(opening)})", parties), 1, 50):
        first, second = clean_cell(parties[: repeat.start()]), parties[repeat.start() :]
        if first == second or (first.endswith(("...", "…")) and second.startswith(first.rstrip(". …"))):
            return second
    return parties


def _merge_reuploads(groups: dict[Name, list[ListingRow]]) -> dict[Name, list[str]]:
    """Adds each newer upload's rows to those of its old download link, and gives the identities that went.

    The old link's identity is the one kept, since it was listed first. A file's name is not enough: many
    are called judgment.pdf.
    """
    by_name: defaultdict[str, list[Name]] = defaultdict(list)
    for key, rows in groups.items():
        if _upload_id(rows[0].link) and file_name(rows[0].link):
            by_name[_plain_name(key[1])].append(key)
    others: dict[Name, list[str]] = {}
    for key, rows in list(groups.items()) if by_name else ():
        if _upload_id(rows[0].link) or not file_name(rows[0].link):
            continue
        olds = by_name.get(_plain_name(key[1]), [])
        likeness = {old: _likeness(groups[old][0], rows[0], key[1]) for old in olds}
        best = [old for old in olds if likeness[old] == max(likeness.values()) > 0]
        if len(best) == 1 and best[0] not in others and len({_figures(row) for row in rows}) == 1:
            groups[best[0]] += groups.pop(key)
            others[best[0]] = [key[0]]
    return others


def _upload_id(link: str) -> list[str]:
    return parse_qs(urlsplit(link).query).get("doc_id", [])[:1] if site_of(link) else []


def _plain_name(file: str) -> str:
    """A name without what WordPress changes on upload: its case, its punctuation and a second ".pdf"."""
    return re.sub(r"(?:[\W_]|pdf)", "", file.lower())


def _figures(row: ListingRow) -> tuple[str, ...]:
    """A case number's serial and short year, alike for "CA/WRIT/9/2018" and "WRT-0009-18"."""
    *serials, year = re.findall(r"\d+", row.case_number) or [""]
    return (*(serial.lstrip("0") for serial in serials), year[-2:])


def _likeness(old: ListingRow, new: ListingRow, file: str) -> int:
    """2 for rows of one case and date, 1 if only one of the two shows that they are one judgment, else 0."""
    same_case = _figures(old) == _figures(new) != ("",)
    if old.decided and new.decided and old.decided != new.decided:
        return 0  # An order and the judgment in one case may share a name.
    same_day = bool(old.decided) and old.decided == new.decided
    return same_case + (same_day and (same_case or any(map(str.isdigit, file))))


def _identity_from_link(link: str, court: str) -> tuple[str, str] | None:
    name = file_name(link)
    if not name:
        return None
    if site_of(link) == COURT_OF_APPEAL:
        court = "appeal"
    # The Court of Appeal serves files by id, so nothing keeps two of them from sharing a name.
    return "/".join([court, *_upload_id(link), name]), name


def _identity_from_case(row: ListingRow, court: str) -> tuple[str, str]:
    """A name with no date in it, because the mirror's dates get corrected."""
    stem = "_".join(re.findall(r"[a-z0-9]+", row.case_number.lower()))[:80] or "judgment"
    words = re.findall(r"\w+", f"{row.link} {row.case_number} {clean_cell(row.parties)} {row.judge}".lower())
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:8]
    return f"{court}/unlinked/{stem}-{digest}", f"{stem}.pdf"


def _entry(identity: str, file: str, rows: list[ListingRow], others: list[str], settings: Sources) -> Entry:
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
    return Entry(identity=identity, file=file, locations=unique, details=details, other_identities=others)


def _unanimous(values: Iterable[T | None]) -> T | None:
    """Where rows for one file disagree, one of them is wrong: leave it to the judgment's own text."""
    distinct = {value for value in values if value}
    return distinct.pop() if len(distinct) == 1 else None
