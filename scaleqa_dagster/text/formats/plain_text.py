"""A text file's pages as lines."""

import re
from dataclasses import replace
from itertools import accumulate

from scaleqa_dagster.decoding import NOT_TEXT, decode
from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.text.layout.columns import MIN_LINES, read_columns
from scaleqa_dagster.text.lines import Line, Page, normalise

CONTROL = re.compile("[\x00-\x08\x0e-\x19\x7f]")
CELL = re.compile(r"\S+(?: {1,3}\S+)*")


def read_text_file(content: bytes) -> str:
    """Decode a text file, or raise DocumentError if it is binary or rich text."""
    text = decode(content)
    if text is None or len(CONTROL.findall(text)) > 0.05 * len(text):
        raise DocumentError(f"the file is {NOT_TEXT}")
    if text.startswith("{\\rtf"):  # What TextEdit and WordPad save unless told otherwise.
        raise DocumentError("the file is in Rich Text Format, so save it as plain text")
    return text


def split_text_pages(text: str) -> list[Page]:
    """Split a text into pages of lines at its form feeds. pdftotext also puts one after the last page."""
    pages = text.split("\f")
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return [_lines(page) for page in pages]


def _lines(page: str) -> Page:
    lines = []
    blanks = 0
    for row in page.expandtabs().splitlines():
        if not (text := normalise(row)):
            blanks += 1
            continue
        left = len(row) - len(row.lstrip())
        line = Line(text, left, left + len(text), gap=blanks)
        if "    " in row.strip():
            line.cells = [Line(normalise(cell[0]), *cell.span()) for cell in CELL.finditer(row)]
        lines.append(line)
        blanks = 0
    return _in_columns(lines) or lines


def _in_columns(lines: Page) -> Page | None:
    """Reads the columns that `pdftotext -layout` sets side by side."""
    if sum(len(line.cells) > 1 for line in lines) < MIN_LINES:
        return None
    # A character is taken as half a type size wide, and a row as one type size high.
    rows = accumulate(line.gap + 1 for line in lines)
    pieces = [
        Line(cell.text, cell.left, cell.right, baseline=2 * row, size=2)
        for line, row in zip(lines, rows, strict=True)
        for cell in line.cells or [line]
        if cell.text
    ]
    columns = read_columns(pieces)
    return columns and [replace(line, baseline=0, size=0, gap=max(line.gap - 1, 0)) for line in columns]
