"""Joins a statute's lines into paragraphs, and takes a consolidation's tags out of them."""

import re
from dataclasses import dataclass, field, replace
from statistics import median

from scaleqa_dagster.legislation.models import AmendmentTag
from scaleqa_dagster.legislation.numbering import Start
from scaleqa_dagster.legislation.patterns import DIVISION, FOOTNOTE, LABEL, TAG
from scaleqa_dagster.legislation.rows import Row
from scaleqa_dagster.text.layout.paragraphs import PARAGRAPH, LineJoiner
from scaleqa_dagster.text.lines import FROM_SUPERSCRIPT

TAG_PARTS = re.compile(r"(?:(?P<section>\d{1,3}[A-Z]?) ?[,.] ?)?(?P<number>\d{1,3}) ?of ?(?P<year>\d{4})")
ENDS_ITEM = re.compile(r"(?:[;.:—–-]|[,;] ?(?:and|or))$")
OPENS_ITEM = re.compile(rf"{LABEL.pattern}|[\[“\"]")
LONGEST_NOTICE_OF_REPEAL = 250
USUAL_LEADING = 1.2  # In type sizes.


@dataclass
class Paragraph:
    """A paragraph of the text, or a marginal note that stands as one."""

    text: str
    quoted: bool = False
    is_note: bool = False
    tags: list[AmendmentTag] = field(default_factory=list)


@dataclass
class Draft:
    """A section while it is being read."""

    heading: Paragraph  # Its text is empty until a heading is found.
    paragraphs: list[Paragraph]


class Paragraphs:
    """Joins lines into paragraphs."""

    def __init__(self, rows: list[Row], quoted: list[bool]) -> None:
        self._rows, self._quoted = rows, quoted
        self._lines = [replace(row.line) for row in rows]  # The joiner takes hyphens off.
        for line in self._lines:
            line.text = line.text or " "  # It held only a number, which has moved.
        self._joiner = LineJoiner(self._lines)
        self._joints = self._joiner.joints()
        leading = median([line.gap for line in self._lines if line.text[0].islower()] or [USUAL_LEADING])
        self._paragraph_gap = 1.6 * max(leading, USUAL_LEADING)

    def draft(self, start: Start, end: int) -> Draft:
        """Return a section's heading and paragraphs."""
        first = self._lines[start.row]
        heading = _paragraph(start.heading, is_note=True)
        heading.tags = _paragraph(first.text[: start.text_start]).tags
        first.text = first.text[start.text_start :]
        # A note may start a little below its section's first line.
        for row in self._rows[start.row : min(start.row + 2, end)]:
            for note in [note for note in row.notes if re.search("[A-Za-z]{2}", "".join(note))]:
                if not heading.text and not FOOTNOTE.match(note[0]):
                    row.notes.remove(note)
                    found = _paragraph(self._note(note))
                    heading.text, heading.tags = found.text, heading.tags + found.tags
        paragraphs = self.between(start.row, end)
        heading.tags += [tag for each in paragraphs if not each.text for tag in each.tags]
        return Draft(heading, [each for each in paragraphs if each.text])

    def between(self, start: int, end: int) -> list[Paragraph]:
        """Return the paragraphs of some lines. A note goes before the paragraph beside which it stands."""
        groups: list[list[int]] = []
        for at in range(start, end):
            starts = not groups or self._starts_paragraph(at) or self._closes_list(at, groups[-1])
            if starts or (at == end - 1 and self._may_head_next_section(at)):
                groups.append([])
            groups[-1].append(at)
        paragraphs = []
        for group in groups:
            quoted = self._quoted[group[0]]
            notes = [
                _paragraph(self._note(note), quoted, is_note=True)
                for at in group
                for note in self._rows[at].notes
            ]
            text = _paragraph("".join(self._joints[at] + self._lines[at].text for at in group), quoted)
            paragraphs += [text, *notes] if group[0] == start else [*notes, text]
        return paragraphs

    def _starts_paragraph(self, at: int) -> bool:
        above, line = self._lines[at - 1].text, self._lines[at]
        if self._joints[at] == PARAGRAPH or self._quoted[at] != self._quoted[at - 1]:
            return True
        if not line.text or line.text[0].islower():
            return False
        if line.text.isupper() and DIVISION.fullmatch(line.text):
            return True
        cells = line.cells
        is_table_row = (
            len(cells) > 1 and line.text[0].isalnum() and cells[1].left - cells[0].right > 2.5 * line.size
        )
        is_item = ENDS_ITEM.search(above[-8:]) and OPENS_ITEM.match(line.text)
        # A heading in capitals stands apart even at the top of a page, where no space shows it.
        borders_title = (above.isupper() or above.endswith(".")) and above.isupper() != line.text.isupper()
        return bool(
            is_table_row or is_item or borders_title or (line.size and line.gap > self._paragraph_gap)
        )

    def _may_head_next_section(self, at: int) -> bool:
        """Whether a section's last line stands apart. A converter's Word or HTML has no space to show it."""
        above, line = self._lines[at - 1], self._lines[at]
        return not line.size and above.text.endswith(".") and line.text[:1].isupper()

    def _closes_list(self, at: int, paragraph: list[int]) -> bool:
        """Whether a line returns from a list's item to the sentence that the list interrupted."""
        first, above, line = self._lines[paragraph[0]], self._lines[at - 1], self._lines[at]
        if not (line.size and above.text.endswith((",", ";")) and first.text.startswith("(")):
            return False
        hangs = len(paragraph) > 1 and above.page == line.page and above.left >= first.left - 1
        return line.gap > self._paragraph_gap or (hangs and line.left < first.left - line.size)

    def _note(self, lines: list[str]) -> str:
        parts = [replace(self._lines[0], text=line) for line in lines]
        joints = [*map(self._joiner.within_paragraph, parts, parts[1:]), ""]
        return "".join(part.text + joint for part, joint in zip(parts, joints, strict=True))


def _paragraph(text: str, quoted: bool = False, is_note: bool = False) -> Paragraph:
    """Take a consolidation's tags out of the text, unless they tell of a repeal."""
    tags = [
        AmendmentTag(
            written=written, number=int(law["number"]), year=int(law["year"]), section=law["section"]
        )
        for written in TAG.findall(text.translate(FROM_SUPERSCRIPT))
        for law in TAG_PARTS.finditer(written)
    ]
    is_repeal = len(text) < LONGEST_NOTICE_OF_REPEAL and re.search("Repealed|Omitted", text)
    words = text.translate(FROM_SUPERSCRIPT) if is_repeal else TAG.sub(" ", text)
    return Paragraph(" ".join(words.split()), quoted, is_note, tags)
