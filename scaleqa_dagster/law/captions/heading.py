"""Reads what stands before the first opinion: a court's caption or a law report's heading."""

import re
from dataclasses import dataclass, field
from datetime import date

from scaleqa_dagster.law.captions.bench import BENCH_LABEL, read_bench
from scaleqa_dagster.law.captions.numbers import read_caption_numbers
from scaleqa_dagster.law.captions.particulars import (
    COURT_CODES,
    read_case_type,
    read_court,
    read_decision_date,
    read_signing_court,
)
from scaleqa_dagster.law.captions.parties import read_parties
from scaleqa_dagster.law.captions.report_heading import (
    read_privy_council_date,
    read_reported_date,
    read_reported_name,
)
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.citations.registries import APPELLATE_COURTS
from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.models import CaseType, Party
from scaleqa_dagster.text.models import JudgmentText

# The line between caption and body is itself a reading, so labels are looked for a little beyond it.
_OVERLAP = 1500
_UNMARKED_CAPTION = 8000
_LONGEST_CAPTION = 60_000
_TOP_OF_PAGE = 200
_CLOSING = 800
_REPORT_OPENING = 2500
_REST_OF_COURT_NAME = re.compile(r"(?is).{0,80}?lanka\b|(?<=.)[^\n]{0,70}(?=\n)")
_COUNSEL = re.compile(r"(?im)^[ \t]{0,80}(?:counsel|argued\s{1,3}on)\b")


@dataclass(frozen=True)
class Heading:
    """The fields read from a caption, and the offset at which it ends."""

    end: int
    title: Located[str] | None = None
    court: Located[str] | None = None
    numbers: list[Located[str]] = field(default_factory=list)
    numbers_below: list[Located[str]] = field(default_factory=list)
    reported_as: list[Located[str]] = field(default_factory=list)
    case_type: Located[CaseType] | None = None
    decided: Located[date] | None = None
    bench: list[Located[str]] = field(default_factory=list)
    parties: list[Located[Party]] = field(default_factory=list)


def read_heading(text: JudgmentText) -> Heading:
    """Reads the fields of a court's caption, or of a law report's heading."""
    name = read_reported_name(text.text)
    court = read_court(text.text)
    if name and not (court and court.start < text.body.start):
        return _of_report(text.text, name)
    return _of_court(text, court)


def _of_report(text: str, name: Located[str]) -> Heading:
    reports = find_reports(name.value)
    title = name.value[: reports[0].start].rstrip(" ,-–(") if reports else name.value
    sides = [re.sub(r"(?i) (?:et al\.?|and (?:another|others))$", "", side) for side in title.split(" v. ")]
    advice = read_privy_council_date(text)
    return Heading(
        end=advice.start if advice else name.end,
        court=Located("Privy Council", advice.start, advice.end) if advice else None,
        title=Located(title, name.start, name.end),
        reported_as=[Located(report.canonical, name.start, name.end) for report in reports],
        case_type=read_case_type(text[:_REPORT_OPENING], None),
        decided=advice or read_reported_date(text),
        parties=[
            Located(Party(name=side, role=None), name.start, name.end) for side in sides if len(sides) == 2
        ],
    )


def _of_court(text: JudgmentText, court: Located[str] | None) -> Heading:
    front = text.text[
        : min(text.body.start + _OVERLAP if text.body.start else _UNMARKED_CAPTION, _LONGEST_CAPTION)
    ]
    bench, decided = (
        read_bench(front, text.text[max(text.body.end - _CLOSING, text.body.start) : text.body.end]),
        read_decision_date(front),
    )
    labelled = [found.end for found in (*bench, decided) if found]
    # The author's line may have been left in the caption, and the date in the body.
    end = max(labelled) if decided else max([*labelled, text.body.start])
    label = _label_before(front, bench[0].start) if bench else _COUNSEL.search(front)
    caption = front[: label.start() if label else end]
    # A heading copied from the record below may name the wrong court, but the judges sign for their own.
    is_appellate = court and COURT_CODES[court.value] in APPELLATE_COURTS
    signed = court if is_appellate else read_signing_court(text.text) or court
    name = signed.value if signed else None
    numbers, below = read_caption_numbers(caption, name)
    if not numbers:  # Some judges give the number only in the running header.
        numbers, below = _numbers_in_running_heads(text, name, below)
    parties, title = read_parties(front, _end_of_court_name(caption, court), len(caption))
    return Heading(
        end=end,
        title=title,
        court=signed,
        numbers=numbers,
        numbers_below=below,
        reported_as=[
            Located(r.canonical, r.start, r.end) for r in find_reports(caption[: court.start if court else 0])
        ],
        case_type=read_case_type(caption, next(iter(numbers), None)),
        decided=decided,
        bench=bench,
        parties=parties,
    )


def _numbers_in_running_heads(
    text: JudgmentText, court: str | None, below: list[Located[str]]
) -> tuple[list[Located[str]], list[Located[str]]]:
    """The headers are not part of the text, so the caption as a whole stands as their place."""
    numbers, lower = (
        [Located(number.value, 0, text.body.start) for number in found]
        for found in read_caption_numbers("\n".join(text.running_heads), court)
    )
    return numbers[:1], below or lower


def _label_before(front: str, first_judge: int) -> re.Match[str] | None:
    return next(reversed(list(BENCH_LABEL.finditer(front, 0, first_judge + 1))), None)


def _end_of_court_name(caption: str, court: Located[str] | None) -> int:
    """The court's name runs on to "Sri Lanka", or else to the end of its line."""
    offset = court.end if court and court.start < _TOP_OF_PAGE else 0
    rest = _REST_OF_COURT_NAME.match(caption, offset)
    return rest.end() if rest else offset
