"""The lines of a PDF page's own text, with raised footnote marks turned into superscript digits."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from ctypes import byref, c_double
from dataclasses import dataclass
from operator import attrgetter, eq

import pypdfium2
import pypdfium2.raw as pdfium

from scaleqa_dagster.text.layout.columns import read_columns
from scaleqa_dagster.text.lines import REDACTED, TO_SUPERSCRIPT, Line, Page, group_rows, merge_into_lines

# PDFium joins a hyphenated line to the next, and leaves one of these where the hyphen was.
HYPHEN = "\x02\ufffe"
RUN = re.compile(rf"[^\r\n{HYPHEN}]+[{HYPHEN}]?")
WORD_GAP = re.compile(r"(?<=\S)\s+(?=\S)")
COVERED = "\ufdd0"  # A noncharacter, which takes the place of each covered one so that indices hold.
COVERED_WORDS = re.compile(rf"{COVERED}(?: *{COVERED})*")
REPEATED = "\ufdd3"
REPEATED_WORDS = re.compile(rf"{REPEATED}(?:\s*{REPEATED})*")
OVERPRINT = 0.15  # In type sizes: how far from a letter its second impression may fall.
NARROWEST_TYPE = 0.3  # In type sizes a character. A line that seems narrower was drawn twice.
# In type sizes, from one letter's origin to the next. A marginal note may stand very close to its text.
CELL_GAP, COLUMN_GAP, NOTE_GAP = 2.5, 1.1, 0.8
DIGITS = re.compile(r"[0-9]+")


@dataclass(slots=True)
class Glyph:
    """One character's origin and type size, in points along the direction of writing."""

    x: float
    baseline: float
    size: float


