"""The name that a visitor gave, which goes with their reviews and retained answers. It proves nothing."""

from urllib.parse import quote, unquote

from fastapi import Request, Response

from scaleqa_dagster.casebase.reviews import LONGEST_NAME, tidy

REVIEWER_COOKIE = "scaleqa_reviewer"
AUTHOR_COOKIE = "scaleqa_author"  # Apart, so that signing an answer does not rename a reviewer.
COOKIE_SECONDS = 365 * 24 * 3600


def name_of(request: Request, cookie: str = REVIEWER_COOKIE) -> str:
    """Give the visitor's name from their cookie, or "" if they have given none."""
    return tidy(unquote(request.cookies.get(cookie, "")))


def author_of(request: Request) -> str:
    """Give the name under which the visitor last kept an answer, or else their name as a reviewer."""
    return name_of(request, AUTHOR_COOKIE) or name_of(request)


def remember_name(response: Response, name: str, cookie: str = REVIEWER_COOKIE) -> Response:
    """Set the cookie with the visitor's name on the response."""
    response.set_cookie(cookie, quote(tidy(name)[:LONGEST_NAME]), COOKIE_SECONDS, httponly=True)
    return response
