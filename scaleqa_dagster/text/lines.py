"""A printed line and where it stands. PDFs, OCR and text files all reduce to pages of these."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median

REDACTED = "[REDACTED]"  # Stands where words were blacked out.
A4_HEIGHT = 842  # Points.
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TO_SUPERSCRIPT = str.maketrans("0123456789", SUPERSCRIPTS)
FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789")

# Calibri's "ti" and "tti" ligatures have no code point, and come out as these African letters.
LIGATURES = {
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
    "ﬅ": "st",
    "ﬆ": "st",
    "Ɵ": "ti",
    "ƫ": "tti",
}
REPLACEMENTS = str.maketrans({**LIGATURES, "ᵗ": "t", "ʰ": "h", "‐": "-", "‑": "-", "\uf0b7": "•"})
# The zero-width joiner is not here: Sinhala spells with it.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
SPLIT_ORDINAL = re.compile(r" (?<=\d )(?=(?:st|nd|rd|th)\b)")


@dataclass(slots=True)
class Line:
    """A printed line, or a piece of one.

    Positions are in points from the top left, or in characters for a text file.
    """

    text: str
    left: float
    right: float
    baseline: float = 0
    size: float = 0  # The type's size; 0 where it is not known.
    gap: float = 0  # The space above: from the last baseline in type sizes, or in blank lines.
    page: int = 0  # Counted from 0.
    cells: list["Line"] = field(default_factory=list)  # Its pieces, when they stand apart.


Page = list[Line]


@dataclass
class PageReading:
    """One page's lines, and how they were come by."""

    lines: Page
    by_ocr: bool = False
    redacted: bool = False  # The file holds something of this page that it does not show.
    illegible: bool = False  # It is a picture with ink, of which OCR could make nothing.
    annotated: bool = False  # Words were typed onto it as an annotation, and those are not read.
    stamp: str = ""  # What was typed in the margin of a scan.


def normalise(text: str) -> str:
    """Return the text in NFC, with single spaces, no invisible codes, and plain letters for ligatures."""
    if not text.isascii():
        text = re.sub("\u00ad$", "-", text.rstrip()).translate(REPLACEMENTS)
    text = " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())
    return SPLIT_ORDINAL.sub("", text)


def group_rows(pieces: list[Line]) -> list[list[Line]]:
    """Group pieces by their baseline, from the top of the page, and order each row from the left."""
    rows: list[list[Line]] = []
    tallest = None
    for piece in sorted(pieces, key=attrgetter("baseline")):
        if tallest and piece.baseline - tallest.baseline < 0.55 * max(piece.size, tallest.size):
            rows[-1].append(piece)
            tallest = piece if piece.size > tallest.size else tallest
        else:
            rows.append([piece])
            tallest = piece
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def merge_into_lines(pieces: list[Line]) -> Page:
    """Merge the pieces on each baseline into one line, and order the lines from the top of the page."""
    lines = [line for row in group_rows(pieces) if (line := _merge_row(row)).text]
    measure_gaps(lines)
    return lines


def measure_gaps(lines: Page) -> None:
    """Set each line's gap from the one before it. A line that starts a column has none."""
    for above, line in itertools.pairwise(lines):
        line.gap = max(line.baseline - above.baseline, 0) / max(line.size, above.size, 1)


def median_font_size(lines: list[Line]) -> float:
    """Return the median size of the lines' type, or 0 if there are none."""
    return median(line.size for line in lines) if lines else 0


def _merge_row(row: list[Line]) -> Line:
    main = row[0] if len(row) == 1 else max(row, key=lambda piece: (piece.size, len(piece.text)))
    cells: list[Line] = []
    for piece in row:
        text = piece.text
        if piece.size < 0.8 * main.size and piece.baseline < main.baseline and text.strip().isdigit():
            text = text.translate(TO_SUPERSCRIPT)
        space = piece.left - cells[-1].right if cells else 0
        if not cells or space > 1.5 * main.size:
            cells.append(Line(text, piece.left, piece.right))
        else:
            is_label = cells[-1].text.endswith(REDACTED) and text[0].isalnum()
            cells[-1].text += (" " if space > 0.15 * main.size or is_label else "") + text
            cells[-1].right = max(cells[-1].right, piece.right)
    for cell in cells:
        cell.text = normalise(cell.text)
    text = " ".join(cell.text for cell in cells if cell.text)
    return Line(text, cells[0].left, cells[-1].right, main.baseline, main.size, cells=cells)
