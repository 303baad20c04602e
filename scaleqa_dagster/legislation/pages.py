"""From a statute's pieces to its lines in reading order, without headers, page numbers or the imprint."""

import re
from collections import defaultdict

from rapidfuzz import fuzz

from scaleqa_dagster.legislation.margins import Row, read_page
from scaleqa_dagster.legislation.models import StatuteText
from scaleqa_dagster.text.layout.headers import BARE_NUMBER, strip_headers_and_footers
from scaleqa_dagster.text.lines import SUPERSCRIPTS, TO_SUPERSCRIPT, Line, group_rows, median_font_size

HEADER_ROWS = 5
IMPRINT = re.compile(
    r"(?i)Annual subscription of|English Acts of the Parliament can be purchased|This Act can be downloaded"
)
# A page's number, or the Printer's mark for a gathering, such as "2—PL 002345—4,250 (2006/03)".
GATHERING = re.compile(
    r"\W{0,2}\d{0,2}\W{0,3}(?:PL|P\.L\.|H|A|PP) ?\d{4,6}(?:\W.{0,30})?|\d{1,4}(?: ?[A-Z]| ?[—–-]{1,2})?",
    re.ASCII,
)
_CHANGED = r"[ .–-]{1,3}(?:Substituted|Inserted|Repealed|Omitted|Added)\b"
FOOTNOTE = re.compile(
    rf"(?P<mark>[*†‡+]+|[{SUPERSCRIPTS}]+|\d{{1,3}}(?={_CHANGED}))(?! ?\[? ?\d{{1,3}}[A-Z]?\.| ?[\[(])"
)
EDITORIAL = re.compile(r"(?i)repealed|omitted|substituted|inserted|\bsee\b|\bvide\b")
MOST_FOOTNOTE_LINES = 4  # In type as large as the text's.
SPLIT_LIGATURE = re.compile(r"(?:(?<=fi)|(?<=fl)) (?=[a-z])")


def split_pages(text: StatuteText) -> list[list[Line]]:
    """Return each page's pieces."""
    pages: defaultdict[int, list[Line]] = defaultdict(list)
    for piece in text.pieces:
        if piece.text.strip():
            words = SPLIT_LIGATURE.sub("", piece.text)
            pages[piece.page].append(Line(words, piece.left, piece.right, piece.baseline, piece.size))
    # Some files hold their pages twice over.
    first = {tuple(piece.text for piece in pages[page]): page for page in sorted(pages, reverse=True)}
    kept = set(first.values())
    return [pages[page] if page in kept else [] for page in range(max(pages, default=-1) + 1)]


def read_rows(pages: list[list[Line]], running_title: str) -> list[Row]:
    """Return the lines of a statute's text, each with its page and its marginal notes."""
    if not any(piece.size for page in pages for piece in page):
        return _paragraph_rows(pages[0])
    rows = []
    for number, pieces in enumerate(_without_furniture(pages, running_title)):
        for row in _with_footnotes_as_notes(read_page(pieces)):
            row.line.page = number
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


def _without_furniture(pages: list[list[Line]], running_title: str) -> list[list[Line]]:
    printed = [[_whole(row) for row in group_rows(page)] for page in pages]
    title = _letters(running_title)
    printed = [
        _without_imprint(lines[_header_length(lines, title) * bool(at) :]) for at, lines in enumerate(printed)
    ]
    kept, _ = strip_headers_and_footers(printed)
    return [_pieces_of(lines, page) for lines, page in zip(kept, pages, strict=True)]


def _pieces_of(lines: list[Line], page: list[Line]) -> list[Line]:
    """The pieces that the lines hold, in the order in which the file draws them."""
    kept = {id(piece) for line in lines for piece in line.cells}
    return [piece for piece in page if id(piece) in kept]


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
        return 0
    has_number = len(lines) > -count and BARE_NUMBER.fullmatch(lines[-count].text.replace("(", "x"))
    return -count + bool(has_number)


def _without_imprint(lines: list[Line]) -> list[Line]:
    end = next((at for at, line in enumerate(lines) if IMPRINT.match(line.text)), len(lines))
    lines = lines[:end]
    return lines[:-1] if lines and GATHERING.fullmatch(lines[-1].text) else lines
