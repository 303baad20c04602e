"""Finds case numbers and gives each one canonical form, such as SC/APPEAL/49/2024."""

import re
from dataclasses import dataclass

from scaleqa_dagster.law.citations import registries
from scaleqa_dagster.law.citations.registries import (
    APPELLATE_COURTS,
    COURT_NAMES,
    COURTS,
    PROVINCES,
    SERIES,
    TOWNS,
)
from scaleqa_dagster.law.dates import full_year

_SERIAL = r"\d{1,6}(?:[A-Za-z](?![A-Za-z])|[ /]{1,3}(?-i:A[-B-F]{0,5})(?![A-Za-z]))?"
_JOIN = r" {0,2}(?:[-–/,&]|and) {0,2}"
_YEAR = r"(?:\s{0,2}[-–/]{1,2}\s{0,2}|\sof\s)(?P<year>(?:19|20)?\d\d)(?!\d|\.\d\d\.\d)"
_LIST = r"F|LA|RA|MR|L|P|M|D|T|RE|MB|SPL|CHC|FR|Writ|DDR"
_SUFFIX = rf"(?: ?[/(] ?(?P<suffix>{_LIST})\b(?:\.?\))?)?"
_DATED = rf"(?P<serials>{_SERIAL}(?:{_JOIN}{_SERIAL}){{0,5}}?){_YEAR}(?![-/]\d)"
SERIAL_AND_YEAR = re.compile(
    rf"(?=\d)(?<!\d)(?:{_DATED}|(?P<undated>\d{{3,6}})(?!\d)){_SUFFIX}", re.IGNORECASE
)
_DATE = re.compile(r"[0-3]?\d([-/])(?:0?\d|1[0-2])\1\d{2,4}")
_WORD = re.compile(r"[^\W\d_]+")
_BEFORE_LABEL = re.compile(r"(?s).*(?:[\d\"“”]|\[(?![A-Za-z./ ]{2,6}\])|\](?<![A-Za-z.]\]))")
# The appellate courts open new series faster than any list can follow.
_UNLISTED_SERIES = re.compile(r"\b(SC|CA)((?: ?[/-] ?[A-Z]{2,6}){1,3}) ?[/ -] ?$")
_LABEL_REACH = 90
_LONGEST_RANGE = 30
_SERIES_ORDER = list(dict.fromkeys(SERIES.values()))


@dataclass(frozen=True)
class CaseNumber:
    """A registry's case number, in parts, with its span in the text."""

    court: str  # "SC", "CA", "HC", "DC", ...
    series: tuple[str, ...]
    serials: str  # "49", or "65-67" for joined cases.
    year: int | None
    suffix: str | None
    start: int
    end: int

    @property
    def canonical(self) -> str:
        """The one spelling of this number, such as SC/APPEAL/49/2024."""
        return self._with_serial(self.serials)

    @property
    def members(self) -> list[str]:
        """The canonical number of each case in it: three for CA/HCC/65-67/2022."""
        serials = []
        for part in self.serials.split(","):
            first, _, last = part.partition("-")
            if first.isdigit() and last.isdigit() and 0 < int(last) - int(first) <= _LONGEST_RANGE:
                serials += [str(serial) for serial in range(int(first), int(last) + 1)]
            else:
                serials.append(part)
        return [self._with_serial(serial) for serial in serials]

    def _with_serial(self, serial: str) -> str:
        parts = (self.court, *self.series, serial, self.year, self.suffix)
        return "/".join(str(part) for part in parts if part)


def find_case_numbers(text: str) -> list[CaseNumber]:
    """The numbers whose court the text names or implies, in order."""
    numbers: list[CaseNumber] = []
    for figures in SERIAL_AND_YEAR.finditer(text):
        if _DATE.fullmatch(figures[0]):
            continue
        floor = max(figures.start() - _LABEL_REACH, numbers[-1].end if numbers else 0)
        if (label := _label(text, floor, figures.start())) and (number := _read(*label, figures)):
            numbers.append(number)
    return numbers


