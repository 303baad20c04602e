"""The pages on which lawyers search, ask and read."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import ValidationError

from scaleqa_dagster.errors import UserError, describe_invalid
from scaleqa_dagster.law.models import CaseType, Outcome
from scaleqa_dagster.law.voices.stretches import Stretch
from scaleqa_dagster.research.judgment import Judgment
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.retrieval.query.filters import Filters, judges_of
from scaleqa_dagster.retrieval.query.marks import find_marks
from scaleqa_dagster.web.guard import is_from_another_site
from scaleqa_dagster.web.rendering import render, stream
from scaleqa_dagster.web.requests import Question, Search
from scaleqa_dagster.web.visitors import author_of

Asked = TypeVar("Asked", bound=Filters)

MOST_SUGGESTIONS = 150
MOST_MARKED_CHARACTERS = 20_000
MEDIA_TYPES = {".pdf": "application/pdf", ".txt": "text/plain"}


class Piece(NamedTuple):
    """A stretch of a judgment's text that is shown in one way throughout."""

    text: str
    start: int
    page: int | None  # The page that it opens.
    chosen: bool
    marked: bool
    dissent: bool
    voice: Stretch | None  # The stretch that it lies in, unless that is the court's.


def page_routes(library: Library) -> APIRouter:
    """Make the routes of the pages for searching, asking and reading."""
    router, choices = APIRouter(include_in_schema=False), _Choices(library)

    def form(request: Request) -> dict[str, Any]:
        typed = {name: value for name, value in request.query_params.items() if name in Search.model_fields}
        return {
            "typed": typed,
            "choices": choices.now(),
            "filtered": any(map(typed.get, Filters.model_fields)),
        }

    @router.get("/")
    def front(request: Request) -> Response:
        return render("front.html", **form(request))

    @router.get("/search")
    def search(request: Request) -> Response:
        context = form(request)
        try:
            asked = _read(Search, request)
            found = library.search(asked.q, asked.k + 1, asked, asked.mode, asked.rerank, asked.skip)
        except UserError as error:
            return render("front.html", 400, **context, error=error)
        return render("search.html", **context, asked=asked, found=found)

    @router.get("/ask")
    def ask(request: Request) -> Response:
        context = form(request)
        # A link on another site must not spend the language model's budget.
        if is_from_another_site(request) and library.project.settings.llm.model:
            return render("front.html", **context)
        try:
            asked = _read(Question, request)
            parts = library.stream(asked.q, asked, asked.retained, asked.prose)
        except UserError as error:
            return render("front.html", 400, **context, error=error)
        writer = library.project.settings.llm.model if asked.prose else ""
        return stream(
            "ask.html", **context, asked=asked, parts=parts, writer=writer, author=author_of(request)
        )

    @router.get("/judgments/{name}/original")
    def original(name: str) -> Response:
        file, title = library.original(name)
        media_type = MEDIA_TYPES.get(file.suffix, "application/octet-stream")
        return FileResponse(file, media_type=media_type, filename=title, content_disposition_type="inline")

    @router.get("/judgments/{name}")
    def judgment(
        name: str,
        start: Annotated[int, Query(ge=0)] = 0,
        end: Annotated[int, Query(ge=0)] = 0,
        q: Annotated[str, Query(max_length=500)] = "",
    ) -> Response:
        found = library.judgment(name)
        passage = found.text[start:end][:MOST_MARKED_CHARACTERS]
        marks = [(start + a, start + b) for a, b in find_marks(passage, q, [], library.index.segmentations)]
        return render(
            "judgment.html",
            judgment=found,
            pieces=_pieces(found, start, end, marks),
            start=start,
            page=found.page_at(start) if passage else None,
            cautions=found.cautions_at(start, end),
        )

    @router.get("/statutes")
    def statutes() -> Response:
        return render("statutes.html", statutes=library.statutes())

    @router.get("/statute")
    def statute(title: Annotated[str, Query(max_length=300)], section: str | None = None) -> Response:
        return render("statute.html", statute=library.statute(title, section))

    @router.get("/coverage")
    def coverage() -> Response:
        status = library.coverage()
        years: defaultdict[int | None, dict[str | None, int]] = defaultdict(dict)
        courts: Counter[str | None] = Counter()
        for row in status.coverage:
            years[row.year][row.court] = row.judgments
            courts[row.court] += row.judgments
        return render("coverage.html", status=status, courts=courts, years=_with_the_gaps(years))

    return router


class _Choices:
    """What the filters offer, worked out once for each index."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._known: tuple[object, dict[str, Any]] = None, {}

    def now(self) -> dict[str, Any]:
        if self._known[0] != (manifest := self._library.index.manifest):
            judgments = self._library.judgments()
            self._known = (
                manifest,
                {
                    "judgments": len(judgments),
                    "fictional": any(judgment.fictional for judgment in judgments),
                    "court": sorted({judgment.court for judgment in judgments if judgment.court}),
                    "case_type": get_args(CaseType),
                    "outcome": get_args(Outcome),
                    "judge": sorted(judge.name for judge in judges_of(judgments)[:MOST_SUGGESTIONS]),
                    "statute": sorted(list(self._library.statutes())[:MOST_SUGGESTIONS]),
                },
            )
        return self._known[1]


def _read(kind: type[Asked], request: Request) -> Asked:
    """Validate the known parameters only, since an address that was passed around may have gained others."""
    given = {name: value for name, value in request.query_params.items() if name in kind.model_fields}
    try:
        return kind.model_validate({"q": ""} | given)
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None


def _pieces(judgment: Judgment, start: int, end: int, marks: list[tuple[int, int]]) -> Iterator[Piece]:
    pages = {offset: number for number, offset in enumerate(judgment.page_starts, start=1)}
    dissents = [(span.start, span.end) for span in judgment.standing.dissents]
    others = [each for each in judgment.voices if each.voice != "court"]
    voiced = [(each.start, each.end) for each in others]
    edges = {
        0,
        len(judgment.text),
        start,
        end,
        *pages,
        *(cut for span in marks + dissents + voiced for cut in span),
    }
    for first, last in pairwise(sorted(edge for edge in edges if edge <= len(judgment.text))):
        chosen, marked, dissent = (
            any(a <= first < b for a, b in spans) for spans in ([(start, end)], marks, dissents)
        )
        at = bisect_right(others, first, key=lambda each: each.end)
        voice = others[at] if at < len(others) and others[at].start <= first else None
        yield Piece(judgment.text[first:last], first, pages.get(first), chosen, marked, dissent, voice)


def _with_the_gaps(years: dict[int | None, dict[str | None, int]]) -> list[tuple[str, dict[str | None, int]]]:
    """Give a row for each year, newest first. A run of years with no judgment is one empty row."""
    rows: list[tuple[str, dict[str | None, int]]] = []
    dated = sorted(filter(None, years), reverse=True)
    for year, earlier in zip(dated, [*dated[1:], None], strict=False):
        rows.append((str(year), years[year]))
        if earlier and year - earlier > 1:
            rows.append((" to ".join(map(str, sorted({earlier + 1, year - 1}))), {}))
    return [*rows, ("Undated", years[None])] if None in years else rows
