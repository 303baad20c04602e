"""Parts a page's marginal notes from its text.

A note is a narrow stack of lines with clear paper between it and the text. It may stand on either side, and
the note of a section that an amending Act quotes stands inside the text's own measure.
"""

import re
from operator import attrgetter
from statistics import median

from scaleqa_dagster.legislation.cells import NARROWEST_GUTTER, SMALL_TYPE, join_cells, justified_margin
from scaleqa_dagster.legislation.patterns import LABEL, LEADING_NUMBER, OPENS_SECTION, TAG
from scaleqa_dagster.legislation.rows import Row
from scaleqa_dagster.text.layout.columns import read_columns
from scaleqa_dagster.text.layout.paragraphs import DANGLING
from scaleqa_dagster.text.lines import Line, group_rows, merge_into_lines

WIDEST_NOTE = 0.3  # Of the width of everything on the page.
NOTE_LEADING = 2.4  # In type sizes: the most from one line of a note to the next.
NUMBER_ALONE = re.compile(r"\d{1,3}[A-Z]{0,5}\. *")


def read_page(pieces: list[Line]) -> list[Row]:
    """Return a page's lines in reading order, each with its marginal notes."""
    if not pieces:
        return []
    widest = WIDEST_NOTE * (max(piece.right for piece in pieces) - min(piece.left for piece in pieces))
    margin = justified_margin(pieces, widest)
    cells = join_cells(pieces, widest, margin)
    right = _right_margin(cells, widest) or [cell for cell in cells if cell.left > margin]
    right = right or _beside_sections(cells, widest)
    cells = _without(cells, right)
    left = _drawn_before_numbers(cells, widest)
    left += _left_notes(_without(cells, left), widest)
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
        if text and (
            start.size < SMALL_TYPE * median(cell.size for cell in full or text)
            or (len(full) > 2 and start.left - median(cell.right for cell in full) > 0.8 * start.size)
            or len(full) > 8
            or start.left - max(cell.right for cell in text) > 2 * start.size
        ):
            return notes
    return []


def _beside_sections(cells: list[Line], widest: float) -> list[Line]:
    """Small type beyond the end of a section's first line, on a page where a table crosses the gutter."""
    return [
        cell
        for first in cells
        if first.right - first.left > 2 * widest and OPENS_SECTION.match(first.text)
        for cell in cells
        if cell.left > first.right
        and cell.size < SMALL_TYPE * first.size
        and -1 < (cell.baseline - first.baseline) / first.size < 5
    ]


def _drawn_before_numbers(cells: list[Line], widest: float) -> list[Line]:
    """The notes of a web page that was printed, whose table leaves no gutter.

    Such a file draws a note's lines, and then goes back up to the section's number.
    """
    notes: list[Line] = []
    stack: list[Line] = []
    for cell in cells:
        if stack and (number := LEADING_NUMBER.match(cell.text)):
            note = [line for line in stack if line.baseline > cell.baseline - 0.6 * cell.size]
            is_beside = note and max(line.right for line in note) - cell.size < cell.left
            if (
                is_beside
                and note[0].baseline < cell.baseline + 0.6 * cell.size
                and not LABEL.match(note[0].text)
            ):
                goes_back = note[-1].baseline > cell.baseline + 0.6 * cell.size
                if goes_back or number["stop"] or cell.size * SMALL_TYPE > note[0].size:
                    notes += note
                    stack = []
                    continue
        follows = (
            stack
            and cell.baseline > stack[-1].baseline - 0.3 * cell.size
            and stack[0].left - cell.size < cell.left
        )
        if follows and cell.right < stack[0].left + 1.6 * widest:
            stack.append(cell)
        else:
            stack = [cell] if cell.right - cell.left < 1.6 * widest else []
    return notes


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
    beside = [cell.left for cell in level if cell.left > first.right - size and cell.size * 0.85 > first.size]
    # A quoted section's note may touch its text, and only its type tells them apart.
    if beside and re.match("“[A-Z][a-z]", first.text):
        return min(beside)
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
        opening = [
            row
            for row in near
            if row is not taken
            and (OPENS_SECTION.match(row.text) or LEADING_NUMBER.fullmatch(row.text))
            and abs(row.line.baseline - line.baseline) < 1.5 * row.line.size
        ]
        if not above or _starts_note(line, above, opening[0].line if opening else None):
            taken = (opening or near)[0]
            taken.notes.append(note := [])
        note.append(line.text)
        above = line


def _starts_note(line: Line, above: Line, section: Line | None) -> bool:
    """Whether a line starts another note. A long note may reach right down to the next section's."""
    leading = (line.baseline - above.baseline) / max(line.size, above.size)
    if section and above.text.endswith((".", "]")):
        return True
    if line.text[0].islower():
        return leading > NOTE_LEADING + 0.6
    is_level = section and abs(section.baseline - line.baseline) < 0.5 * section.size
    is_shifted = abs(line.left - above.left) > 4 * line.size
    return bool(
        leading > (1.5 if section else 1.9) or is_shifted or (is_level and not DANGLING.search(above.text))
    )
