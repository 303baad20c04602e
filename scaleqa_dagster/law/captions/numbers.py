"""Sorts a caption's case numbers into this court's and those below, though its two columns interleave."""

import re

from scaleqa_dagster.law.captions.particulars import COURT_CODES, read_court
from scaleqa_dagster.law.citations.case_numbers import SERIAL_AND_YEAR, CaseNumber, find_case_numbers
from scaleqa_dagster.law.citations.registries import APPELLATE_COURTS, TOWNS
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import any_case, either, words

_CASE_NO = r"\b(?P<label>case|application)\s{0,2}no[\s.:;-]{1,4}"
_SHORT_LINE = r"^[ \t]{0,80}(?:no[ .:;-]{1,3})?(?=\S{1,30}(?: (?:/ )?\S{1,9}){0,4} ?$)"
_CODES = r"(?:[A-Z][A-Za-z.]{0,5} ?[/ -] ?){0,4}"
_FIGURES = r"\d{1,6}(?: ?/ ?[A-Z0-9]{1,6}\b){0,4}(?: ?\(\w{1,3}\))?"
_BARE_NUMBER = re.compile(rf"(?im){either(_CASE_NO, _SHORT_LINE)}(?P<number>{_CODES}{_FIGURES})(?![,\d])")
_ANNOUNCES_A_NUMBER = any_case(
    r"\b(?:case|appeal)\s{0,2}(?:no|number)\b", r"\b(?:court|tribunal|application)\b"
)
_IN_PROSE = re.compile(rf"\b(?:in|bearing|of)\s{words(2)}$")
_LABEL_REACH = 150


def read_caption_numbers(caption: str, court: str | None) -> tuple[list[Located[str]], list[Located[str]]]:
    """This court's numbers, the main one first, and those of the courts below."""
    numbers = find_case_numbers(caption)
    appellate = (number.court for number in numbers if number.court in APPELLATE_COURTS)
    code = COURT_CODES.get(court or "") or next(appellate, None)
    ours = [number for number in numbers if number.court == code]
    if code == "CA":
        ours = ours[:1] + [number for number in ours[1:] if not _is_of_the_trial(caption, number, ours[0])]
    own = [Located(number.canonical, number.start, number.end) for number in _main_first(caption, ours)]
    starts = {number.start for number in ours}
    below = [
        Located(_as_below(caption, number, code), number.start, number.end)
        for number in numbers
        if number.start not in starts and number.court != "SC"
    ]
    for bare in _bare_numbers(caption, numbers):
        whole = _with_label_above(caption, bare.value, bare.start)
        if code and not own and (whole is None or whole.court == code):
            whole = whole or next(iter(find_case_numbers(f"{code} {bare.value}")), None)
            own.append(
                bare._replace(
                    value=whole.canonical if whole else f"{code}/{bare.value.removeprefix(code + '/')}"
                )
            )
        else:
            below.append(bare._replace(value=whole.canonical) if whole and whole.court != code else bare)
    return _distinct(own), _distinct(sorted(below, key=lambda number: number.start))


def _figures(number: CaseNumber) -> tuple[str, int | None]:
    return number.serials, number.year


def _is_of_the_trial(caption: str, number: CaseNumber, appeal: CaseNumber) -> bool:
    """A bare "HCC" is also how High Courts number their criminal trials."""
    return caption.startswith("H", number.start) and _figures(number) != _figures(appeal)


def _main_first(caption: str, ours: list[CaseNumber]) -> list[CaseNumber]:
    """Running headers are often left over from another case, and leave to appeal precedes the appeal."""
    heading = read_court(caption)

    def rank(number: CaseNumber) -> tuple[bool, bool, bool]:
        in_prose = _IN_PROSE.search(caption, max(number.start - 40, 0), number.start)
        return heading is not None and number.start < heading.start, "LA" in number.series, bool(in_prose)

    ranked = sorted(ours, key=rank)
    fullest = {_figures(number): number for number in sorted(ranked, key=lambda number: len(number.series))}
    return [fullest[_figures(number)] for number in ranked]


def _as_below(caption: str, number: CaseNumber, code: str | None) -> str:
    if number.court not in APPELLATE_COURTS and TOWNS.keys().isdisjoint(number.series):
        whole = _with_label_above(caption, caption[number.start : number.end], number.start)
        if whole and whole.court == number.court:
            return whole.canonical
    return number.canonical.replace("CA/HCC", "HC") if code == "CA" else number.canonical


def _with_label_above(caption: str, written: str, start: int) -> CaseNumber | None:
    """Joins figures to the nearest line above that names a court, across the other column's lines."""
    for line in reversed(caption[max(start - 2 * _LABEL_REACH, 0) : start].split("\n")[:-1]):
        if find_case_numbers(line):
            break
        joined = find_case_numbers(f"{line} {written}")
        if joined and joined[0].start < len(line):
            return joined[0]
        if re.search(r"(?i)court|tribunal", line):
            break
    return None


def _bare_numbers(caption: str, known: list[CaseNumber]) -> list[Located[str]]:
    """Numbers whose label the other column has cut off, or whose registry is unknown."""
    covered = {offset for number in known for offset in range(number.start, number.end)}
    seen = set(map(_figures, known))
    found = []
    for match in _BARE_NUMBER.finditer(caption):
        start, end = match.span("number")
        figures = SERIAL_AND_YEAR.search(match["number"])
        if not figures or end - 1 in covered or not (match["label"] or _is_no_address(match, figures)):
            continue
        if seen.isdisjoint(map(_figures, find_case_numbers(f"CA {figures[0]}"))):
            written = re.sub(r" ?/ ?| ", "/", one_line(match["number"]).upper())
            found.append(Located(re.sub(r"(?<!\d)0+(?=[1-9]\d*/)", "", written, count=1), start, end))
    return found


def _is_no_address(line: re.Match[str], figures: re.Match[str]) -> bool:
    start = line.start("number")
    announced = _ANNOUNCES_A_NUMBER.search(line.string, max(start - _LABEL_REACH, 0), start)
    return bool(announced and (figures["year"] or figures["suffix"]) and not find_dates(line[0]))


def _distinct(numbers: list[Located[str]]) -> list[Located[str]]:
    first = {number.value: number for number in reversed(numbers)}
    return [number for number in numbers if first[number.value] is number]
