"""Logging in with the token in a browser, and out again."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from scaleqa_dagster.web.guard import SESSION_COOKIE, is_same, session_of
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.visitors import AUTHOR_COOKIE, REVIEWER_COOKIE

SESSION_SECONDS = 30 * 24 * 3600
OWN_FIELDS = ("token", "next", "resend")
OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def login_routes(token: str) -> APIRouter:
    """Make the routes that set the session cookie for the token, and clear it."""
    router = APIRouter(include_in_schema=False)

    @router.get("/login")
    def ask_for_the_token(next: str = "/") -> Response:
        return render("login.html", next=next)

    @router.post("/login")
    async def admit(request: Request) -> Response:
        """A form that was sent after the log-in expired comes along, and a 307 sends it on."""
        form = await request.form(max_files=0)
        next, resend = str(form.get("next", "/")), "resend" in form
        if not is_same(str(form.get("token", "")).strip(), token):
            typed = [(name, value) for name, value in form.multi_items() if name not in OWN_FIELDS]
            error = "That is not this site's token."
            return render("login.html", 401, next=next, resend=resend, typed=typed, error=error)
        response = RedirectResponse("/", 303)
        if OWN_PATH.fullmatch(next):
            response = RedirectResponse(next, 307 if resend else 303)
        secure = request.url.scheme == "https"
        response.set_cookie(SESSION_COOKIE, session_of(token), SESSION_SECONDS, httponly=True, secure=secure)
        return response

    @router.post("/logout")
    def log_out() -> Response:
        response = RedirectResponse("/login", 303)
        for cookie in (SESSION_COOKIE, REVIEWER_COOKIE, AUTHOR_COOKIE):
            response.delete_cookie(cookie)
        return response

    return router
