"""Finds the lines on which a statute's own sections start.

Many lines start with a number: sections that an amending Act quotes, a table of contents, a schedule's items
and the end of "under section / 12." Each is scored, and the best run of rising numbers is taken.
"""

import re
from dataclasses import dataclass

from scaleqa_dagster.legislation.patterns import NUMBERED, OPEN_QUOTE, SECTION_NUMBER, TAG, VERB
from scaleqa_dagster.legislation.rows import Row, words_of

AFTER_HEADING = re.compile(
    rf"(?P<heading>[A-Z\"“' ]\D.{{2,200}}?[.\]]|[A-Za-z\"]\D{{2,30}}[a-z\"] ) ?\*?{SECTION_NUMBER}\*?"
    r"(?P<stop>[.-]|(?= [A-Z])|$) ?(?=[(A-Z]|$)"
)
STOP_BEFORE_LETTER = re.compile(r"(?P<number>\d{1,3})(?P<stop>\.)(?P<letter>[A-Z])\.?$")  # "154.G".
# What OCR makes of digits.
MISREAD = re.compile(r"(?=.{0,2}\d|[lIS]\.)[\dlIOSoB] ?(?:[\dlIOSo] ?){0,2}(?=[.,])")
TO_DIGITS = str.maketrans("lIOSoB", "110508", " ")
SCHEDULE = re.compile(
    r"(?:THE )?(?:[A-Z]{3,10}(?:ST|ND|RD|TH) |FIRST |THIRD |FIFTH |SIXTH |NINTH |TENTH )?SCHEDULES?"
    r"(?: [\"“']?(?:[IVX]{1,4}|[A-H]|\d)\b[\"”']?)?(?=[*.]?(?: ?(?:[\[(]|Sections? \d).{0,70})?$)"
    r"|(?:(?:First|Second|Third|Fourth|Fifth|Sixth) Schedule|Schedule(?: [IVXA-H\d]{1,4})?)$"
)
CLOSED = re.compile(r"(?:[.\]*]|\.[)”\"’' ]{1,3}|[A-Z]{2}\)?)$")
SHORT_TITLE = re.compile(r"(?:may|shall) be (?:cited|called|known)")
CITES = re.compile(r"(?i)(?:sections?|\b(?:articles?|no\.|chapter|rs\.))$")
REFERS = re.compile(rf"{CITES.pattern}|\b(?:and|or|of|to)$")
UNFINISHED_FIRST_LINE = re.compile(r"[A-Z] ?[a-z].{30,}[a-z,;]|\(1\) [A-Z].*[^.]")
RUNS_ON = re.compile(r"[a-z]|\(a\)")
LONGEST_GAP = 40


@dataclass(slots=True)
class Start:
    """A line that may start a section."""

    row: int
    number: int
    letter: str
    text_start: int  # Where the words after the number begin.
    heading: str = ""  # What stands before the number on the same line.
    score: float = 0
    schedules_before: int = 0
    is_item: bool = False  # It carries on a list that started after the last schedule's heading.

    @property
    def label(self) -> str:
        """The section's number as it is cited."""
        return f"{self.number}{self.letter}"


def find_starts(rows: list[Row], quoted: list[bool]) -> list[Start]:
    """Return the starts of the statute's own sections, in order."""
    starts = []
    schedule, items = 0, set()
    for at, row in enumerate(rows):
        if SCHEDULE.match(row.text) and not quoted[at]:
            schedule, items = schedule + 1, {0}
        for start in _candidates(at, row):
            start.score += _score(start, rows, quoted)
            start.schedules_before = schedule
            if start.number - 1 in items or start.number in items:
                items.add(start.number)
                start.is_item = True
            starts.append(start)
    # Letters rise in two ways, as in 31D, 31DD, 31E, so a run can come back to a number.
    best = _best_run(starts)
    first = {start.label: start for start in reversed(best)}
    run = [start for start in best if first[start.label] is start]
    for start in run:
        _raise_to_first_line(start, rows)
    return run