def _label(text: str, floor: int, end: int) -> tuple[list[str], int] | None:
    """The longest run of registry words that ends at the figures, and where it starts."""
    if barrier := _BEFORE_LABEL.match(text, floor, end):
        floor = barrier.end()
    unlisted = _UNLISTED_SERIES.search(text, floor, end)
    if unlisted and not registries.split_registry_words("".join(_WORD.findall(unlisted[2]))):
        return [SERIES.get(word, word) for word in _WORD.findall(unlisted[0])], unlisted.start()
    words = list(_WORD.finditer(text, floor, end))
    # Joined to the next word, "No" would make "NOS" of "No SC".
    capitals = ["NUMBER" if (upper := word[0].upper()) == "NO" else upper for word in words]
    for first, word in enumerate(words):
        spellings = registries.split_registry_words("".join(capitals[first:]))
        if not spellings or (word.start() and text[word.start() - 1].isalpha()):
            continue
        codes = [registries.canonical_code(spelling) for spelling in spellings]
        # "the High Court, CA 12/2020": the abbreviation starts the number, not the prose before it.
        if spellings[0] in COURT_NAMES and codes[0] != "HC" and _names_another_court(codes):
            continue
        if codes[0] not in APPELLATE_COURTS and "HCCA" not in codes and {"SC", "CA"} & set(codes):
            continue
        if _opens_a_number(codes):
            return [code for code in codes if code], word.start()
    return None


def _names_another_court(codes: list[str]) -> bool:
    return any(code in APPELLATE_COURTS and code != codes[0] for code in codes)


def _opens_a_number(codes: list[str]) -> bool:
    if codes[0] in COURTS or codes[0] in registries.COURT_OF_APPEAL_SERIES or codes[0].startswith("HC"):
        return True
    return (codes[0] in PROVINCES or codes[0] in TOWNS) and len(codes) > 1 and codes[1] in COURTS


def _read(codes: list[str], start: int, figures: re.Match[str]) -> CaseNumber | None:
    court = _court(codes)
    suffix = (figures["suffix"] or "").upper() or None
    series = {
        code for code in codes if code in _SERIES_ORDER or not registries.split_registry_words(code)
    } - {court}
    if court in APPELLATE_COURTS:
        if figures["undated"]:
            return None
        if suffix in ("CHC", "FR", "WRIT"):
            series.add(suffix)
        ordered, suffix = _appellate_series(court, series | ({"DCF"} if suffix == "F" else set())), None
    else:
        if figures["undated"] and not suffix and re.fullmatch(r"(18|19|20)\d\d", figures["undated"]):
            return None
        # Every town's court counts from 1, so the town is part of the number.
        towns = [code for code in codes if code in TOWNS][:1]
        ordered = (*towns, *sorted(series - {"HC", "HCC"}, key=_place))
    year = full_year(figures["year"]) if figures["year"] else None
    serials = _serials(figures["serials"] or figures["undated"], court)
    return CaseNumber(court, ordered, serials, year, suffix, start, figures.end())


def _court(codes: list[str]) -> str:
    first = next(code for code in codes if code not in PROVINCES and code not in TOWNS)
    if first in registries.COURT_OF_APPEAL_SERIES:
        return "CA"
    if first == "HC" and "HCCA" in codes:
        return "HCCA"
    return first if first in COURTS else "HC"


def _appellate_series(court: str, series: set[str]) -> tuple[str, ...]:
    if series & {"CPA", "APN"}:  # Old and new codes of one series: revision of a High Court's order.
        series = {"PHC", "APN"}
    if court == "CA" or series & {"LA", "FR"}:
        series -= {"APPEAL"}
    if series >= {"PHC", "REV"}:
        series -= {"REV"}
    return tuple(sorted(series, key=_place))


def _place(series: str) -> tuple[int, str]:
    return _SERIES_ORDER.index(series) if series in _SERIES_ORDER else len(_SERIES_ORDER), series


def _serials(written: str, court: str) -> str:
    joined = re.sub(r"(?<!\d)0+(?=\d)|\s", "", written.upper().replace("AND", ","))
    joined = re.sub(r"/(?=[A-Z])", "", joined).replace("–", "-").replace("&", ",")
    # Below, a stroke sets off the court room; above, it lists joined cases.
    return joined.replace("/", ",") if court in APPELLATE_COURTS else joined


def case_numbers_in(text: str) -> set[str]:
    """The canonical number of every case that the text names, with joined cases taken apart."""
    return {member for number in find_case_numbers(text) for member in number.members}
