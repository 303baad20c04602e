"""A judgment's page: its text cut into what is chosen, marked and voiced, and a search within it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse, RedirectResponse

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.voices.stretches import Stretch
from scaleqa_dagster.research.judgment import Judgment
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.statutes import place_of_statute
from scaleqa_dagster.retrieval.query.marks import Marks, find_marks, join_marks
from scaleqa_dagster.retrieval.query.reading import read_query
from scaleqa_dagster.retrieval.statute_book.models import SectionLink
from scaleqa_dagster.retrieval.within import Hit
from scaleqa_dagster.web.rendering import LONGEST_CARRIED, judgment_address, render

MOST_MARKED_CHARACTERS = 20_000
MEDIA_TYPES = {".pdf": "application/pdf", ".txt": "text/plain"}

Carried = Annotated[str, Query(max_length=LONGEST_CARRIED)]


class Piece(NamedTuple):
    """A stretch of a judgment's text that is shown in one way throughout."""

    text: str
    start: int
    page: int | None  # The page that it opens.
    chosen: bool
    marked: bool
    dissent: bool
    voice: Stretch | None  # The stretch that it lies in, unless that is the court's.
    hit: int | None  # Which hit of the search within the judgment it lies in, from 0.
    link: SectionLink | None  # The section that it names.


def judgment_routes(library: Library) -> APIRouter:
    """Make the routes of a judgment's page, of its original, and of the place where it names a statute."""
    router = APIRouter(prefix="/judgments", include_in_schema=False)

    @router.get("/{name}/original")
    def original(name: str) -> Response:
        return original_response(*library.original(name))

    @router.get("/{name}/statute")
    def at_statute(name: str, title: Carried, section: Carried = "") -> Response:
        found = library.judgment(name)
        span = place_of_statute(found.text, found.record, title, section)
        return RedirectResponse(judgment_address(found.key, *span or (None, None)), 303)

    @router.get("/{name}")
    def judgment(
        name: str,
        start: Annotated[int, Query(ge=0)] = 0,
        end: Annotated[int, Query(ge=0)] = 0,
        q: Carried = "",
        find: Carried = "",
    ) -> Response:
        """`q` is the search that led here, and `find` one within the judgment."""
        found, hits, error = library.judgment(name), list[Hit](), None
        passage = found.text[start:end][:MOST_MARKED_CHARACTERS]
        words, demanded = _parts_of(q)
        try:
            hits = library.find(found.key, find := find or demanded) if (find or demanded).strip() else []
        except UserError as refusal:
            error = refusal
        marks = [
            (start + a, start + b) for a, b in find_marks(passage, words, [], library.index.segmentations)
        ]
        inside = [each for each in hits if each.start < end and start < each.end]
        first, last = (inside[0].start, inside[-1].end) if inside else (start, start + len(passage))
        page, last_page = (found.page_at(first), found.page_at(last - 1)) if passage else (None, None)
        return render(
            "judgment.html",
            judgment=found,
            pieces=_pieces(found, start, end, marks, [(each.start, each.end) for each in hits]),
            start=start,
            page=page,
            last_page=last_page if page and last_page and last_page > page else None,
            cautions=found.cautions_at(start, end),
            find=find,
            hits=hits,
            error=error,
        )

    return router


def original_response(file: Path, name: str) -> Response:
    """Send a file as it was fetched. Only a PDF or plain text is shown in the browser."""
    media_type = MEDIA_TYPES.get(file.suffix, "application/octet-stream")
    return FileResponse(file, media_type=media_type, filename=name, content_disposition_type="inline")


def _parts_of(query: str) -> tuple[str, str]:
    """Give the words of a search to mark in its passage, and what of it to find throughout."""
    try:
        reading = read_query(query)
    except UserError:  # It was cut short to fit the address.
        return query, ""
    return "" if reading.is_exact else reading.text, query if reading.is_exact or reading.phrases else ""


def _pieces(judgment: Judgment, start: int, end: int, marks: Marks, hits: Marks) -> Iterator[Piece]:
    pages = {offset: number for number, offset in enumerate(judgment.page_starts, start=1)}
    dissents = sorted((span.start, span.end) for span in judgment.standing.dissents)
    others = [each for each in judgment.voices if each.voice != "court"]
    voiced, marks = [(each.start, each.end) for each in others], join_marks(judgment.text, marks + hits)
    links = [(each.start, each.end) for each in judgment.section_links]
    edges = {0, len(judgment.text), start, end, *pages}
    edges.update(cut for span in marks + hits + dissents + voiced + links for cut in span)
    for first, last in pairwise(sorted(edge for edge in edges if edge <= len(judgment.text))):
        voice, link = _holding(voiced, first), _holding(links, first)
        yield Piece(
            text=judgment.text[first:last],
            start=first,
            page=pages.get(first),
            chosen=start <= first < end,
            marked=_holding(marks, first) is not None,
            dissent=_holding(dissents, first) is not None,
            voice=None if voice is None else others[voice],
            hit=_holding(hits, first),
            link=None if link is None else judgment.section_links[link],
        )


def _holding(spans: Sequence[tuple[int, int]], offset: int) -> int | None:
    """Give which of some spans, in order and apart, holds an offset."""
    at = bisect_right(spans, offset, key=itemgetter(1))
    return at if at < len(spans) and spans[at][0] <= offset else None
