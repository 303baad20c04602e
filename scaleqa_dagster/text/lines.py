"""A printed line and where it stands. PDFs, OCR and text files all reduce to pages of these."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field
from statistics import median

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
SPLIT_ORDINAL = re.compile(r"(?<=\d) (?=(?:st|nd|rd|th)\b)")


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


def normalise(text: str) -> str:
    """Return the text in NFC, with single spaces, no invisible codes, and plain letters for ligatures."""
    if not text.isascii():
        text = re.sub("\u00ad$", "-", text.rstrip()).translate(REPLACEMENTS)
    text = " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())
    return SPLIT_ORDINAL.sub("", text)


def merge_into_lines(pieces: list[Line]) -> Page:
    """Merge the pieces on each baseline into one line, and order the lines from the top of the page."""
    rows: list[list[Line]] = []
    tallest = None
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if tallest and piece.baseline - tallest.baseline < 0.55 * max(piece.size, tallest.size):
            rows[-1].append(piece)
            tallest = max(tallest, piece, key=lambda piece: piece.size)
        else:
            rows.append([piece])
            tallest = piece
    lines = [line for row in rows if (line := _merge_row(row)).text]
    for above, line in itertools.pairwise(lines):
        line.gap = (line.baseline - above.baseline) / max(line.size, above.size, 1)
    return lines


def median_font_size(lines: list[Line]) -> float:
    """Return the median size of the lines' type, or 0 if there are none."""
    return median(line.size for line in lines) if lines else 0


def _merge_row(row: list[Line]) -> Line:
    row.sort(key=lambda piece: piece.left)
    main = max(row, key=lambda piece: (piece.size, len(piece.text)))
    cells: list[Line] = []
    for piece in row:
        text = piece.text
        if piece.size < 0.8 * main.size and piece.baseline < main.baseline and text.strip().isdigit():
            text = text.translate(TO_SUPERSCRIPT)
        space = piece.left - cells[-1].right if cells else 0
        if not cells or space > 1.5 * main.size:
            cells.append(Line(text, piece.left, piece.right))
        else:
            cells[-1].text += (" " if space > 0.15 * main.size else "") + text
            cells[-1].right = max(cells[-1].right, piece.right)
    for cell in cells:
        cell.text = normalise(cell.text)
    text = " ".join(cell.text for cell in cells if cell.text)
    return Line(text, cells[0].left, cells[-1].right, main.baseline, main.size, cells=cells)
