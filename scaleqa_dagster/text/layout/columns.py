"""Reading order for pages whose prose is set in columns.

A caption and a table have gutters too. They are left alone, because only running prose on both sides of a
gutter makes columns.
"""

from dataclasses import replace
from itertools import chain, groupby, pairwise
from statistics import median

from scaleqa_dagster.text.lines import (
    Line,
    Page,
    group_rows,
    measure_gaps,
    median_font_size,
    merge_into_lines,
)

Row = list[Line]  # The pieces on one baseline, from the left.

MIN_LINES = 4
MIN_COLUMN_SHARE = 0.28  # Of the text's width. Marginal notes and labels are narrower.
MIN_GUTTER = 0.8  # In type sizes.


def read_columns(pieces: list[Line]) -> Page | None:
    """Return a page's lines with each column read to its end before the next, or None if it has no columns.

    A column's lines are stretched to the page's measure, so that they count as full lines of a paragraph.
    """
    if len(pieces) < 2 * MIN_LINES:
        return None
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    gutter = _find_gutter(pieces, left, right)
    if gutter is None:
        return None
    lines: Page = []
    across: list[Row] = []
    found = False
    for is_clear, group in groupby(group_rows(pieces), key=lambda row: _is_clear(row, gutter)):
        rows = list(group)
        start, end = _extent(rows, gutter) if is_clear else (0, 0)
        columns = _two_columns(rows[start:end], gutter, left, right)
        if columns:
            lines += merge_into_lines([*chain(*across, *rows[:start])]) + columns
            across, found = rows[end:], True
        else:
            across += rows
    if not found:
        return None
    lines += merge_into_lines([*chain(*across)])
    measure_gaps(lines)
    return lines


def _find_gutter(pieces: list[Line], left: float, right: float) -> float | None:
    """A point just before the place, towards the middle of the page, at which the most pieces start."""
    margin = MIN_COLUMN_SHARE * (right - left)
    if sum(left + margin < piece.left < right - margin for piece in pieces) < MIN_LINES:
        return None
    size = median_font_size(pieces)
    starts = sorted(
        piece.left
        for row in group_rows(pieces)
        for before, piece in pairwise([None, *row])
        if piece
        and left + margin < piece.left < right - margin
        and (before is None or piece.left - before.right > MIN_GUTTER * size)
    )
    best, most, end = 0.0, 0, 0
    for index, start in enumerate(starts):
        while end < len(starts) and starts[end] < start + size / 2:
            end += 1
        if end - index > most:
            best, most = start, end - index
    return best - MIN_GUTTER * size / 2 if most >= MIN_LINES - 1 else None


def _is_clear(row: Row, gutter: float) -> bool:
    return not any(piece.left - piece.size / 4 < gutter < piece.right + piece.size / 4 for piece in row)


def _sides(rows: list[Row], gutter: float) -> tuple[Page, Page]:
    pieces = [*chain(*rows)]
    return (
        merge_into_lines([piece for piece in pieces if piece.left < gutter]),
        merge_into_lines([piece for piece in pieces if piece.left >= gutter]),
    )


def _pitch(lines: Page) -> float:
    return median(below.baseline - line.baseline for line, below in pairwise(lines))


def _extent(rows: list[Row], gutter: float) -> tuple[int, int]:
    """The rows that may be columns, without a header or a caption above them and a footer below."""
    first, _ = _sides(rows, gutter)
    if len(first) < MIN_LINES:
        return 0, 0
    wide = 1.6 * _pitch(first)
    cuts = [i for i in range(1, len(rows)) if rows[i][0].baseline - rows[i - 1][0].baseline > wide]
    blocks = list(pairwise([0, *cuts, len(rows)]))

    def has_prose(block: tuple[int, int]) -> bool:
        return any(map(_is_prose, _sides(rows[slice(*block)], gutter)[0]))

    start = next((block[0] for block in blocks if has_prose(block)), len(rows))
    # A footer has a page's or a case's number. A footnote belongs to its column.
    last = [*chain(*_sides(rows[cuts[-1] :], gutter))] if cuts and len(rows) - cuts[-1] <= 2 else []
    is_footer = any(map(str.isdigit, "".join(line.text for line in last))) and not any(
        _is_prose(line) or line.text.endswith(".") for line in last
    )
    return start, max(cuts[-1], start) if is_footer else len(rows)


def _two_columns(rows: list[Row], gutter: float, left: float, right: float) -> Page | None:
    first, second = _sides(rows, gutter)
    if not (_flows(first, right - left, MIN_LINES) and _flows(second, right - left, 2)):
        return None
    sides = [[piece for piece in chain(*rows) if (piece.left < gutter) == side] for side in (True, False)]
    inner = [read_columns(pieces) for pieces in sides]  # A third column lies inside one of the two.
    # A statute's side notes are narrower than its text, and have the sections' numbers beside them.
    if not inner[1] and gutter - left < 0.7 * (right - gutter):
        return None
    cuts = _table_rows(first, second)
    first, second = _stretched(inner[0] or first, left, right), _stretched(inner[1] or second, left, right)
    # The first column's footnotes join the second's, at the foot of the page.
    size, foot = median_font_size(first + second), len(first)
    while foot and first[foot - 1].size < 0.93 * size:
        foot -= 1
    end = len(second)
    while end and second[end - 1].size < 0.93 * size:
        end -= 1
    body = sorted(first[:foot] + second[:end], key=lambda line: sum(line.baseline > cut for cut in cuts))
    return body + first[foot:] + second[end:]


def _is_prose(line: Line) -> bool:
    words = line.text.split()
    return len(words) > 3 and 2 * sum(word[0].isalpha() and not word[0].isupper() for word in words) >= len(
        words
    )


def _flows(lines: Page, page_width: float, fewest: int) -> bool:
    """Whether lines run on from one another, as those of a paragraph do and the cells of a list do not."""
    running_on = [
        cell
        for line, below in pairwise(lines)
        if _is_prose(cell := max(line.cells or [line], key=lambda cell: cell.right - cell.left))
        and cell.right - cell.left > 0.9 * MIN_COLUMN_SHARE * page_width
        and below.text[0].isalpha()
        and not below.text[0].isupper()
        and (len(below.text) > 0.6 * len(cell.text) or not below.text[-1].isalnum())
    ]
    return len(running_on) >= max(fewest - 1, 0.25 * len(lines))


def _table_rows(first: Page, second: Page) -> list[float]:
    """The heights at which both sides start afresh, the shorter having waited, as a table's cells do."""
    pitch = _pitch(first)
    spaces = {
        round(line.baseline): line.baseline - above.baseline
        for above, line in pairwise(second)
        if not line.text[0].islower()
    }
    cuts = []
    for above, line in pairwise(first):
        small, large = sorted((line.baseline - above.baseline, spaces.get(round(line.baseline), 0)))
        if small > 1.1 * pitch and large - small > 0.8 * pitch and not line.text[0].islower():
            cuts.append(line.baseline - pitch / 2)
    return cuts


def _stretched(lines: Page, left: float, right: float) -> Page:
    start = min(line.left for line in lines)
    factor = (right - left) / max(max(line.right for line in lines) - start, 1)
    return [
        replace(
            line,
            left=left + (line.left - start) * factor,
            right=left + (line.right - start) * factor,
            cells=[],
        )
        for line in lines
    ]