class TextLayer:
    """The characters that a PDF page holds as text, and where they stand."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.handle = page.get_textpage()
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), c_double(), c_double()
        # Made once, because these calls are most of the time that a page takes.
        self._raw = self.handle.raw
        self._to_matrix, self._to_x, self._to_y = byref(self._matrix), byref(self._x), byref(self._y)
        count = self.handle.count_chars()
        self.text: str = self.handle.get_text_range(errors="replace")
        if len(self.text) != count:
            # Positions are looked up by index, which the quick call shifts around odd characters.
            codes = (pdfium.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def cover(self, marked: Collection[int], blanked: Collection[int]) -> None:
        """Take characters out of the text. Each stretch of the `marked` ones reads as one REDACTED mark."""
        if marked or blanked:
            characters = enumerate(self.text)
            self.text = "".join(
                COVERED if i in marked else " " if i in blanked else each for i, each in characters
            )

    def height_above_baseline(self, index: int, x: float, y: float) -> float:
        """Tell how far a point lies above a character's baseline, in type sizes."""
        glyph = self._glyph(index)
        a, b = self._matrix.a, self._matrix.b
        return (glyph.baseline - (x * b - y * a) / (math.hypot(a, b) or 1)) / (glyph.size or 1)

    def lines(self, find_cells: bool) -> Page:
        """Return the page's lines in reading order, split into cells at wide gaps if `find_cells`.

        That measures every word, so it is asked for only where the caption is.
        """
        pieces = self._single_impression(CELL_GAP if find_cells else None)
        columns = read_columns(self._pieces(COLUMN_GAP) if self._lines_may_span_columns(pieces) else pieces)
        return columns or merge_into_lines(pieces)

    def fragments(self) -> list[Line]:
        """Return the text in the order of its drawing, cut wherever a marginal note might start."""
        return self._single_impression(NOTE_GAP)

    def _single_impression(self, gap: float | None) -> list[Line]:
        pieces = self._pieces(gap)
        if (_may_be_overprinted(pieces) or self._has_word_on_itself()) and self._drop_second_impressions():
            return self._pieces(gap)
        return pieces

    def _pieces(self, gap: float | None) -> list[Line]:
        """The runs of text, cut where two letters' origins are more than `gap` type sizes apart."""
        pieces = []
        is_redacted = COVERED in self.text
        for run in RUN.finditer(self.text):
            edges = [run.start(), *(self._starts_after(gap, *run.span()) if gap else ()), run.end()]
            if is_redacted:
                marks = COVERED_WORDS.finditer(self.text, *run.span())
                spans = [mark.span() for mark in marks]
                edges = [edge for edge in edges if not any(start < edge < end for start, end in spans)]
                edges = sorted({*edges, *itertools.chain(*spans), *self._steps_back(*run.span())})
            for start, end in itertools.pairwise(edges):
                if self.text[start:end].strip():
                    pieces.append(self._piece(start, end))
        return pieces

    def _starts_after(self, gap: float, start: int, end: int) -> Iterator[int]:
        spaces = [space.span() for space in WORD_GAP.finditer(self.text, start, end)]
        # Most gaps are ruled out by their length alone, which is the cheaper to measure.
        least = 0.5 * gap * self._glyph(spaces[0][1]).size if spaces else 0
        for first, following in spaces:
            if math.dist(self._origin(first - 1), self._origin(following)) > least:
                before, after = self._glyph(first - 1), self._glyph(following)
                # PDFium runs close lines together, and with them a note and its text.
                drops = gap == NOTE_GAP and abs(after.baseline - before.baseline) > 0.6 * after.size
                if drops or after.x - before.x > gap * after.size:
                    yield following

    def _steps_back(self, start: int, end: int) -> Iterator[int]:
        """Where a run returns to the left, as it does for a label that is written on a box afterwards."""
        letters = [
            (index, self._glyph(index)) for index in range(start, end) if not self.text[index].isspace()
        ]
        for (_, before), (index, glyph) in itertools.pairwise(letters):
            if glyph.x < before.x - glyph.size:
                yield index

    def _has_word_on_itself(self) -> bool:
        """PDFium may sort a line's second impression in word by word, and then drop only part of it."""
        words = self.text.split()
        twice = {f"{word} {word}" for word in itertools.compress(words, map(eq, words, words[1:]))}
        twice |= {
            word
            for word in set(words)
            if (half := len(word) // 2) > 1 and word[0] == word[half] and word[:half] * 2 == word
        }
        for doubled in twice:
            first = self.text.find(doubled)
            second = first + (len(doubled) + 1) // 2
            if first >= 0 and math.dist(self._origin(first), self._origin(second)) < 2:
                return True
        return False

    def _lines_may_span_columns(self, pieces: list[Line]) -> bool:
        """Probes the middle of the long runs for a gutter, since a file may draw two columns row by row."""
        long = [piece for piece in pieces if len(piece.text) > 45]
        if len(long) < 2:
            return False
        middle = (min(piece.left for piece in long) + max(piece.right for piece in long)) / 2
        long = [
            piece for piece in long if piece.left + 8 * piece.size < middle < piece.right - 8 * piece.size
        ]

        def is_open(piece: Line) -> bool:
            y, reach = piece.size / 4 - piece.baseline, piece.size / 2
            index = pdfium.FPDFText_GetCharIndexAtPos(self._raw, middle, y, reach, 1)
            return index < 0 or self.text[max(index - 1, 0) : index + 2].isspace()

        # A few are tried first, because each probe goes through the whole page.
        return any(map(is_open, long[:: 1 + len(long) // 4])) and sum(map(is_open, long)) > 1

    def _drop_second_impressions(self) -> bool:
        """Takes out each character that is printed on top of its like. Tells whether there were any."""
        printed: defaultdict[tuple[str, int], list[tuple[int, Glyph]]] = defaultdict(list)
        characters = list(self.text)
        for index, character in enumerate(self.text):
            if character.isspace():
                continue
            glyph = self._glyph(index)
            reach, column = OVERPRINT * glyph.size, int(glyph.x // 8)
            nearby = (each for step in (-1, 0, 1) for each in printed[character, column + step][-100:])
            # The letters of a ligature, such as "ff", share one origin.
            if any(
                index - earlier > 1
                and abs(glyph.x - like.x) < reach
                and abs(glyph.baseline - like.baseline) < reach
                for earlier, like in nearby
            ):
                characters[index] = REPEATED
            else:
                printed[character, column].append((index, glyph))
        # Where two different texts cross, a letter or two may meet its like by chance.
        before = self.text
        for stretch in REPEATED_WORDS.finditer("".join(characters)):
            start, end = stretch.span()
            is_word = not (before[start - 1 : start].strip() or before[end : end + 1].strip())
            characters[start:end] = "\n" * (end - start) if is_word or end - start > 3 else before[start:end]
        self.text = "".join(characters)
        return self.text != before

    def _piece(self, start: int, end: int) -> Line:
        text = self.text[start:end]
        first, last = end - len(text.lstrip()), start + len(text.rstrip()) - 1
        middle = (first + last) // 2
        while self.text[middle].isspace():
            middle += 1
        glyphs = [self._glyph(index) for index in (first, middle, last)]
        main = max(glyphs, key=attrgetter("size"))
        if self.text[first] == COVERED:
            text = COVERED_WORDS.sub(REDACTED, text)
        text = DIGITS.sub(lambda digits: self._raised(digits, start, main), text)
        if text[-1] in HYPHEN:
            text = text[:-1] + "-"
        left, _, right, _ = self.handle.get_charbox(last, loose=True)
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

    def _origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._raw, index, self._to_x, self._to_y)
        return self._x.value, self._y.value

    def _glyph(self, index: int) -> Glyph:
        pdfium.FPDFText_GetMatrix(self._raw, index, self._to_matrix)
        pdfium.FPDFText_GetCharOrigin(self._raw, index, self._to_x, self._to_y)
        a, b, x, y = self._matrix.a, self._matrix.b, self._x.value, self._y.value
        # Measured along the direction of writing, so that a page set sideways reads the same.
        scale = math.hypot(a, b) or 1
        cos, sin = a / scale, b / scale
        size = abs(pdfium.FPDFText_GetFontSize(self._raw, index)) * scale
        return Glyph(x * cos + y * sin, x * sin - y * cos, size)


def _may_be_overprinted(pieces: list[Line]) -> bool:
    """PDFium drops a copy that follows at once. A later one overlaps its original, or crowds its line."""
    return any(
        len(text := piece.text.strip()) > 10
        and piece.right - piece.left < NARROWEST_TYPE * piece.size * len(text)
        for piece in pieces
    ) or any(
        piece.left < before.right - piece.size / 2
        for row in group_rows(pieces)
        for before, piece in itertools.pairwise(row)
    )
