"""Finds citations of law reports and gives each one canonical form, such as [1987] 1 Sri LR 155."""

import re
from dataclasses import dataclass


def _dotted(abbreviation: str) -> str:
    """A pattern for "NLR" that also takes "N.L.R." and "N. L. R"."""
    return r"[.,]?\s?".join(re.findall(r"[A-Z][a-z]*|&", abbreviation))


def _series(abbreviations: str) -> dict[str, list[str]]:
    return {name.strip(): [_dotted(name)] for name in abbreviations.split(",")}


_REPORTS = r"\s(?:Law\s)?Reports?"
# Series whose volumes are numbered straight through, so that the year adds nothing.
_BY_VOLUME = _series(
    "NLR, CLW, CWR, CLR, SCC (Ceylon), ACR, CTC, Bal NC, Bal, Tamb, Br, Cr App R, TC, LT, TLR, LJ Ch, LJKB,"
    "LJQB, QBD, Ch D, App Cas, ER, US, Cal, Bom, Mad, ITR, M & W, B & C, HLC, Cox CC, A Crim R, DLR"
) | {
    "NLR": [_dotted("NLR"), rf"New{_REPORTS}", r"N[.,]\s?L[.,]\s?[BE]\b"],
    "CLW": [_dotted("CLW"), r"Ceylon\sLaw\sWeekly"],
    "CL Rec": [_dotted("CL Rec"), r"Ceylon\sLaw\sRecorder"],
    "Sriskantha LR": [rf"Sri\s?s?[kK]antha?(?:[’']s)?(?:{_REPORTS}|\s{_dotted('LR')})?"],
    "Times LR": [rf"Times(?:\sof\sCeylon)?(?:{_REPORTS}|\s{_dotted('LR')})"],
    "SCC (Ceylon)": [],  # Written like India's Supreme Court Cases, and told apart by the year.
}
# Series whose volumes start again each year.
_BY_YEAR = _series(
    "BALR, BLR, ALR, All ER, WLR, AC, QB, KB, Ch, SCC, SCR, Cri LJ, Crim LR, SA, AD, NZLR, UKHL, UKSC, UKPC,"
    "EWCA Civ, EWCA Crim, EWHC, HCA, VSCA, WASCA, NSWCCA, MLJ"
) | {
    "Sri LR": [
        r"S(?:ri|RI)[.,]?\s{0,2}L[.,]?\s?R",
        _dotted("SLLR"),
        _dotted("SLR"),
        rf"Sri\sLankan?(?:{_REPORTS}|\s{_dotted('LR')})",
    ],
    "All ER": [_dotted("All ER"), _dotted("ALLER"), _dotted("AER")],
    "Cri LJ": [r"Cr(?:i|l|im)?\.?\s?L\.?\s?J", r"Criminal\sLaw\sJournal"],
    "BALR": [_dotted("BALR"), rf"Bar\sAssociation{_REPORTS}"],
    "AIR": [_dotted("AIR")],
}
_SPELLINGS = {name: spellings for name, spellings in (_BY_VOLUME | _BY_YEAR).items() if spellings}
_NAMES = sorted(_SPELLINGS, key=len, reverse=True)
_SERIES = re.compile(
    r"(?=[A-Z])(?<![A-Za-z])(?:"
    + "|".join(f"({'|'.join(_SPELLINGS[name])})" for name in _NAMES)
    + r")(?![A-Za-z])"
)

_YEAR = r"[\[({]{0,2}\s?(?P<year>(?:1[6-9]|20)\d\d)(?:\s?[-–/]\s?(?P<until>\d{2,4})(?:-\d\d)?)?\s?[\])}]?"
_VOLUME = (
    r"(?:(?i:vol(?:ume)?)[.\s-]{0,3})?[\[(]?"
    r"(?P<volume>\d{1,3}(?!\d)|[IVX]{1,4}\b|(?<=\()i{1,3}(?=\)))(?:\s?[\])])?"
)
_GAP = r"[\s,.:–-]{0,4}"
_PAGE = (
    r"\)?[\s,.:–-]{0,4}(?:at\s|(?:\(|[io]n\s)(?=[Pp]))?"
    r"(?:(?i:pages?|pg|pp?)[.\s-]{0,3}(?:[Nn]o\.?\s?)?)?(?P<page>\d{1,4})(?!\d)"
)
_PART = r"(?:(?<=7[89])\s?(?:\((?:[12]|II?)\)|II?\b))?"  # Two late volumes of the NLR came out in parts.
_BEFORE = re.compile(rf"(?<!\d)(?:{_YEAR}{_GAP})?(?:{_VOLUME}{_PART}{_GAP})?\(?$")
_AFTER_PLAIN = re.compile(rf"\.?{_PAGE}")
_AFTER_VOLUME = re.compile(rf"{_GAP}(?=(?i:vol)|\(|[IVX]){_VOLUME}{_PAGE}")
_AFTER_YEAR = re.compile(rf"{_GAP}{_YEAR}{_GAP}(?:{_VOLUME}(?=\D))?{_PAGE}")
_AIR_PART = (
    r"(?:\s?\(?(?:i{1,3}|I{2,3}|111(?=\)? \d{4}))\)?)?"  # Each year's is bound in parts, paged as one.
)
_AFTER_AIR = re.compile(rf"{_GAP}(?:{_YEAR}{_GAP})?\(?(?P<court>[A-Z][A-Za-z. ]{{1,14}}?)?{_AIR_PART}{_PAGE}")
_YEAR_LAST = re.compile(
    r"(?:,? ?(?:(?i:vol(?:ume)?)\.? ?(?P<volume>\d) )?of |,? ?(?P<bracket>[(\[])|, )"
    r"(?P<year>(?:1[89]|20)\d\d)(?(bracket)[)\]]|(?![\d/]|\.\d))"
)
_VOLUME_BETWEEN = re.compile(rf"{_GAP}(?:{_VOLUME}{_GAP})?")
_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8, "IX": 9, "X": 10}
_SRI_LANKAN = re.compile(
    r" (?:NLR|Sri LR|CLW|CWR|CL Rec|SCC \(Ceylon\)|ACR|CTC|Bal|Tamb|Br|BA?LR|(?:Sriskantha|Times) LR) "
)
_REACH = 32
_LAST_NLR_VOLUME = 81


