"""From the positions of hits to places in a judgment's text: offsets, passages and pages."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from scaleqa_dagster.retrieval.exact.concordance import PARAGRAPH_BREAK, word_spans
from scaleqa_dagster.retrieval.exact.matching import Hits
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.query.marks import Marks


def hit_offsets(index: Index, hits: Sequence[Hits], first: int, end: int) -> Marks:
    """Give the offsets in the clean text of the hits that start in a range of one judgment's passages."""
    bounds = index.concordance.passages

    @cache
    def read(passage: int) -> tuple[str, int, Marks]:
        text, start = (index.passages[name][passage].as_py() for name in ("text", "start"))
        return text, start, word_spans(text, index.segmentations)

    def span_at(position: np.int32) -> tuple[int, int, str]:
        passage = int(np.searchsorted(bounds, position, "right")) - 1
        text, start, spans = read(passage)
        a, b = spans[position - bounds[passage]]
        return start + a, start + b, text[a - 1 : a] + text[b : b + 1]

    offsets = set()
    for own in hits:
        for start, stop in zip(*own.between(bounds[first], bounds[end]), strict=True):
            _, last, around = span_at(stop - 1)
            # The closing bracket of 12(1) belongs to it.
            offsets.add((span_at(start)[0], last + (around == "()" and stop - start > 1)))
    return sorted((int(start), int(stop)) for start, stop in offsets)


def passage_through(index: Index, number: int, end: int) -> dict[str, Any]:
    """Give a passage's text and span, with as many of the next joined on as it takes to reach an offset."""
    row = {name: index.passage_field(number, name) for name in ("text", "start", "end", "part")}
    while row["end"] < end:
        following = index.passage(number := number + 1)
        # Passages leave out the white space between them, which is one of these.
        gap = following["start"] - row["end"]
        space = PARAGRAPH_BREAK if gap > 1 else "\n" if row["part"] == "caption" else " "
        row |= {"text": row["text"] + space.ljust(gap)[:gap] + following["text"], "end": following["end"]}
    return row


def pages_of(index: Index, judgment: int, start: int, end: int) -> tuple[int | None, int | None]:
    """Give the page on which a span starts, and the one on which it ends if that is a later one."""
    turns = index.judgments[judgment].pages
    if not turns:  # The text has no pages, or the index knows only those of its passages and sentences.
        if index.passage_field(index.passage_at(judgment, start), "page") is None:
            return None, None
        rows = [index.passage(index.passage_at(judgment, offset)) for offset in (start, end - 1)]
        turns = sorted({(each["start"], each["page"]) for row in rows for each in [row, *row["sentences"]]})
    first, last = (
        turns[max(bisect_right(turns, offset, key=lambda turn: turn[0]) - 1, 0)][1]
        for offset in (start, end - 1)
    )
    return first, last if first and last and last > first else None
