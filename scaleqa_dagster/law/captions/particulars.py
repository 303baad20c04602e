"""Reads the court, the date and the kind of case from a judgment's heading."""

import re
from datetime import date

from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.models import CaseType
from scaleqa_dagster.law.patterns import any_case, either, phrases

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
_DECISION = phrases("judge?ment, order, decision")
_GIVEN = either(_DECISION, phrases("decided?, deside, delivered, pronounced"))
_ON = either(r":?\s?on\b", r"date\b", r"(?=\s{0,40}[:–-]?\s{0,40}\d)")
_DECIDED = any_case(
    rf"\b{_GIVEN}\s{{0,40}}+(?:(?:delivered|made)\s{{1,3}})?{_ON}",
    rf"\b{phrases('date of')}\s{{1,3}}(?:the\s)?{_DECISION}",
    r"\bdate(?=\s{0,40}:)",
)
_DATE_LABEL = any_case(r"\b(?:argued|heard|hearing|submissions?|supported|inquiry|tendered)\b")
_LABEL_REACH = 400
# In order of precedence: the type, the series that imply it, and the words that do.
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
    """The court named in the heading at the top of the text."""
    match = _COURT.search(text, 0, _TOP)
    if not (match and match["name"][0].isupper() and (match["SC"] or match["CA"] or match[0].isupper())):
        return None
    return _court_in(match)


def read_signing_court(text: str) -> Located[str] | None:
    """The court named under a signature, as in "Judge of the Court of Appeal"."""
    match = _SIGNATURE.search(text)
    return _court_in(match) if match else None


def _court_in(match: re.Match[str]) -> Located[str]:
    name = next(name for name, code in COURT_CODES.items() if match[code] is not None)
    return Located(name, *match.span())


def read_decision_date(heading: str) -> Located[date] | None:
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
    """The kind of case, from the registry's series or else the caption's words. "Appeal" comes last."""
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
