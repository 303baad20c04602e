"""Parts a page's marginal notes from its text.

A note is a narrow stack of lines with clear paper between it and the text. It may stand on either side, and
the note of a section that an amending Act quotes stands inside the text's own measure.
"""

import math
import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from operator import attrgetter
from statistics import median

from scaleqa_dagster.legislation.patterns import LABEL, OPENS_SECTION, TAG
from scaleqa_dagster.text.layout.columns import read_columns
from scaleqa_dagster.text.lines import Line, group_rows, merge_into_lines

WIDEST_NOTE = 0.3  # Of the width of everything on the page.
# The rest are in type sizes.
WORD_SPACE = 0.55
NARROWEST_GUTTER = 0.35
NOTE_LEADING = 2.4  # The most from one line of a note to the next.
SMALL_TYPE = 0.9
NUMBER_IN_LINE = re.compile(r"(?<=[a-z.,\]-])(?<!section)(?<!No\.) ?(?=\d{1,3}[A-Z]?\.(?: ?[(A-Z]| *$))")
NUMBER_ALONE = re.compile(r"\d{1,3}[A-Z]{0,5}\. *")


@dataclass(slots=True)
class Row:
    """A printed line of the text, with the notes that start beside it. A note is a list of its lines."""

    line: Line
    notes: list[list[str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The line's words."""
        return self.line.text


def words_of(rows: list[Row], start: int, end: int) -> str:
    """Return the words of some lines, run together."""
    return " ".join(row.text for row in rows[start:end])


def read_page(pieces: list[Line]) -> list[Row]:
    """Return a page's lines in reading order, each with its marginal notes."""
    if not pieces:
        return []
    widest = WIDEST_NOTE * (max(piece.right for piece in pieces) - min(piece.left for piece in pieces))
    margin = _justified_margin(pieces, widest)
    cells = _cells(pieces, widest, margin)
    right = _right_margin(cells, widest) or [cell for cell in cells if cell.left > margin]
    cells = _without(cells, right)
    left = _left_notes(cells, widest)
    cells = _without(cells, left)
    if columns := read_columns(cells):
        rows = [Row(line) for line in columns]
        turn = next((at for at in range(1, len(rows)) if columns[at].baseline < columns[at - 1].baseline), 0)
        _attach(left, rows[:turn] or rows)
        _attach(right, rows[turn:])
        return rows
    inner = _left_notes(cells, widest) if left else []
    rows = [Row(line) for line in merge_into_lines(_without(cells, inner))]
    if not rows:
        return [Row(line) for line in merge_into_lines(pieces)]
    for notes in (right, left, inner):
        _attach(notes, rows)
    return rows


def _without(cells: list[Line], taken: list[Line]) -> list[Line]:
    identities = set(map(id, taken))
    return [cell for cell in cells if id(cell) not in identities]


def _baselines(cells: list[Line]) -> list[list[Line]]:
    """Stricter than a row, since a note has a leading of its own."""
    groups: list[list[Line]] = []
    for cell in sorted(cells, key=attrgetter("baseline")):
        if groups and cell.baseline - groups[-1][0].baseline < 0.3 * cell.size:
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return [sorted(group, key=attrgetter("left")) for group in groups]


def _cells(pieces: list[Line], widest: float, margin: float) -> list[Line]:
    """Join the pieces that only a word's space parts, and part a note from the section's number after it.

    A gutter may be as narrow as that, but a file draws a note apart from its text.
    """
    cells: list[Line] = []
    for piece in pieces:
        if (
            cells
            and _runs_on(cell := cells[-1], piece)
            and not cell.right - piece.size / 2 < margin < piece.left
        ):
            joint = " " if piece.left - cell.right > 0.15 * piece.size and not cell.text.endswith(" ") else ""
            cell.text, cell.right = cell.text + joint + piece.text, piece.right
        else:
            cells.append(Line(piece.text, piece.left, piece.right, piece.baseline, piece.size))
    starts = [cell.left for cell in cells if cell.right - cell.left > widest]
    edge = median(starts) if starts else 0
    return [part for cell in cells for inside in _cut_at(cell, margin) for part in _parted(inside, edge)]


def _justified_margin(pieces: list[Line], widest: float) -> float:
    """Where the full lines end, if there are notes beyond them. Otherwise infinity."""
    size = median(piece.size for piece in pieces)
    end = max(piece.right for piece in pieces)
    ends = sorted(piece.right for piece in pieces if end - widest < piece.right < end - 3 * size)
    lines, margin = max(
        ((bisect(ends, each + size / 3) - at, each) for at, each in enumerate(ends)), default=(0, 0)
    )
    crossing = sum(piece.left < margin + size / 2 < piece.right for piece in pieces)
    beyond = sum(margin < piece.left < margin + 2 * size for piece in pieces)
    return margin if lines >= max(6, 2 * crossing) and beyond >= max(2, crossing / 2) else math.inf


def _cut_at(cell: Line, margin: float) -> list[Line]:
    """Cut a line that runs on into its note, at the space nearest to the margin."""
    if not cell.left + 5 * cell.size < margin < cell.right - 1.5 * cell.size or " " not in cell.text.strip():
        return [cell]
    guess = len(cell.text) * (margin - cell.left) / (cell.right - cell.left)
    cut = min((space.end() for space in re.finditer(" (?=.)", cell.text)), key=lambda at: abs(at - 1 - guess))
    if abs(cut - guess) > 5:
        return [cell]
    return [
        replace(cell, text=cell.text[:cut], right=margin),
        replace(cell, text=cell.text[cut:], left=margin + cell.size),
    ]


def _runs_on(cell: Line, piece: Line) -> bool:
    small, large = sorted((cell.size, piece.size))
    widest_space = WORD_SPACE if small > SMALL_TYPE * large else NARROWEST_GUTTER
    is_level = abs(cell.baseline - piece.baseline) < 0.3 * large
    return is_level and -0.3 * large < piece.left - cell.right < widest_space * large


def _parted(cell: Line, edge: float) -> list[Line]:
    """Cut a line that starts out in the margin where a section's number meets the text's `edge`."""
    if cell.left < edge - 4 * cell.size and (number := NUMBER_IN_LINE.search(cell.text, 4)):
        cut = cell.left + (cell.right - cell.left) * number.end() / len(cell.text)
        if cut < edge + 4 * cell.size and not LABEL.match(cell.text):
            return [
                Line(cell.text[: number.start()], cell.left, cut - 2 * cell.size, cell.baseline, cell.size),
                Line(cell.text[number.end() :], cut, cell.right, cell.baseline, cell.size),
            ]
    return [cell]


def _right_margin(cells: list[Line], widest: float) -> list[Line]:
    """The cells beyond a gutter that runs down the whole page, just past the ends of the full lines."""
    end = max(cell.right for cell in cells)
    rows = len(group_rows(cells))
    for start in sorted((cell for cell in cells if cell.left > end - widest), key=attrgetter("left")):
        gutter = start.left - 0.2 * start.size
        text = [cell for cell in cells if cell.left < gutter]
        if sum(cell.right > gutter for cell in text) > rows // 20:
            continue
        full = [cell for cell in text if gutter - 4 * cell.size < cell.right <= gutter]
        notes = [cell for cell in cells if cell.left >= gutter]
        if full and (
            start.size < SMALL_TYPE * median(cell.size for cell in full)
            or (len(full) > 2 and start.left - median(cell.right for cell in full) > 0.8 * start.size)
            or len(full) > 8
        ):
            return notes
    return []


def _left_notes(cells: list[Line], widest: float) -> list[Line]:
    """The notes that have clear paper to their right, and the lines that carry them on, down and up."""
    groups = _baselines(cells)
    body_size = median([cell.size for cell in cells if cell.right - cell.left > widest] or [0])
    gutters: dict[int, float] = {}  # For each baseline that starts with a note, where the text starts.
    for at, group in enumerate(groups):
        if group[0].right - group[0].left < widest and (
            gutter := _gutter_beside(group[0], groups[max(at - 4, 0) : at + 7], widest, body_size)
        ):
            gutters[at] = gutter
    for order, reach in ((range(len(groups)), NOTE_LEADING), (range(len(groups))[::-1], 1.5)):
        last = None
        for at in order:
            if last is not None and _carries_on(groups[at], groups[last][0], gutters[last], reach, body_size):
                gutters.setdefault(at, gutters[last])
            last = at if at in gutters else last
    return [cell for at, gutter in gutters.items() for cell in _before(groups[at], gutter)]


def _before(group: list[Line], gutter: float) -> list[Line]:
    return [
        cell
        for cell in group
        if cell.left < gutter - 0.3 * cell.size and cell.right < gutter + 1.5 * cell.size
    ]


def _carries_on(group: list[Line], note: Line, gutter: float, reach: float, body_size: float) -> bool:
    """Whether a baseline starts with another line of a note."""
    first = group[0]
    size = max(first.size, note.size)
    if abs(first.left - note.left) > size or abs(first.baseline - note.baseline) > reach * size:
        return False
    if (note.size < SMALL_TYPE * body_size <= first.size and not TAG.match(note.text)) or OPENS_SECTION.match(
        first.text
    ):
        return False
    taken = _before(group, gutter)
    return bool(taken) and all(cell.left > gutter - 2 * size for cell in group[len(taken) :])


def _gutter_beside(first: Line, nearby: list[list[Line]], widest: float, body_size: float) -> float | None:
    """Where the text starts, if a line's first cell is a note with clear paper beside it."""
    if LABEL.match(first.text) or not re.search("[A-Za-z]{2}", first.text):
        return None
    size = max(first.size, body_size)
    around = [
        cell
        for group in nearby
        for cell in group
        if -1.6 * size < cell.baseline - first.baseline < 2.6 * size
    ]
    level = [cell for cell in around if abs(cell.baseline - first.baseline) < 0.85 * size]
    for cell in level:
        is_number = NUMBER_ALONE.fullmatch(cell.text) and 0 < cell.left - first.right < widest
        if is_number and not first.text[0].islower():
            return min(
                each.left
                for each in around
                if each is cell or (each.left > first.right and each.right > cell.right)
            )
    reach = first.right
    is_tag = bool(TAG.match(first.text))
    for cell in sorted(around, key=attrgetter("left")):
        is_level = abs(cell.baseline - first.baseline) < 0.85 * size
        if cell.left > reach + NARROWEST_GUTTER * first.size and (
            text := _text_from(cell, around, first, size)
        ):
            is_wide = max(each.right for each in text) - cell.left > 1.2 * widest
            if is_wide or any(OPENS_SECTION.match(each.text) for each in text):
                return cell.left
        if is_level or not is_tag:
            reach = max(reach, cell.right)
        if reach - first.left > widest:
            break
    return None


def _text_from(start: Line, around: list[Line], note: Line, size: float) -> list[Line]:
    """The cells from `start` rightwards, if they begin as a block of text does, level with the note."""
    text = [cell for cell in around if cell.left >= start.left]
    if not any(abs(cell.baseline - note.baseline) < 0.85 * size for cell in text):
        return []
    # The words of a justified note stand apart too, but another gutter follows them closely.
    is_word = start.right - start.left < 5 * size and start.text[0].islower()
    follows = any(cell.left < start.right and cell.right > start.right + 5 * size for cell in text)
    return [] if is_word and not follows else text


def _attach(cells: list[Line], rows: list[Row]) -> None:
    """Stack the notes' lines, and give each note to the row nearest to its first line."""
    note: list[str] = []
    above, taken = None, None
    for line in (line for group in _baselines(cells) for line in merge_into_lines(group)):
        near = sorted(rows, key=lambda row: abs(row.line.baseline - line.baseline))[:2]
        is_fresh = not line.text[0].islower()
        opening = [
            row
            for row in near
            if row is not taken
            and OPENS_SECTION.match(row.text)
            and abs(row.line.baseline - line.baseline) < 1.5 * row.line.size
        ]
        leading = (line.baseline - above.baseline) / max(line.size, above.size) if above else math.inf
        is_apart = leading > (1.9 if is_fresh else NOTE_LEADING + 0.6)
        if is_apart or (is_fresh and opening and (leading > 1.5 or note[-1].endswith((".", "]")))):
            taken = (opening or near)[0]
            taken.notes.append(note := [])
        note.append(line.text)
        above = line
