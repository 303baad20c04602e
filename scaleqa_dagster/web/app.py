"""The application: its routes, and its errors as a page or as JSON."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from scaleqa_dagster.errors import NoIndex, OriginalWithheld, UnknownName, UserError, describe_invalid
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.api import api_routes
from scaleqa_dagster.web.authorities import authority_routes
from scaleqa_dagster.web.drafts import draft_routes
from scaleqa_dagster.web.field_corrections import field_correction_routes
from scaleqa_dagster.web.guard import Guard
from scaleqa_dagster.web.login import login_routes
from scaleqa_dagster.web.pages import page_routes
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.retained import retained_routes
from scaleqa_dagster.web.review import review_routes
from scaleqa_dagster.web.saved_searches import saved_search_routes

STATUSES: dict[type, int] = {NoIndex: 503, UnknownName: 404, OriginalWithheld: 403}


def create_app(library: Library, token: str | None = None, host: str = "127.0.0.1") -> FastAPI:
    """Make the site for a library. With a token, every visitor must give it."""
    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(title="SCaLe-QA", version=version("scaleqa"), docs_url=None, redoc_url=None)
    for routes in (api_routes, page_routes, retained_routes, field_correction_routes, draft_routes):
        app.include_router(routes(library))
    app.include_router(authority_routes(library))
    app.include_router(review_routes(library.home))
    app.include_router(saved_search_routes(library, token))
    if token:
        app.include_router(login_routes(token))
    app.get("/docs", include_in_schema=False)(lambda: render("docs.html", api=app.openapi()))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (UserError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token, host=host)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status, reason = 422, describe_invalid(error.errors())
    elif isinstance(error, HTTPException):
        status, reason = error.status_code, error.detail
    else:
        status, reason = STATUSES.get(type(error), 400), str(error)
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": reason}, status)
    return render("error.html", status, error=reason)
