"""Gives a case named in the text the citation that its footnote holds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from scaleqa_dagster.law.citations.extraction import Citation
from scaleqa_dagster.text.models import JudgmentText

_MARK_REACH = 4  # Punctuation may stand between a name and its footnote's mark.
_MARK_AFTER_NAME = re.compile(r"[.,;]? ?\(?(\d{1,3})\)?(?![\d/]|\.\d| ?[A-Z]\w{0,3}\.)")
_MARK_BEFORE_NOTE = re.compile(r"(?:\n|[^\w\s] ?)\(?(\d{1,3})\)? ?$")
_PAGE_LENGTH = 4000


def join_footnotes(text: JudgmentText, citations: list[Citation]) -> list[Citation]:
    """Merges each footnote's citation into the case name that carries the footnote's mark."""
    moved: set[int] = set()
    for name_at, note_at in (*_anchored(text, citations), *_left_in_the_text(text.text, citations)):
        named, noted = citations[name_at], citations[note_at]
        if not (noted.name or named.citation or note_at in moved):
            named.reports, named.case_numbers = noted.reports, noted.case_numbers
            named.year, named.decided = noted.year or named.year, noted.decided
            moved.add(note_at)
    return [citation for at, citation in enumerate(citations) if at not in moved]


def _anchored(text: JudgmentText, citations: list[Citation]) -> Iterator[tuple[int, int]]:
    for note in text.footnotes:
        first = bisect_left(citations, note.start, key=lambda citation: citation.start)
        if note.anchor is None or first == len(citations) or citations[first].start >= note.end:
            continue
        at = bisect_right(citations, note.anchor + 1, key=lambda citation: citation.end) - 1
        if at >= 0 and note.anchor - citations[at].end <= _MARK_REACH:
            yield at, first


def _left_in_the_text(text: str, citations: list[Citation]) -> Iterator[tuple[int, int]]:
    """Without a layout to set notes apart, "Silva v. Perera,2" is soon followed by "2 (1910) ..."."""
    marked: dict[str, list[int]] = {}
    for at, citation in enumerate(citations):
        if citation.name and not citation.citation:
            if mark := _MARK_AFTER_NAME.match(text, citation.end):
                marked.setdefault(mark[1], []).append(at)
        elif not citation.name and (
            mark := _MARK_BEFORE_NOTE.search(text, max(citation.start - 8, 0), citation.start)
        ):
            near = [
                name
                for name in marked.pop(mark[1], [])
                if citation.start - citations[name].end < _PAGE_LENGTH
            ]
            if len(near) == 1:
                yield near[0], at