def _raise_to_first_line(start: Start, rows: list[Row]) -> None:
    """Move a number up that was set beside its section's second line, or was printed there again."""
    at = start.row
    words, above = rows[at].text[start.text_start :], rows[at - 1].text if at else ""
    is_repeated = bool(words) and above.rstrip(".") == start.label
    runs_on = RUNS_ON.match(words or words_of(rows, at + 1, at + 2)) and UNFINISHED_FIRST_LINE.fullmatch(
        above
    )
    if is_repeated or runs_on:
        rows[at].line.text = words
        start.row, start.text_start = at - 1, len(above) * is_repeated


def _candidates(at: int, row: Row) -> list[Start]:
    """A line's readings as a start, each scored for its own form."""
    text = row.text
    skipped = tag.end() if (tag := TAG.match(text)) else 0
    found = []
    if match := STOP_BEFORE_LETTER.match(text) or NUMBERED.match(text, skipped):
        found.append(
            _start(at, match, 0 if match["stop"] == "." or (row.notes and not match["stop"]) else -2)
        )
    elif (match := AFTER_HEADING.match(text)) and not CITES.search(match["heading"].strip()):
        found.append(_start(at, match, -1 if match["stop"] else -2.5))
        found[-1].heading = match["heading"]
    if (misread := MISREAD.match(text)) and not misread[0].isdigit():
        found.append(Start(at, int(misread[0].translate(TO_DIGITS)), "", misread.end() + 1, score=-2))
    return [start for start in found if start.number]


def _start(at: int, match: re.Match[str], score: float) -> Start:
    return Start(at, int(match["number"]), (match["letter"] or "").strip().upper(), match.end(), score=score)


def _score(start: Start, rows: list[Row], quoted: list[bool]) -> float:
    at = start.row
    above = start.heading if start.heading.endswith(".") else rows[at - 1].text if at else "."
    words = words_of(rows, at, at + 4)[start.text_start :][:400].lstrip()
    notes = [note for note in rows[at].notes if not re.match(OPEN_QUOTE, note[0])]
    score = 1.0 if CLOSED.search(above[-6:]) else -3 if REFERS.search(above[-10:]) else -0.5
    score += bool(notes) + bool(VERB.search(words)) / 2
    score -= 3 * words[:1].islower()
    if quoted[at]:
        score -= 6
    if SHORT_TITLE.search(words[:150]) and re.match(r"(?:\(1\) ?)?Th", words):
        score += 1000  # A schedule may have more items than the Act has sections.
    return score


def _step(before: Start, start: Start) -> float | None:
    """What it is worth that one start follows another, or None if it cannot."""
    passes_schedule = start.schedules_before > before.schedules_before
    if before.row == start.row or (passes_schedule and (start.is_item or start.score < 1)):
        return None
    if start.number == before.number:
        return 1.5 if start.letter > before.letter or len(start.letter) > len(before.letter) else None
    missing = start.number - before.number - (not start.letter)
    return 3 if not missing else -1.2 - 0.2 * missing


def _best_run(starts: list[Start]) -> list[Start]:
    """The best-scoring run, by dynamic programming."""
    totals: list[float] = []
    previous: list[int | None] = []
    # For each number, the best run that ends on each of its letters, after each schedule.
    ends: dict[int, dict[tuple[str, int], int]] = {}
    for at, start in enumerate(starts):
        best, source = (3.0 if start.label == "1" else -4.0), None
        for number in range(start.number - LONGEST_GAP, start.number + 1):
            for index in ends.get(number, {}).values():
                if (step := _step(starts[index], start)) is not None and totals[index] + step > best:
                    best, source = totals[index] + step, index
        totals.append(best + start.score)
        previous.append(source)
        rivals = ends.setdefault(start.number, {})
        rival = rivals.get((start.letter, start.schedules_before))
        if rival is None or totals[at] >= totals[rival]:
            rivals[start.letter, start.schedules_before] = at
    run = []
    last = max(range(len(starts)), key=totals.__getitem__, default=None)
    while last is not None:
        run.append(starts[last])
        last = previous[last]
    return run[::-1]
