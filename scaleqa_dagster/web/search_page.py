"""The page of a search's results, with the counts beside its filters, and the results as CSV."""

from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from fastapi import APIRouter, Request, Response

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.models import CaseType, Outcome
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.retrieval.query.filters import Filters, judges_of
from scaleqa_dagster.retrieval.query.reading import MAY_HAVE_OPERATORS
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.requests import MOST_ROWS, Search, read_parameters

MOST_SUGGESTIONS = 150
MOST_BARS = 20
YEARS_A_BAR = (1, 2, 5, 10, 25, 50)


class Bar(NamedTuple):
    """One bar of the chart of years."""

    first: int
    last: int
    judgments: int


class SearchForm:
    """What the search form shows. The filters' choices are worked out once for each index."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._known: tuple[object, dict[str, Any]] = None, {}

    def context(self, request: Request) -> dict[str, Any]:
        """Give what form.html needs to show the form as this request filled it in."""
        typed = {name: value for name, value in request.query_params.items() if name in Search.model_fields}
        return {
            "typed": typed,
            "choices": self._choices(),
            "filtered": any(map(typed.get, Filters.model_fields)),
        }

    def _choices(self) -> dict[str, Any]:
        if self._known[0] != (manifest := self._library.index.manifest):
            judgments = self._library.judgments()
            choices = {
                "judgments": len(judgments),
                "fictional": any(judgment.fictional for judgment in judgments),
                "court": sorted({judgment.court for judgment in judgments if judgment.court}),
                "case_type": get_args(CaseType),
                "outcome": get_args(Outcome),
                "judge": sorted(judge.name for judge in judges_of(judgments)[:MOST_SUGGESTIONS]),
                "statute": sorted(list(self._library.statutes())[:MOST_SUGGESTIONS]),
            }
            self._known = manifest, choices
        return self._known[1]


def search_routes(library: Library, form: SearchForm) -> APIRouter:
    """Make the routes of a search's results."""
    router = APIRouter(include_in_schema=False)

    @router.get("/search")
    def search(request: Request) -> Response:
        context = form.context(request)
        try:
            asked = read_parameters(Search, request.query_params)
            # One more than is shown tells whether there is a next page.
            found = asked.model_copy(update={"k": asked.k + 1, "counts": True}).found_in(library, request)
        except UserError as error:
            return render("front.html", 400, **context, error=error)
        return render(
            "search.html",
            **context,
            asked=asked,
            found=found,
            bars=year_bars(found.counts.year if found.counts else {}),
            may_be_exact=MAY_HAVE_OPERATORS.search(asked.q),
            most_rows=MOST_ROWS,
        )

    @router.get("/search.csv")
    def search_as_csv(request: Request) -> Response:
        return read_parameters(Search, request.query_params).as_csv(library, request)

    return router


def year_bars(years: Mapping[int, int]) -> list[Bar]:
    """Group the years into a few bars of equal width, with the empty ones among them."""
    if not years:
        return []
    first, last = min(years), max(years)
    width = next((each for each in YEARS_A_BAR if last // each - first // each < MOST_BARS), YEARS_A_BAR[-1])
    return [
        Bar(start, start + width - 1, sum(years.get(year, 0) for year in range(start, start + width)))
        for start in range(first // width * width, last + 1, width)
    ]
