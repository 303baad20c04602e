"""Where an offset lies in a draft, in the terms that its writer would use."""

import re
from bisect import bisect_right

from scaleqa_dagster.drafts.citations import position_in_body
from scaleqa_dagster.drafts.models import Place
from scaleqa_dagster.text.models import JudgmentText

_NUMBER = re.compile(
    r"^(?:\[(\d{1,3})\]|(\d{1,3})[.)]|(\d{1,3}(?:\.\d{1,2}){1,2})\.?) ?(?=[A-Z“\"‘])", re.MULTILINE
)
_LEAST_NUMBERED = (
    0.5  # Of the text. A draft that only numbers its grounds of appeal has no paragraph numbers.
)
_LONGEST_PARAGRAPH = 4000


class Places:
    """Gives the page, the numbered paragraph and the footnote of a draft's offsets."""

    def __init__(self, text: JudgmentText) -> None:
        self._text = text
        self._starts: list[int] = []
        self._numbers: list[str] = []
        for match in _NUMBER.finditer(text.text, 0, text.body.end):
            number = match[match.lastindex or 1]
            if self._is_next(number):
                self._starts.append(match.start())
                self._numbers.append(number)
        ends = [*self._starts[1:], text.body.end]
        numbered = sum(
            min(end - start, _LONGEST_PARAGRAPH) for start, end in zip(self._starts, ends, strict=False)
        )
        if numbered < _LEAST_NUMBERED * (text.body.end - text.body.start):
            self._starts = []

    def at(self, offset: int) -> Place:
        """Describe one offset."""
        text = self._text
        at = bisect_right(self._starts, position := position_in_body(text, offset))
        is_numbered = (
            at and position <= text.body.end and position - self._starts[at - 1] < _LONGEST_PARAGRAPH
        )
        note = text.footnotes[
            max(bisect_right(text.footnotes, offset, key=lambda each: each.start) - 1, 0) :
        ][:1]
        return Place(
            page=text.page_at(offset),
            paragraph=self._numbers[at - 1] if is_numbered else None,
            footnote=note[0].mark if note and offset >= note[0].start else None,
        )

    def _is_next(self, number: str) -> bool:
        """A list inside a paragraph starts again from 1, and so falls out of the draft's own order."""
        last = int(self._numbers[-1].partition(".")[0]) if self._numbers else 0
        return ("." not in number) <= int(number.partition(".")[0]) - last <= 3
