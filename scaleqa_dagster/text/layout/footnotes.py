"""Takes footnotes off the foot of each page, and their marks out of the lines above."""

import re
from dataclasses import dataclass, field

from scaleqa_dagster.text.lines import FROM_SUPERSCRIPT, SUPERSCRIPTS, Line, Page, median_font_size

# Stands in a line where a mark was, until offsets are known. `normalise` lets no such code through.
ANCHOR = re.compile("\x01(\\d+)\x02")

RAISED = rf"[{SUPERSCRIPTS}]{{1,3}}"
NOT_A_REPORT = r"(?! ?(?:S\.? ?L\.? ?R|N\.? ?L\.? ?R|Sri\b|Cr\.|All E|of\b|and\b))"
NOTE_START = re.compile(rf"({RAISED})\.? ?|([0-9]{{1,3}}){NOT_A_REPORT}(?: |$|(?=[A-Z][a-z]|\[))")
AFTER_WORD = r"(?<=[a-z]{2})|(?<=[a-z]{3}[.,;:])|(?<=[A-Z]{3}[.,])|(?<= [a-z]{2}\.)"
AFTER_QUOTE = r"(?<=[”’)\]])|(?<=[”’\")\]][.,])|(?<=[.,?]\")"
AFTER_YEAR = r"(?<=[ ./]\d{4}[.,])"
NOT_A_REFERENCE = "".join(
    rf"(?<!{word})"
    for word in (r"[Ss]ec\.", r"[Aa]rt\.", r"[Pp]ara\.", r" (?:no|pp|pg)\.", "[Pp]age", "[Ss]ection")
)
STUCK = rf"(?:{AFTER_WORD}|{AFTER_QUOTE}|{AFTER_YEAR}){NOT_A_REFERENCE}"
ADRIFT = r"(?<=[a-z”’)][.,”]) "
MARK = re.compile(rf" ?({RAISED})|(?:{STUCK}|{ADRIFT})([0-9]{{1,3}})(?=[.,;:)”]?(?: |$))")
MAX_FOOTNOTE_CHARACTERS = 1500  # Characters, where no smaller type shows that they are notes.


@dataclass
class PrintedNote:
    """A footnote's mark and lines as printed. Its page counts from 0."""

    mark: str
    page: int
    lines: list[Line] = field(default_factory=list)


def extract_footnotes(pages: list[Page]) -> list[PrintedNote]:
    """Remove the footnotes from the pages, in place, and return them.

    Each mark that is found becomes an ANCHOR with its note's index.
    """
    body_size = median_font_size([line for page in pages for line in page])
    notes: list[PrintedNote] = []
    for number, page in enumerate(pages):
        last = int(notes[-1].mark) if notes else 0
        start = _foot_start(page, body_size, last)
        running_on = bool(notes) and notes[-1].page == number - 1 and notes[-1].lines[-1].text[-1] != "."
        while running_on and start > 1 and _is_small(page[start - 1], body_size):
            start -= 1
        first = len(notes)
        _add_notes(page[start:], number, notes)
        del page[start:]
        _anchor_marks(page, {notes[index].mark: index for index in range(first, len(notes))})
    return notes


def _is_small(line: Line, body_size: float) -> bool:
    return line.size < 0.93 * body_size


def _mark(match: re.Match[str]) -> str:
    return (match[1] or match[2]).translate(FROM_SUPERSCRIPT)


def _foot_start(page: Page, body_size: float, last: int) -> int:
    """The first line that opens with the number of a mark above it, and has only notes below it."""
    if not any(NOTE_START.match(line.text) for line in page[1:]):
        return len(page)
    marks: set[str] = set()
    lone_numbers = {line.text: index for index, line in enumerate(page) if line.text.isdigit()}
    remaining = sum(len(line.text) for line in page)
    last_large = max((i for i, line in enumerate(page) if not _is_small(line, body_size)), default=0)
    for index, line in enumerate(page):
        opening = NOTE_START.match(line.text)
        if opening and index and (index + 1 < len(page) or opening.end() < len(line.text)):
            mark, rest = _mark(opening), line.text[opening.end() :]
            in_turn = int(mark) == 1 or last < int(mark) <= last + (3 if rest else 20)
            set_as_note = bool(opening[1]) or index > last_large
            # A number alone on its line is seldom anything else, so its note may be longer.
            reads_as_note = (
                in_turn
                and remaining < MAX_FOOTNOTE_CHARACTERS * (1 if rest else 2)
                and not rest[:1].islower()
            )
            if (mark in marks and (set_as_note or reads_as_note)) or (opening[1] and index > last_large):
                return index
            # Its mark was lost, but the next note's mark was not.
            following = str(int(mark) + 1)
            if not rest and reads_as_note and following in marks and lone_numbers.get(following, 0) > index:
                return index
        marks.update(map(_mark, MARK.finditer(line.text)))
        remaining -= len(line.text)
    return len(page)


def _add_notes(foot: Page, page: int, notes: list[PrintedNote]) -> None:
    first = len(notes)
    for line in foot:
        opening = NOTE_START.match(line.text)
        if opening and (len(notes) == first or 0 < int(_mark(opening)) - int(notes[-1].mark) <= 3):
            notes.append(PrintedNote(_mark(opening), page))
            line.text = line.text[opening.end() :]
        if line.text:
            notes[-1].lines.append(line)
    for index in range(len(notes) - 1, first, -1):
        # pdftotext often prints a mark after its note.
        if not notes[index].lines and len(above := notes[index - 1].lines) > 1:
            stops = [i + 1 for i, line in enumerate(above[:-1]) if line.text[-1] in ".0123456789"]
            cut = stops[0] if stops else len(above) - 1
            notes[index].lines, notes[index - 1].lines = above[cut:], above[:cut]
    notes[first:] = [note for note in notes[first:] if note.lines]


def _anchor_marks(page: Page, waiting: dict[str, int]) -> None:
    # A raised digit is the surest mark, then one stuck to a word, and last one after a space.
    for accepts in (lambda mark: mark[1]), (lambda mark: mark[0][0] != " "), (lambda mark: True):
        for line in page if waiting else ():
            for mark in reversed(list(MARK.finditer(line.text))):
                if _mark(mark) in waiting and accepts(mark):
                    anchor = f"\x01{waiting.pop(_mark(mark))}\x02"
                    line.text = line.text[: mark.start()] + anchor + line.text[mark.end() :]
