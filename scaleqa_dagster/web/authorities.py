"""An authority's page, the leading authorities on a point, and both in the JSON API."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.retrieval.authorities.views import AuthorityReport, Leading
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.requests import MOST_RESULTS

IN_THE_PANEL = 3
ON_THE_PAGE = 20


def authority_routes(library: Library) -> APIRouter:
    """Make the routes of the authorities' pages and of their API."""
    router = APIRouter()

    @router.get("/api/authorities")
    def leading_authorities(
        q: Annotated[str, Query(description="A point of law, or a paragraph that makes one.")],
        k: Annotated[int, Query(ge=1, le=MOST_RESULTS, description="How many authorities.")] = 10,
    ) -> list[Leading]:
        """The cases that courts rely on for a point, each with its proposition and standing."""
        return library.authorities(q, k)

    @router.get("/api/authorities/{name:path}")
    def authority(name: str) -> AuthorityReport:
        """One authority, held or not, by identifier, report citation, case number, name or file."""
        return library.authority(name)

    @router.get("/authorities", include_in_schema=False)
    def leading_page(q: str = "") -> Response:
        try:
            if q and (meant := library.citator.meant_by(q)):
                return RedirectResponse(f"/authorities/{quote(meant[0].id)}", 303)
            results = library.authorities(q, ON_THE_PAGE) if q else []
        except UserError as error:
            return render("authorities.html", 400, q=q, error=error)
        return render("authorities.html", q=q, results=results)

    @router.get("/authorities-panel", include_in_schema=False)
    def panel(q: str) -> Response:
        meant = library.citator.meant_by(q)[:IN_THE_PANEL]
        results = [] if meant else library.authorities(q, IN_THE_PANEL)
        return render("authorities_found.html", q=q, meant=meant, results=results)

    @router.get("/authorities/{name:path}", include_in_schema=False)
    def authority_page(name: str) -> Response:
        return render("authority.html", report=library.authority(name))

    return router
