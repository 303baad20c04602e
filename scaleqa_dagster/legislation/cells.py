"""Joins a page's pieces into cells: stretches of one line that are wholly text or wholly note.

Distances are in type sizes. `widest` is the greatest width of a note, in the page's own units.
"""

import math
import re
from bisect import bisect
from dataclasses import replace
from statistics import median

from scaleqa_dagster.legislation.patterns import LABEL, LEADING_NUMBER
from scaleqa_dagster.text.lines import Line

WORD_SPACE = 0.55
NARROWEST_GUTTER = 0.35
SMALL_TYPE = 0.9
NUMBER_IN_LINE = re.compile(r"(?<=[a-z.,&\]-])(?<!section)(?<!No\.) ?(?=\d{1,3}[A-Z]?\.(?: ?[(A-Z]| *$))")


def join_cells(pieces: list[Line], widest: float, margin: float) -> list[Line]:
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


def justified_margin(pieces: list[Line], widest: float) -> float:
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
    if piece.size * SMALL_TYPE > cell.size and LEADING_NUMBER.match(piece.text):
        return False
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
