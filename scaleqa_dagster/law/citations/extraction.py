"""Extracts the case citations of a text. Resolving them to judgments is a later step."""

import re
from dataclasses import dataclass, field
from datetime import date

from scaleqa_dagster.law.citations.case_names import find_case_names
from scaleqa_dagster.law.citations.case_numbers import CaseNumber, find_case_numbers
from scaleqa_dagster.law.citations.law_reports import ReportCitation, find_reports
from scaleqa_dagster.law.citations.registries import APPELLATE_COURTS
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.patterns import any_case, either, phrases

_PUNCTUATION = r"[\s,.;:()\[\]{}'‘’\"“”*=–-]"
_PINPOINT = r"(?:at |@ ?)(?:pages? |pp?\.? ?)?\d{1,4}"
_LEAD_IN = (
    r"(?:which (?:is|was) |also )?reported (?:in|at)|in|case|bearing|no|unreported|supra|also|and|\d{1,4}"
)
# What may stand between a name and its citation, or between two citations of one case.
_BRIDGE = re.compile(rf"(?:{_PUNCTUATION}|{_PINPOINT}|{_LEAD_IN}){{0,14}}+", re.IGNORECASE)
_MINUTES = r"(?:[SC]\.? ?[CA]\.? ?)?(?:minutes?|M\b\.?)"
_DATING_WORD = either(_MINUTES, phrases("decided, delivered, dated, judge?ment, of, on"), _PUNCTUATION)
_DECIDED = any_case(rf"{_PUNCTUATION}{{0,5}}{_DATING_WORD}{{1,12}}+")
_BARE_YEAR = re.compile(r"[\s,]{0,3}[(\[]((?:1[6-9]|20)\d\d)[)\]]")
_NEW_POINT = phrases("see, held, that, which(?! (?:is|was) rep), followed, supra, and in, and also, but")
_ENDS_THE_THOUGHT = re.compile(either(r"\n\n|[;“]", r"[a-z]{3}\.\s?[A-Z\d*]", rf"\b(?i:{_NEW_POINT})\b"))
_NEXT_FOOTNOTE = re.compile(r"\*|\.|\d\W{0,2}$(?<![,;:])(?<![,;:] )")
_LONGEST_BRIDGE = 70
# The rest of a party's style: ", Director General, Commission to Investigate Bribery, and two others".
_PARTY_STYLE = re.compile(
    r"(?:[ ,.()\[&-]|[A-Z][\w’']*+|\d\d?\b|(?:of|and|or|the|to|for|another|others?|two|three|four|five)\b)*+"
)
_LONGEST_STYLE = 140
_RELIED_ON = re.compile(
    r"(?i)(?:(?:held|decided|stated|observed|laid down|enunciated|discussed|decision|judge?ment|determination"
    r"|dicta|ratio)(?: of (?:the|this) (?:\w+ )?court)? in|determination|vide|see)[\s,:(\[-]{1,3}"
    r"(?:the )?(?:case (?:of |no\.? )?)?$"
)
_HOLDS = re.compile(
    r"(?i)[\s,)\]]{1,3}(?:where(?:in)? )?(?:it (?:was|has been)|the \w* ?court(?: has)?) held"
)


@dataclass
class Citation:
    """One place where a case is cited: its name, its references and its date, as far as given."""

    name: str | None
    start: int
    end: int
    reports: list[str] = field(default_factory=list)
    case_numbers: list[str] = field(default_factory=list)
    year: int | None = None  # Of the report or the decision: a case number's year is only that of filing.
    decided: date | None = None
    relied_on: bool = False  # A bare case number that is brought in as a precedent, and not as a file.

    @property
    def citation(self) -> str | None:
        """The first report citation, or else the first case number."""
        return next(iter(self.reports + self.case_numbers), None)


