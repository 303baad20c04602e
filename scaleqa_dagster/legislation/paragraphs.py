"""Joins a statute's lines into paragraphs, and takes a consolidation's tags out of them."""

import re
from dataclasses import dataclass, replace

from scaleqa_dagster.legislation.margins import Row
from scaleqa_dagster.legislation.models import AmendmentTag
from scaleqa_dagster.legislation.numbering import Start
from scaleqa_dagster.legislation.patterns import LABEL, TAG
from scaleqa_dagster.text.layout.paragraphs import PARAGRAPH, LineJoiner
from scaleqa_dagster.text.lines import FROM_SUPERSCRIPT

TAG_PARTS = re.compile(r"(?:(?P<section>\d{1,3}[A-Z]?) ?[,.] ?)?(?P<number>\d{1,3}) ?of ?(?P<year>\d{4})")
ENDS_ITEM = re.compile(r"(?:[;.]|[,;] ?(?:and|or))$")
OPENS_ITEM = re.compile(rf"{LABEL.pattern}|[\[“\"]")
LONGEST_NOTICE_OF_REPEAL = 250


@dataclass
class Paragraph:
    """A paragraph of the text, or a marginal note that stands as one."""

    text: str
    quoted: bool = False
    is_note: bool = False


@dataclass
class Draft:
    """A section while it is being read."""

    heading: str
    paragraphs: list[Paragraph]
    tags: list[AmendmentTag]


class Paragraphs:
    """Joins lines into paragraphs."""

    def __init__(self, rows: list[Row], quoted: list[bool]) -> None:
        self._rows, self._quoted = rows, quoted
        self._lines = [replace(row.line) for row in rows]  # The joiner takes hyphens off.
        self._joiner = LineJoiner(self._lines)
        self._joints = self._joiner.joints()

    def draft(self, start: Start, end: int) -> Draft:
        """Return a section's heading, paragraphs and tags."""
        tags: list[AmendmentTag] = []
        first = self._lines[start.row]
        _without_tags(first.text[: start.text_start], tags)
        first.text = first.text[start.text_start :]
        heading = TAG.sub("", start.heading)
        # A note may start a little below its section's first line.
        for row in self._rows[start.row : min(start.row + 2, end)]:
            while row.notes and not heading:
                heading = _without_tags(self._note(row.notes.pop(0)), tags)
        return Draft(heading.strip(), self.between(start.row, end, tags), tags)

    def between(self, start: int, end: int, tags: list[AmendmentTag]) -> list[Paragraph]:
        """Return the paragraphs of some lines. A note goes before the paragraph beside which it stands."""
        groups: list[list[int]] = []
        for at in range(start, end):
            if not groups or self._starts_paragraph(at):
                groups.append([])
            groups[-1].append(at)
        paragraphs = []
        for group in groups:
            quoted = self._quoted[group[0]]
            notes = [self._note(note) for at in group for note in self._rows[at].notes]
            words = "".join(self._joints[at] + self._lines[at].text for at in group)
            before = [Paragraph(_without_tags(note, tags), quoted, is_note=True) for note in notes]
            text = [Paragraph(_without_tags(words, tags), quoted)]
            paragraphs += text + before if group[0] == start else before + text
        return [paragraph for paragraph in paragraphs if paragraph.text]

    def _starts_paragraph(self, at: int) -> bool:
        if self._joints[at] == PARAGRAPH or self._quoted[at] != self._quoted[at - 1]:
            return True
        above, line = self._lines[at - 1].text, self._lines[at].text
        cells = self._lines[at].cells
        if (
            len(cells) > 1
            and line[:1].isalnum()
            and cells[1].left - cells[0].right > 2.5 * self._lines[at].size
            and not line[0].islower()
        ):
            return True  # A table's row.
        return bool(ENDS_ITEM.search(above[-8:]) and OPENS_ITEM.match(line)) or (
            above.isupper() and not line.isupper() and not line[:1].islower()
        )

    def _note(self, lines: list[str]) -> str:
        parts = [replace(self._lines[0], text=line) for line in lines]
        joints = [*map(self._joiner.within_paragraph, parts, parts[1:]), ""]
        return "".join(part.text + joint for part, joint in zip(parts, joints, strict=True))


def _without_tags(text: str, tags: list[AmendmentTag]) -> str:
    """Add a consolidation's tags to `tags`, and take them out of the text, unless they tell of a repeal."""
    for found in TAG.finditer(text):
        written = found[0].translate(FROM_SUPERSCRIPT)
        for law in TAG_PARTS.finditer(written):
            number, year, section = int(law["number"]), int(law["year"]), law["section"]
            if not any((tag.number, tag.year, tag.section) == (number, year, section) for tag in tags):
                tags.append(AmendmentTag(written=written, number=number, year=year, section=section))
    is_repeal = len(text) < LONGEST_NOTICE_OF_REPEAL and re.search("Repealed|Omitted", text)
    return " ".join((text.translate(FROM_SUPERSCRIPT) if is_repeal else TAG.sub(" ", text)).split())
