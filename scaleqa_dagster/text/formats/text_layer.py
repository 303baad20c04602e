"""The lines of a PDF page's own text, with raised footnote marks turned into superscript digits."""

import itertools
import math
import re
from collections.abc import Iterator
from ctypes import c_double
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from scaleqa_dagster.text.lines import TO_SUPERSCRIPT, Line, Page, merge_into_lines

# PDFium joins a hyphenated line to the next, and leaves one of these where the hyphen was.
HYPHEN = "\x02\ufffe"
RUN = re.compile(rf"[^\r\n{HYPHEN}]+[{HYPHEN}]?")
WORD_GAP = re.compile(r"(?<=\S)\s+(?=\S)")
DIGITS = re.compile(r"[0-9]+")


class Glyph(NamedTuple):
    """One character's origin and type size, in points along the direction of writing."""

    x: float
    baseline: float
    size: float


class TextLayer:
    """The characters that a PDF page holds as text, and where they stand."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._layer = page.get_textpage()
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), c_double(), c_double()
        count = self._layer.count_chars()
        self.text: str = self._layer.get_text_range(errors="replace")
        if len(self.text) != count:
            # Positions are looked up by index, which the quick call shifts around odd characters.
            codes = (pdfium.FPDFText_GetUnicode(self._layer, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def lines(self, find_columns: bool) -> Page:
        """Return the page's lines from the top, split into cells at wide gaps if `find_columns`.

        That measures every word, so it is asked for only where the caption is.
        """
        pieces = []
        for run in RUN.finditer(self.text):
            edges = [run.start(), *(self._column_starts(*run.span()) if find_columns else ()), run.end()]
            for start, end in itertools.pairwise(edges):
                if self.text[start:end].strip():
                    pieces.append(self._piece(start, end))
        return merge_into_lines(pieces)

    def _column_starts(self, start: int, end: int) -> Iterator[int]:
        for space in WORD_GAP.finditer(self.text, start, end):
            before, after = self._glyph(space.start() - 1), self._glyph(space.end())
            if after.x - before.x > 2.5 * after.size:
                yield space.end()

    def _piece(self, start: int, end: int) -> Line:
        text = self.text[start:end]
        first, last = end - len(text.lstrip()), start + len(text.rstrip()) - 1
        middle = (first + last) // 2
        while self.text[middle].isspace():
            middle += 1
        glyphs = [self._glyph(index) for index in (first, middle, last)]
        main = max(glyphs, key=lambda glyph: glyph.size)
        text = DIGITS.sub(lambda digits: self._raised(digits, start, main), text)
        if text[-1] in HYPHEN:
            text = text[:-1] + "-"
        left, _, right, _ = self._layer.get_charbox(last, loose=True)
        return Line(text, glyphs[0].x, glyphs[-1].x + right - left, main.baseline, main.size)

    def _raised(self, digits: re.Match[str], offset: int, main: Glyph) -> str:
        """Looks from the end, since a mark may follow a year with nothing between."""
        level = len(digits[0])
        while level:
            glyph = self._glyph(offset + digits.start() + level - 1)
            if glyph.size > 0.85 * main.size or glyph.baseline > main.baseline - 0.15 * main.size:
                break
            level -= 1
        return digits[0][:level] + digits[0][level:].translate(TO_SUPERSCRIPT)

    def _glyph(self, index: int) -> Glyph:
        layer, matrix = self._layer.raw, self._matrix
        pdfium.FPDFText_GetMatrix(layer, index, matrix)
        pdfium.FPDFText_GetCharOrigin(layer, index, self._x, self._y)
        # Measured along the direction of writing, so that a page set sideways reads the same.
        scale = math.hypot(matrix.a, matrix.b) or 1
        cos, sin, x, y = matrix.a / scale, matrix.b / scale, self._x.value, self._y.value
        size = abs(pdfium.FPDFText_GetFontSize(layer, index)) * scale
        return Glyph(x * cos + y * sin, x * sin - y * cos, size)
