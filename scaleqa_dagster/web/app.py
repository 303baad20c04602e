"""The application, and what keeps other sites out of it."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.store import Home
from scaleqa_dagster.web.review import review_routes

LARGEST_BODY = 500_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(home: Home) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(review_routes(home))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.get("/")(lambda: RedirectResponse("/review"))
    app.exception_handler(UserError)(lambda _, error: PlainTextResponse(str(error), 400))
    app.middleware("http")(_guard)
    # Another site can point its own name at this machine, and would then count as our origin.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return app


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    headers = request.headers
    if request.method not in ("GET", "HEAD"):
        own = f"{request.url.scheme}://{headers.get('host')}"
        if headers.get("origin", own) != own:
            return PlainTextResponse("Another site's page cannot make changes here.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_BODY:
            return PlainTextResponse(
                f"A request must state its length, of at most {LARGEST_BODY:,} bytes.", 413
            )
    response = await answer(request)
    response.headers.update(HEADERS)
    return response
