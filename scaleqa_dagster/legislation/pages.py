"""From a statute's pieces to its lines in reading order, without headers, page numbers or the imprint."""

import re
from collections import defaultdict
from itertools import accumulate, chain

from rapidfuzz import fuzz

from scaleqa_dagster.legislation.margins import read_page
from scaleqa_dagster.legislation.models import StatuteText
from scaleqa_dagster.legislation.patterns import FOOTNOTE, NUMBER_AND_YEAR
from scaleqa_dagster.legislation.rows import Row
from scaleqa_dagster.text.layout.headers import strip_headers_and_footers
from scaleqa_dagster.text.lines import (
    FROM_SUPERSCRIPT,
    SUPERSCRIPTS,
    TO_SUPERSCRIPT,
    Line,
    group_rows,
    median_font_size,
)

HEADER_ROWS = 5
LONGEST_PAGE = 200  # Rows.
IMPRINT_LINES = 6
IMPRINT_ENDING = "before 15th december each year in respect of the year following"
PAGE_NUMBER = re.compile(r"(?<!\S)\d{1,3}(?!\S)")
# For a scan whose title was misread. It has the page's number on one side or the other.
_TITLE = r"[A-Z][A-Za-z (),'’-]{5,150}"
_NUMBERED = r"Act, ?No\. ?\d+ of \d{4}\W+"
PRINTERS_HEADER = re.compile(rf"\W*(?:\d{{1,3}} {_TITLE}{_NUMBERED}|{_TITLE}{_NUMBERED}\d{{1,3}}\W+)")
IMPRINT = re.compile(
    r"(?i)Annual su\S{2,4}ri\S+ of|English Acts of the Parliament can be purchased|This Act can be downloaded"
)
# A page's number, or the Printer's mark for a gathering, such as "2—PL 002345—4,250 (2006/03)".
GATHERING = re.compile(
    r"\W{0,2}\d{0,2}\W{0,3}(?:P\.L\.|[A-Z]{1,2}) ?\d{4,6}(?:\W.{0,30})?|\d{1,4}(?: ?[A-Z]| ?[—–-]{1,2})?",
    re.ASCII,
)
EDITORIAL = re.compile(r"(?i)repealed|omitted|substituted|inserted|\bsee\b|\bvide\b")
MOST_FOOTNOTE_LINES = 4  # In type as large as the text's.
SMALL_FIGURE = re.compile(f"[{SUPERSCRIPTS}],[{SUPERSCRIPTS}]{{3}}")  # A sum, and no footnote's mark.
SPLIT_LIGATURE = re.compile(r"(?:(?<=fi)|(?<=fl)) (?=[a-z])")


def split_pages(text: StatuteText) -> list[list[Line]]:
    """Return each page's pieces."""
    pages: defaultdict[int, list[Line]] = defaultdict(list)
    for piece in text.pieces:
        if piece.text.strip():
            words = SPLIT_LIGATURE.sub("", piece.text)
            words = words.translate(FROM_SUPERSCRIPT) if SMALL_FIGURE.search(words) else words
            pages[piece.page].append(Line(words, piece.left, piece.right, piece.baseline, piece.size))
    # Some files hold their pages twice over.
    first = {tuple(piece.text for piece in pages[page]): page for page in sorted(pages, reverse=True)}
    kept = set(first.values())
    return [pages[page] if page in kept else [] for page in range(max(pages, default=-1) + 1)]


def read_rows(pages: list[list[Line]], running_title: str) -> list[Row]:
    """Return the lines of a statute's text, each with its page and its marginal notes."""
    printed = [[_whole(row) for row in group_rows(page)] for page in pages]
    title = _letters(running_title)
    if not any(piece.size for page in pages for piece in page):
        return _paragraph_rows(
            [line for page in _split_at_headers(pages[0], title) for line in _without_imprint(page)]
        )
    if len(pages) == 1:
        printed = _split_at_headers(printed[0], title)
    else:
        printed[1:] = [lines[_header_length(lines, title) :] for lines in printed[1:]]
    kept, _ = strip_headers_and_footers([_without_page_number(_without_imprint(lines)) for lines in printed])
    drawn = {id(piece): order for order, piece in enumerate(chain.from_iterable(pages))}
    rows: list[Row] = []
    for number, lines in enumerate(kept):
        # A text without pages is taken a page's worth at a time, since its margins wander.
        for start in range(0, len(lines), LONGEST_PAGE):
            pieces = [piece for line in lines[start : start + LONGEST_PAGE] for piece in line.cells]
            pieces.sort(key=lambda piece: drawn[id(piece)])
            for row in _with_footnotes_as_notes(read_page(pieces)):
                row.line.page = number
                if start and not row.line.gap:
                    row.line.gap = (row.line.baseline - rows[-1].line.baseline) / row.line.size
                rows.append(row)
    return rows


