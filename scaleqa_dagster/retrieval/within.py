"""Searching within one judgment."""

import re

from pydantic import BaseModel

from scaleqa_dagster.retrieval.exact.expressions import Phrase
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.places import hit_offsets, pages_of, passage_through
from scaleqa_dagster.retrieval.query.marks import Marks, find_marks, join_marks
from scaleqa_dagster.retrieval.query.reading import read_query
from scaleqa_dagster.retrieval.search import check_query

CONTEXT_CHARACTERS = 80


class Hit(BaseModel, frozen=True):
    """One place in a judgment that matches, with the words around it."""

    start: int
    end: int
    page: int | None
    last_page: int | None  # If it runs on to a later one.
    before: str
    text: str
    after: str
    cautions: list[str]


def find_within(index: Index, place: int, query: str) -> list[Hit]:
    """Find what an exact query seeks. Plain words are found as a phrase, or failing that each in any form."""
    check_query(query)
    reading, matcher, (first, end) = read_query(query), index.matcher(), index.bounds[place : place + 2]
    whole = passage_through(index, first, index.passages["end"][end - 1].as_py())
    text = " " * whole["start"] + whole["text"]
    if reading.is_exact and reading.condition:
        hits = matcher.sought_hits(reading.condition)
    else:
        hits = [matcher.hits(Phrase(each)) for each in reading.phrases or [reading.text]]
    marks: Marks = join_marks(text, hit_offsets(index, hits, first, end))
    if not (marks or reading.is_exact):
        marks = find_marks(text, reading.text, [], index.segmentations)
    return [_hit(index, place, text, start, stop) for start, stop in marks]


def _hit(index: Index, place: int, text: str, start: int, end: int) -> Hit:
    page, last_page = pages_of(index, place, start, end)
    before, after = text[max(start - CONTEXT_CHARACTERS, 0) : start], text[end : end + CONTEXT_CHARACTERS]
    return Hit(
        start=start,
        end=end,
        page=page,
        last_page=last_page,
        before=re.sub(r"^\S*\s+", "", before) if start > CONTEXT_CHARACTERS else before,
        text=text[start:end],
        after=re.sub(r"\s\S*$", "", after) if end + CONTEXT_CHARACTERS < len(text) else after,
        cautions=index.judgments[place].cautions(start, end),
    )
