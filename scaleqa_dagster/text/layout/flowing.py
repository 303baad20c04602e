"""Documents that know their own paragraphs and footnotes but have no fixed pages: Word files and HTML."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from scaleqa_dagster.text.builder import TextBuilder
from scaleqa_dagster.text.caption import body_start, order_caption_columns
from scaleqa_dagster.text.formats.plain_text import split_text_pages
from scaleqa_dagster.text.layout.cleaning import clean
from scaleqa_dagster.text.layout.paragraphs import CLOSED, INTRODUCES, PARAGRAPH
from scaleqa_dagster.text.line_patterns import LIST_ITEM, is_judge
from scaleqa_dagster.text.lines import REDACTED, Line, normalise
from scaleqa_dagster.text.models import JudgmentText

# Noncharacters carry a footnote's index through `normalise`, and then become an ANCHOR's two ends.
TO_ANCHOR = str.maketrans("\ufdd1\ufdd2", "\x01\x02")
NOTE_MARK = re.compile(r" ?(\ufdd1\d+\ufdd2)")
RESERVED = re.compile("[\ufdd1\ufdd2]")
ADJACENT_MARKS = re.compile(rf"{re.escape(REDACTED)}(?: ?{re.escape(REDACTED)})+")
ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


@dataclass
class FlowingDocument:
    """Paragraphs, which may hold tabs, line breaks and the marks that `add_note` gives."""

    paragraphs: list[str] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # Each one's mark and words.
    running_heads: list[str] = field(default_factory=list)
    redacted: bool = False  # The file holds words that were blacked out, hidden or deleted.
    warnings: list[str] = field(default_factory=list)

    def add_note(self, mark: str, words: str) -> str:
        """Keep a footnote, and return what stands for its mark in a paragraph."""
        if not (words := normalise(NOTE_MARK.sub("", words))):
            return ""
        self.notes.append((mark, words))
        return f"\ufdd1{len(self.notes) - 1}\ufdd2"


def without_reserved(text: str) -> str:
    """Return a file's own text without the characters that stand for footnote marks."""
    return RESERVED.sub("", text)


def table_row(cells: list[list[str]]) -> list[str]:
    """Return a row's paragraphs: one line for a row of short cells, and otherwise cell after cell."""
    cells = [kept for cell in cells if (kept := [each for each in cell if each.strip()])]
    if all(len(cell) == 1 and len(cell[0]) < 200 and "\n" not in cell[0] for cell in cells):
        return ["\t".join(cell[0] for cell in cells)]
    paragraphs: list[str] = []
    label = ""
    for cell in cells:
        # "Before", ":" and a paragraph's number stay with what they introduce.
        words = cell[0].strip()
        if len(cell) == 1 and cell is not cells[-1] and len(words) < (6 if re.search(r"\d", words) else 25):
            label += f"{words} "
        else:
            paragraphs += [label + cell[0], *cell[1:]]
            label = ""
    return paragraphs


def list_number(count: int, style: str) -> str:
    """Write a list item's number in the style of "1", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < count < 1000:
        return str(count)
    written = ""
    if style in "aA":
        written = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    else:
        for letters, value in ROMAN.items():
            times, count = divmod(count, value)
            written += letters * times
    return written.upper() if style.isupper() else written


def clean_flowing(document: FlowingDocument) -> JudgmentText:
    """Turn a document's paragraphs into a caption, a body and footnotes."""
    written = NOTE_MARK.sub(r"\1", "\n\n".join(document.paragraphs)).replace("\f", "\n")
    lines = split_text_pages(ADJACENT_MARKS.sub(REDACTED, written))[0]
    for line in lines:
        for piece in (line, *line.cells):
            piece.text = piece.text.translate(TO_ANCHOR)
    if not document.notes and sum(map(_runs_on, lines, lines[1:])) > 0.2 * len(lines):
        text = clean([lines], paged=False)  # Each printed line was made a paragraph, as by a converter.
    else:
        text = _built(lines, document.notes)
    return text.model_copy(
        update={
            "running_heads": text.running_heads + document.running_heads,
            "redacted_pages": [1] if document.redacted else [],
            "warnings": document.warnings,
        }
    )


def _built(lines: list[Line], notes: list[tuple[str, str]]) -> JudgmentText:
    start = body_start(lines)
    builder = TextBuilder()
    for line in order_caption_columns(lines[:start]):
        builder.add("\n", line.text, 0)
    builder.open_body()
    for above, line in pairwise([Line(".", 0, 0), *lines[start:]]):
        builder.add(" " if _runs_on(above, line) else PARAGRAPH, line.text, 0)
    for mark, words in notes:
        builder.add_footnote(mark, ADJACENT_MARKS.sub(REDACTED, words), None)
    return builder.finish(0)


def _runs_on(above: Line, line: Line) -> bool:
    """Whether a break fell in mid-sentence, or between an item's number and its words."""
    end = above.text[-80:]
    if LIST_ITEM.fullmatch(end):
        return True
    if len(end) < 40 or CLOSED.search(end) or INTRODUCES.search(end) or LIST_ITEM.match(line.text):
        return False
    return line.text[0].islower() or not (line.gap or is_judge(line.text))
