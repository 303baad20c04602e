"""Reads the court, the case numbers, the date and the kind of case from a judgment's heading."""

import re
from datetime import date

from scaleqa_dagster.law.case_numbers import FIGURES, CaseNumber, find_case_numbers
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import CaseType
from scaleqa_dagster.law.registries import APPELLATE_COURTS

COURT_CODES = {"Supreme Court": "SC", "Court of Appeal": "CA", "High Court": "HC", "District Court": "DC"}
# Headings are often mistyped ("COURT OF APPEL", "COURT APPEAL"), so each court is known by little.
_COURT = re.compile(
    r"(?im)(?:^[ \t\d]{0,80}+(?:IN\s{1,4})?|(?-i:IN\s{1,4}))(?:THE\s{1,4})?(?:PROVINCIAL\s|COMMERCIAL\s)?"
    r"(?P<name>(?P<SC>SUPR\w{2,4}\s{0,4}COURT)|(?P<CA>COURT\s{0,4}(?:OF\s{0,4})?APP[EAL]{2,3})"
    r"|(?P<HC>(?<=THE\s)|(?<=IAL\s))HIGH\sCOURT|(?P<DC>(?<=THE\s))DISTRICT\sCOURT)"
    r"(?:[ \t]{0,80}$|\s{0,4}(?:OF|IN)\b)"
)
_SIGNATURE = re.compile(
    r"(?im)^(?:JUDGE|PRESIDENT)\sOF\s(?:THE\s)?(?:(?P<SC>SUPREME\sCOURT)|(?P<CA>COURT\sOF\sAPPEAL))"
)
_TOP = 2500
_NUMBER_LABEL = re.compile(
    r"(?i)\b(?:case|application|appeal)\s{0,2}(?:no|number)\b|\b(?:court|tribunal|application)\b"
)
_BARE_NUMBER = re.compile(
    r"(?im)(?:\b(?:case|application)\s{0,2}no[\s.:;-]{1,4}|^[ \t]{0,80}(?:no[ .:;-]{1,3})?(?=\S{1,30}(?: \S{1,9}){0,4} ?$))"
    r"(?P<number>(?:[A-Z][A-Za-z.]{0,5} ?[/ -] ?){0,4}\d{1,6}(?: ?/ ?[A-Z0-9]{1,6}\b){0,4}(?: ?\(\w{1,3}\))?)(?![,\d])"
)
_DECIDED = re.compile(
    r"(?i)\b(?:decided|de[cs]ide|delivered|pronounced|judge?ment|order|decision)\s{0,40}(?:(?:delivered|made)\s{1,3})?"
    r"(?::?\s?on\b|date\b|(?=\s{0,40}[:–-]?\s{0,40}\d))|\bdate(?=\s{0,40}:)|\bdate\s{1,3}of\s{1,3}(?:the\s)?(?:judge?ment|order|decision)"
)
_DATE_LABEL = re.compile(r"(?i)\b(?:argued|heard|hearing|submissions?|supported|inquiry|tendered)\b")
_LABEL_REACH = 400
_TYPES: list[tuple[CaseType, set[str], str]] = [
    ("application", {"FR"}, r"Articles?\s(?:17|126)\b|fundamental\sright"),
    ("constitutional", {"REF", "SD", "ELECTION"}, r"Articles?\s(?:12[0159]|130)\b"),
    ("commercial", {"CHC"}, r"Commercial\sHigh\sCourt"),
    ("application", {"WRIT", "BAIL", "RII", "APN", "REV", "HAB"}, r"\bwrits?\b"),
    ("criminal", {"HCC", "TAB"}, r"\baccused\b"),
    ("civil", {"DCF", "HCCA"}, r"\bplaintiffs?\b"),
    ("appeal", {"APPEAL", "PHC", "TAX", "LA"}, r"\bappellants?\b"),
    ("application", set(), r"\bpetitioners?\b"),
]


def read_court(text: str) -> Located[str] | None:
    match = _COURT.search(text, 0, _TOP)
    if not (match and match["name"][0].isupper() and (match["SC"] or match["CA"] or match[0].isupper())):
        return None
    return _court_in(match)


def read_signing_court(text: str) -> Located[str] | None:
    match = _SIGNATURE.search(text)
    return _court_in(match) if match else None


def _court_in(match: re.Match[str]) -> Located[str]:
    name = next(name for name, code in COURT_CODES.items() if match[code] is not None)
    return Located(name, *match.span())


def read_numbers(caption: str, court: str | None) -> tuple[list[Located[str]], list[Located[str]]]:
    """This court's numbers, the main one first, and those of the courts below."""
    numbers = find_case_numbers(caption)
    code = COURT_CODES.get(court or "") or next(
        (n.court for n in numbers if n.court in APPELLATE_COURTS), None
    )
    own = [number for number in numbers if number.court == code]
    if code == "CA":  # A bare "HCC" is also how High Courts number their criminal trials.
        own = [n for n in own if n is own[0] or not _lacks_court(caption, n) or _same_figures(n, own[0])]
    located = [Located(number.canonical, number.start, number.end) for number in _main_first(caption, own)]
    below = [
        Located(_as_below(caption, number, code), number.start, number.end)
        for number in numbers
        if number not in own and (code == "SC" or number.court != "SC")
    ]
    for bare in _bare_numbers(caption, numbers):
        whole = _with_label_above(caption, bare)
        if not located and code and (whole is None or whole.court == code):
            read = [whole] if whole else find_case_numbers(f"{code} {bare.value}")
            located.append(
                Located(read[0].canonical if read else f"{code}/{bare.value}", bare.start, bare.end)
            )
        else:
            below.append(bare._replace(value=whole.canonical) if whole and whole.court != code else bare)
    return _distinct(located), _distinct(sorted(below, key=lambda number: number.start))