def _with_footnotes_as_notes(rows: list[Row]) -> list[Row]:
    """Take an editor's footnotes out of the text, and make each a note of the line that bears its mark."""
    size = median_font_size([row.line for row in rows])
    first = len(rows)
    for at in reversed(range(1, len(rows))):
        is_small = rows[at].line.size < 0.95 * size
        if not is_small and len(rows) - at > MOST_FOOTNOTE_LINES:
            break
        if FOOTNOTE.match(rows[at].text) and (is_small or EDITORIAL.search(rows[at].text)):
            first = at
    note: list[str] = []
    for row in rows[first:]:
        if found := FOOTNOTE.match(row.text):
            mark = found["mark"].translate(TO_SUPERSCRIPT)
            marked = (each for each in rows[:first] if mark in each.text)
            next(marked, rows[first - 1]).notes.append(note := [])
        note += [*(line for beside in row.notes for line in beside), row.text]
    return rows[:first]


def _paragraph_rows(paragraphs: list[Line]) -> list[Row]:
    above = 0.0
    for line in paragraphs:
        line.text, line.gap, above = line.text.strip(), max(line.baseline - above - 1, 0), line.baseline
    return [Row(line) for line in paragraphs]


def _whole(row: list[Line]) -> Line:
    text = " ".join(piece.text.strip() for piece in row)
    return Line(text, row[0].left, row[-1].right, row[0].baseline, row[0].size, cells=row)


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def _header_length(lines: list[Line], title: str) -> int:
    """How many lines at the top of a page spell the title. A short Act has too few pages to compare."""
    scores = [
        (fuzz.ratio(_letters("".join(line.text for line in lines[:count])), title), -count)
        for count in range(1, min(HEADER_ROWS, len(lines)) + 1)
    ]
    score, count = max(scores, default=(0, 0))
    if score < 85:
        heads = accumulate(f"{line.text} " for line in lines[:3])
        return next((count for count, head in enumerate(heads, 1) if PRINTERS_HEADER.fullmatch(head)), 0)
    has_number = len(lines) > -count and lines[-count].text.isdigit()
    return -count + has_number


def _split_at_headers(lines: list[Line], title: str) -> list[list[Line]]:
    """Split a text that has lost its pages at its running headers, and drop those."""
    pages: list[list[Line]] = [[]]
    at = 0
    while at < len(lines):
        letters = _letters(lines[at].text[:200])
        length = (
            _header_length(lines[at : at + HEADER_ROWS + 1], title) if title.startswith(letters[:8]) else 0
        )
        header = " ".join(line.text for line in lines[at : at + length])
        if length and PAGE_NUMBER.search(re.sub(NUMBER_AND_YEAR, "", header)) and "." not in header[-2:]:
            pages.append([])
            at += length
        else:
            pages[-1].append(lines[at])
            at += 1
    return pages


def _without_imprint(lines: list[Line]) -> list[Line]:
    """The Printer's notice ends a page, unless the page's end was lost."""
    words = " ".join(line.text for line in lines[-IMPRINT_LINES:]).lower()
    if (
        len(lines) <= IMPRINT_LINES
        and len(words) > len(IMPRINT_ENDING)
        and fuzz.partial_ratio(IMPRINT_ENDING, words) > 70
    ):
        return []  # A scan's back page, on which OCR has spoilt the small print.
    start = next((at for at, line in enumerate(lines) if IMPRINT.match(line.text)), len(lines))
    return (
        lines[:start]
        if len(lines) - start <= IMPRINT_LINES
        else [line for line in lines if not IMPRINT.match(line.text)]
    )


def _without_page_number(lines: list[Line]) -> list[Line]:
    return lines[:-1] if lines and GATHERING.fullmatch(lines[-1].text) else lines
