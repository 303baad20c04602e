"""The name that a visitor gave, which goes with their reviews and retained answers. It proves nothing."""

from urllib.parse import quote, unquote

from fastapi import Request, Response

from scaleqa_dagster.casebase.reviews import LONGEST_NAME, tidy

COOKIE = "scaleqa_reviewer"
COOKIE_SECONDS = 365 * 24 * 3600


def name_of(request: Request) -> str:
    """Give the visitor's name from their cookie, or "" if they have given none."""
    return tidy(unquote(request.cookies.get(COOKIE, "")))


def remember_name(response: Response, name: str) -> Response:
    """Set the cookie with the visitor's name on the response."""
    response.set_cookie(
        COOKIE, quote(tidy(name)[:LONGEST_NAME]), COOKIE_SECONDS, httponly=True, samesite="strict"
    )
    return response
