"""Giving the token once in a browser."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from scaleqa_dagster.web.guard import SESSION_COOKIE, is_same, session_of
from scaleqa_dagster.web.rendering import render

SESSION_SECONDS = 30 * 24 * 3600
OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def login_routes(token: str) -> APIRouter:
    """Make the routes that take the token and set the session cookie."""
    router = APIRouter(prefix="/login", include_in_schema=False)

    @router.get("")
    def ask_for_the_token(next: str = "/") -> Response:
        return render("login.html", next=next, error="")

    @router.post("")
    def admit(
        request: Request, given: Annotated[str, Form(alias="token")] = "", next: Annotated[str, Form()] = "/"
    ) -> Response:
        if not is_same(given.strip(), token):
            return render("login.html", 401, next=next, error="That is not this site's token.")
        response = RedirectResponse(next if OWN_PATH.fullmatch(next) else "/", 303)
        secure = request.url.scheme == "https"
        response.set_cookie(SESSION_COOKIE, session_of(token), SESSION_SECONDS, httponly=True, secure=secure)
        return response

    return router
