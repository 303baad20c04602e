"""The pages on which lawyers search, ask and read."""

from collections import Counter, defaultdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.web.guard import is_from_another_site
from scaleqa_dagster.web.judgment_page import judgment_routes, original_response
from scaleqa_dagster.web.rendering import render, stream
from scaleqa_dagster.web.requests import Question, read_parameters
from scaleqa_dagster.web.search_page import SearchForm, search_routes
from scaleqa_dagster.web.slow_work import slow
from scaleqa_dagster.web.visitors import author_of


def page_routes(library: Library) -> APIRouter:
    """Make the routes of the pages for searching, asking and reading."""
    router, form = APIRouter(include_in_schema=False), SearchForm(library)
    router.include_router(search_routes(library, form))
    router.include_router(judgment_routes(library))

    @router.get("/")
    def front(request: Request) -> Response:
        return render("front.html", **form.context(request))

    @router.get("/ask")
    @slow
    def ask(request: Request) -> Response:
        context = form.context(request)
        # A link on another site must not spend the language model's budget.
        if is_from_another_site(request) and library.project.settings.llm.model:
            return render("front.html", **context)
        try:
            asked = read_parameters(Question, request.query_params)
            parts = library.stream(asked.q, asked, asked.retained, asked.prose)
        except UserError as error:
            return render("front.html", 400, **context, error=error)
        writer = library.project.settings.llm.model if asked.prose else ""
        return stream(
            "ask.html", **context, asked=asked, parts=parts, writer=writer, author=author_of(request)
        )

    @router.get("/statutes")
    def statutes() -> Response:
        laws = library.laws()
        named = {} if laws and not read_manifest(library.home) else library.statutes()
        return render("statutes.html", statutes=named, laws=laws)

    @router.get("/statutes/{key}/original")
    def original(key: str) -> Response:
        file = library.statute_original(key)
        return original_response(file, f"{key}{file.suffix}")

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


def _with_the_gaps(years: dict[int | None, dict[str | None, int]]) -> list[tuple[str, dict[str | None, int]]]:
    """Give a row for each year, newest first. A run of years with no judgment is one empty row."""
    rows: list[tuple[str, dict[str | None, int]]] = []
    dated = sorted(filter(None, years), reverse=True)
    for year, earlier in zip(dated, [*dated[1:], None], strict=False):
        rows.append((str(year), years[year]))
        if earlier and year - earlier > 1:
            rows.append((" to ".join(map(str, sorted({earlier + 1, year - 1}))), {}))
    return [*rows, ("Undated", years[None])] if None in years else rows
