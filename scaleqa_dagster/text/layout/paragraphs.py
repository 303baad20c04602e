"""Paragraph detection and dehyphenation."""

import re
from collections import Counter
from statistics import median

from scaleqa_dagster.text.layout.footnotes import ANCHOR
from scaleqa_dagster.text.line_patterns import LIST_ITEM, TESTIMONY, is_judge, is_signature, is_title
from scaleqa_dagster.text.lines import SUPERSCRIPTS, Line
from scaleqa_dagster.text.segmentation.abbreviations import ends_sentence

PARAGRAPH = "\n\n"
CLOSED = re.compile(rf"[.?!…][\"'”’)\]]{{0,3}}[{SUPERSCRIPTS}]{{0,3}}$")
INTRODUCES = re.compile(r"(?:[:;—]|[:;,] ?[-–]|; ?(?:and|or|and/or),?)$")
DANGLING = re.compile(
    r"(?:\b(?:of|the|and|or|to|in|by|a|an|for|with|on|at|from|under|[Ss]ections?|Article)|[\w ][-–/&])$"
)
WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
LAST_WORD = re.compile(r"([A-Za-z]{1,30})-$")
FIRST_WORD = re.compile(r"[a-z]+")
HYPHENATED_PREFIXES = {"non", "self", "cross", "ex", "quasi", "well", "co"}


def is_unwrapped(lines: list[Line]) -> bool:
    """Tell whether each line is already a paragraph, as when a word processor saves text."""
    return (
        sum(len(line.text) for line in lines if len(line.text) > 200)
        > sum(len(line.text) for line in lines) / 2
    )


class LineJoiner:
    """Decides what goes between two lines, from the spacing and spelling of the whole judgment."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._unwrapped = is_unwrapped(lines)
        self._words = Counter(WORD.findall(" ".join(line.text for line in lines).lower()))
        self._paragraph_gap = _paragraph_gap(lines)
        long = sorted(line.right for line in lines if len(line.text) > 30)
        self._margin = long[len(long) * 3 // 4] if long else 0

    def joints(self) -> list[str]:
        """Return what precedes each line: a blank line, a space, or nothing."""
        return [
            (PARAGRAPH if self._breaks_before(index) else self.within_paragraph(self._lines[index - 1], line))
            if index
            else PARAGRAPH
            for index, line in enumerate(self._lines)
        ]

    def within_paragraph(self, above: Line, line: Line) -> str:
        """Return the joint of two lines of a paragraph, removing a hyphen that only broke a word."""
        if not above.text.endswith("-") or above.text.endswith((" -", ":-", "/-", ".-")):
            return " "
        head, tail = LAST_WORD.search(above.text[-31:]), FIRST_WORD.match(line.text)
        if head and tail and self._is_one_word(head[1].lower(), tail[0]):
            above.text = above.text[:-1]
        return ""

    def _is_one_word(self, head: str, tail: str) -> bool:
        whole, compound = self._words[head + tail], self._words[f"{head}-{tail}"]
        if whole or compound:
            return whole > compound
        # Each half was counted once where it stands.
        both_words = self._words[tail] > 1 and (self._words[head] > 1 or head in ("re", "pre", "sub"))
        return not (both_words or head in HYPHENATED_PREFIXES)

    def _breaks_before(self, index: int) -> bool:
        above, line = self._lines[index - 1 : index + 1]
        end, start = ANCHOR.sub("", above.text[-80:]), line.text
        if is_signature(start) or is_signature(end) or is_title(end) or TESTIMONY.match(start):
            return True
        if LIST_ITEM.fullmatch(end) and self._may_open_item(index - 1):
            return False
        spaced = line.gap >= self._paragraph_gap
        filled = self._line_fill(index)
        stopped = bool(CLOSED.search(end))
        if is_judge(end) and not start[0].islower() and (index == 1 or filled < 0.8):
            return True
        if LIST_ITEM.match(start):
            closed = stopped and ends_sentence(end, "The")
            return (
                closed
                or bool(INTRODUCES.search(end))
                or spaced
                or (filled < 0.8 and not DANGLING.search(end))
            )
        if start[0].islower():
            return filled < 0.8 and spaced and (stopped or bool(INTRODUCES.search(end)))
        if stopped:
            if ends_sentence(end, start):
                return spaced or filled < 0.9 or is_judge(start)
            return (spaced or filled < 0.6) and ends_sentence(end, "The")
        if INTRODUCES.search(end):
            return spaced or filled < 0.9 or start[0] in '“"'
        if (DANGLING.search(end) and not spaced) or self._is_stray_word(index - 1):
            return False
        return (spaced and filled < 0.97) or filled < (0.5 if end.endswith(",") else 0.7)

    def _is_stray_word(self, index: int) -> bool:
        """pdftotext gives a widely spaced line as a word a line. A heading follows a finished sentence."""
        if not index or " " in self._lines[index].text or self._lines[index].size or self._unwrapped:
            return False
        end = self._lines[index - 1].text[-80:]
        return end[-1].isalnum() and not (is_judge(end) or is_title(end) or is_signature(end))

    def _may_open_item(self, index: int) -> bool:
        """False for a line that only finishes the sentence above, such as "12." after "section"."""
        if not index:
            return True
        end = self._lines[index - 1].text[-80:]
        return (
            self._line_fill(index) < 0.8
            or not end[-1].isalpha()
            or self._lines[index].gap >= self._paragraph_gap
        )

    def _line_fill(self, index: int) -> float:
        """How much of its measure the line above would fill, with this line's first word added."""
        above, line = self._lines[index - 1 : index + 1]
        if self._unwrapped:
            unfinished = len(above.text) > 70 and (above.text[-1].isalpha() or above.text[-1] in ",-")
            return float(unfinished)
        # A quotation is set narrower, so the lines around it give the measure.
        nearby = max(other.right for other in self._lines[max(index - 3, 0) : index + 2])
        margin = max(min(nearby, self._margin), 0.75 * self._margin, above.right)
        letter = (above.right - above.left) / len(above.text)
        word = letter * (len(line.text.partition(" ")[0]) + 1)
        left = min(above.left, line.left)
        return (above.right + word - left) / max(margin - left, 1)


def _paragraph_gap(lines: list[Line]) -> float:
    """The least gap that parts paragraphs. A line that starts in lower case shows the gap inside one."""
    inside = [line.gap for line in lines if line.text[0].islower()]
    if any(line.size for line in lines):
        return 1.25 * median([gap for gap in inside if gap] or [line.gap for line in lines])
    # Some converters scatter blank lines through the paragraphs.
    return sorted(inside)[len(inside) * 9 // 10] + 1 if inside else 1