@dataclass(frozen=True)
class ReportCitation:
    """A citation of a law report, in parts, with its span in the text."""

    series: str
    year: int | None
    volume: int | None
    page: int
    pinpoint: bool  # "47 NLR at 375" is a page inside some case, not the case's first.
    start: int
    end: int

    @property
    def canonical(self) -> str:
        """The one spelling of this citation, such as 25 NLR 385."""
        if self.series.startswith("AIR"):
            return f"AIR {self.year}{self.series[3:]} {self.page}"
        year = f"[{self.year}]" if self.year and self.series not in _BY_VOLUME else None
        if self.series == "Sri LR" and self.year in (1978, 1979):
            year = "[1978-79]"  # The first volumes cover both years, and are cited by either.
        return " ".join(str(part) for part in (year, self.volume, self.series, self.page) if part)


def is_sri_lankan(citation: str) -> bool:
    """Whether a canonical citation is of a Sri Lankan series of reports."""
    return bool(_SRI_LANKAN.search(citation))


def years_of_volume(citation: str) -> list[int]:
    """The years that a New Law Reports volume may cover; empty for any other series."""
    volume, _, rest = citation.partition(" ")
    if not rest.startswith("NLR "):
        return []
    return list(range(int(volume) + (1894 if int(volume) < 7 else 1896), int(volume) + 1900))


def find_reports(text: str) -> list[ReportCitation]:
    """Every law report citation in the text, in order."""
    reports: list[ReportCitation] = []
    for match in _SERIES.finditer(text):
        floor = reports[-1].end if reports else 0
        if match.start() >= floor and (report := _read(text, match, max(floor, match.start() - _REACH))):
            reports.append(report)
    return reports


def _read(text: str, match: re.Match[str], floor: int) -> ReportCitation | None:
    series = _NAMES[(match.lastindex or 1) - 1]
    before = _BEFORE.search(text, floor, match.start())
    parts = {name: part for name, part in before.groupdict().items() if part} if before else {}
    forms = [_AFTER_VOLUME, _AFTER_PLAIN] if "year" in parts else [_AFTER_YEAR, _AFTER_VOLUME, _AFTER_PLAIN]
    tried = (form.match(text, match.end()) for form in ([_AFTER_AIR] if series == "AIR" else forms))
    if not (after := next(filter(None, tried), None)):
        return None
    parts |= {name: part for name, part in after.groupdict().items() if part}
    year = int(parts["year"]) if "year" in parts else None
    end = after.end()
    if year is None and series not in _BY_VOLUME and (last := _year_last(text, end)):
        year, end = int(last["year"]), last.end()
        parts |= {"volume": last["volume"]} if last["volume"] else {}
    written = parts.get("volume", "")
    volume = int(written) if written.isdigit() else _ROMAN.get(written.upper())
    if series == "NLR" and year in (1978, 1979) and volume in (1, 2):
        volume, year = year % 100, None  # "1979 (2) NLR 58" is volume 79, part 2.
    if series == "SCC" and (year or 0) < 1900:
        series = "SCC (Ceylon)"
    if not _is_complete(series, year, volume):
        return None
    if series == "AIR" and "court" in parts:
        court = re.sub(r"\W", "", parts["court"])
        series = f"AIR {'SC' if court == 'SupremeCourt' else court[:3]}"
    start = before.start() if before else match.start()
    start += text[start].isspace()
    is_pinpoint = bool(re.search(r"\b(?:at|on)\s", after[0]))
    return ReportCitation(series, year, volume, int(parts["page"]), is_pinpoint, start, end)


def _year_last(text: str, offset: int) -> re.Match[str] | None:
    """The year in "3 Sri LR 137 (1999)", unless it opens the next citation."""
    last = _YEAR_LAST.match(text, offset)
    gap = last and _VOLUME_BETWEEN.match(text, last.end())
    return None if gap and _SERIES.match(text, gap.end()) else last


def _is_complete(series: str, year: int | None, volume: int | None) -> bool:
    if series == "NLR":
        return volume is not None and 0 < volume <= _LAST_NLR_VOLUME
    if series in _BY_VOLUME:
        return bool(volume)
    return year is not None or (bool(volume) and series in ("SCR", "AC", "Ch", "Sri LR"))