def find_citations(text: str) -> list[Citation]:
    """Each place where a case is cited, in order; a name may lack a citation, and a citation a name."""
    references = _references(text)
    names = find_case_names(text, [(reference.start, reference.end) for reference in references])
    citations: list[Citation] = []
    for part in sorted([*names, *references], key=_start):
        if isinstance(part, Located):
            if citations and _is_named_afterwards(text, citations[-1], part.start):
                citations[-1].name, citations[-1].end = part.value, part.end
            else:
                citations.append(Citation(part.value, part.start, part.end))
        else:
            if not (citations and _continues(text, citations[-1], part)):
                if isinstance(part, ReportCitation) and part.pinpoint:
                    continue
                citations.append(Citation(None, part.start, part.end, relied_on=_is_relied_on(text, part)))
            _add(citations[-1], part)
        _read_date(text, citations[-1])
    return citations


def _start(part: Located[str] | ReportCitation | CaseNumber) -> int:
    return part.start


def _references(text: str) -> list[ReportCitation | CaseNumber]:
    numbers = [number for number in find_case_numbers(text) if number.court in APPELLATE_COURTS]
    candidates: list[ReportCitation | CaseNumber] = [*find_reports(text), *numbers]
    references: list[ReportCitation | CaseNumber] = []
    for reference in sorted(candidates, key=_start):
        if not references or reference.start >= references[-1].end:
            references.append(reference)
    return references


def _is_relied_on(text: str, reference: ReportCitation | CaseNumber) -> bool:
    if not isinstance(reference, CaseNumber):
        return False
    # A reference or a determination has no parties, so its number is all the name that it has.
    if reference.court == "SC" and {"REF", "SD"} & set(reference.series):
        return True
    before = text[max(reference.start - 60, 0) : reference.start]
    return bool(_RELIED_ON.search(before) or _HOLDS.match(text, reference.end))


def _continues(text: str, citation: Citation, reference: ReportCitation | CaseNumber) -> bool:
    if reference.start - citation.end > _LONGEST_STYLE:
        return False
    gap = text[citation.end : reference.start]
    if len(gap) > _LONGEST_BRIDGE and (citation.citation or not _PARTY_STYLE.fullmatch(gap)):
        return False
    if "\n\n" in gap and (citation.citation or "." in gap):
        return False
    if citation.reports and _NEXT_FOOTNOTE.search(gap):
        return False
    if not _BRIDGE.fullmatch(gap) and not (citation.name and _is_an_aside(gap, citation)):
        return False
    if isinstance(reference, CaseNumber):
        return not citation.case_numbers or (citation.decided is None and gap.strip() in ("and", "&"))
    # One case is in a series once, and in all of them at about the same time.
    if any(f"{reference.series} " in report for report in citation.reports):
        return False
    return not (
        citation.reports and citation.year and reference.year and abs(citation.year - reference.year) > 1
    )


def _is_an_aside(gap: str, citation: Citation) -> bool:
    """Words of the same sentence before a name's first citation, or before "reported in"."""
    if _ENDS_THE_THOUGHT.search(gap):
        return False
    return not citation.citation or (not citation.reports and "reported" in gap.lower())


def _is_named_afterwards(text: str, citation: Citation, name_start: int) -> bool:
    """As in "CA 12/2010, Silva v. Perera"; but a list of cases has the same look when names come first."""
    gap = text[citation.end : name_start] if name_start - citation.end < 6 else "far"
    return citation.name is None and not citation.reports and not gap.strip(" ,(-–:")


def _add(citation: Citation, reference: ReportCitation | CaseNumber) -> None:
    citation.end = reference.end
    if isinstance(reference, ReportCitation):
        citation.reports.append(reference.canonical)
        citation.year = citation.year or reference.year
    else:
        citation.case_numbers.append(reference.canonical)


def _read_date(text: str, citation: Citation) -> None:
    if year := _BARE_YEAR.match(text, citation.end):
        citation.year = citation.year or int(year[1])
    if lead_in := _DECIDED.match(text, citation.end):
        dates = find_dates(text[lead_in.end() : lead_in.end() + 30])
        if dates and dates[0].start == 0:
            citation.decided, citation.year = dates[0].value, citation.year or dates[0].value.year
            citation.end = lead_in.end() + dates[0].end