def _with_label_above(caption: str, bare: Located[str]) -> CaseNumber | None:
    """Joins figures to the nearest line above that names a court, across the other column's lines."""
    for line in reversed(caption[max(bare.start - 300, 0) : bare.start].split("\n")[:-1]):
        if find_case_numbers(line):
            break
        if joined := find_case_numbers(f"{line} {bare.value}"):
            return joined[0]
    return None


def _lacks_court(caption: str, number: CaseNumber) -> bool:
    return caption.startswith("H", number.start)


def _same_figures(one: CaseNumber, other: CaseNumber) -> bool:
    return (one.serials, one.year) == (other.serials, other.year)


def _as_below(caption: str, number: CaseNumber, code: str | None) -> str:
    return number.canonical.replace("CA/HCC", "HC") if code == "CA" else number.canonical


def _main_first(caption: str, own: list[CaseNumber]) -> list[CaseNumber]:
    """Running headers are often left over from another case, and leave to appeal precedes the appeal."""
    heading = read_court(caption)

    def rank(number: CaseNumber) -> tuple[bool, bool, bool]:
        in_prose = bool(
            re.search(
                r"\b(?:in|bearing|of)\s(?:\w{1,12}\s){0,2}$",
                caption[max(number.start - 40, 0) : number.start],
            )
        )
        return heading is not None and number.start < heading.start, "LA" in number.series, in_prose

    ranked = sorted(own, key=rank)
    fullest = {}
    for number in sorted(ranked, key=lambda number: len(number.series)):
        fullest[number.serials, number.year] = number
    return [fullest[number.serials, number.year] for number in ranked]


def _bare_numbers(caption: str, known: list[CaseNumber]) -> list[Located[str]]:
    """Numbers whose label the other column has cut off, or whose registry is unknown. Addresses are not."""
    covered = {offset for number in known for offset in range(number.start, number.end)}
    figures = {(number.serials, number.year) for number in known}
    found = []
    for match in _BARE_NUMBER.finditer(caption):
        start, end = match.span("number")
        labelled = bool(re.match(r"(?i)case|application", match[0]))
        dated = FIGURES.search(match["number"])
        if end - 1 in covered or not dated or (dated["undated"] and not labelled and not dated["suffix"]):
            continue
        if not labelled and (
            find_dates(match[0]) or not _NUMBER_LABEL.search(caption, max(start - 150, 0), start)
        ):
            continue
        if not any((n.serials, n.year) in figures for n in find_case_numbers(f"CA {dated[0]}")):
            written = re.sub(r" ?/ ?| ", "/", one_line(match["number"]).upper())
            found.append(Located(re.sub(r"(?<!\d)0+(?=[1-9]\d*/)", "", written, count=1), start, end))
    return found


def _distinct(numbers: list[Located[str]]) -> list[Located[str]]:
    first = {number.value: number for number in reversed(numbers)}
    return [number for number in numbers if first[number.value] is number]


def read_decided(heading: str) -> Located[date] | None:
    """The date after the last "Decided on"; where labels and dates come in two runs, the last date."""
    labels = [label for label in _DECIDED.finditer(heading) if _is_label(heading, label)]
    # "Date" and "Order" are also written for other things, so they come second.
    for label in sorted(labels, key=lambda label: not re.match(r"(?i)de[cl]", label[0])):
        after = heading[label.end() : label.end() + _LABEL_REACH]
        after = _DATE_LABEL.split(after, maxsplit=1)[0] if find_dates(after[:60]) else after
        run: list[Located[date]] = []
        for found in find_dates(after):
            if len(after[run[-1].end if run else 0 : found.start].split()) > 12:
                break
            run.append(found)
        if run:
            latest = max(run, key=lambda found: found.value)
            return Located(latest.value, label.end() + latest.start, label.end() + latest.end)
    return None


def _is_label(heading: str, label: re.Match[str]) -> bool:
    starts_line = not heading[max(label.start() - 80, 0) : label.start()].rpartition("\n")[2].strip()
    has_colon = heading[label.end() : label.end() + 45].lstrip().startswith(":")
    return label[0][0].isupper() and (starts_line or has_colon or label[0].lower().startswith("decided"))


def read_case_type(caption: str, number: Located[str] | None) -> Located[CaseType] | None:
    """By the registry's series, or else by the words of the caption. "Appeal" yields to either."""
    series = set(number.value.split("/")) if number else set()
    for kind, codes, _ in _TYPES:
        if number and codes & series and kind != "appeal":
            return Located(kind, number.start, number.end)
    for kind, codes, words in _TYPES:
        if kind == "application" and series & {"APPEAL", "PHC"}:
            continue
        if match := re.search(words, caption, re.IGNORECASE):
            return Located(kind, *match.span())
        if number and codes & series:
            return Located(kind, number.start, number.end)
    return None
