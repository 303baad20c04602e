"""What keeps other sites, and on a network other people, out."""

import hashlib
import hmac
import re
from urllib.parse import parse_qsl, quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scaleqa_dagster.drafts.reading import LARGEST_DRAFT
from scaleqa_dagster.web.rendering import logged_in, render

LARGEST_BODY = 500_000
LARGEST_UPLOAD = LARGEST_DRAFT + 10_000  # With room for the form around the file.
UPLOAD_PATHS = ("/check", "/api/check", "/api/check/table")
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
SESSION_COOKIE = "scaleqa_session"
FORM = "application/x-www-form-urlencoded"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def session_of(token: str) -> str:
    """Derive the session cookie from the token. Cookies go to every port, so it is not the token."""
    return hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()


def is_same(given: str, secret: str) -> bool:
    """Compare a given text with a secret in constant time."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def is_from_another_site(request: Request) -> bool:
    """Say whether the browser reports that another site made this request."""
    return request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


class Guard:
    """Middleware that checks a request's host, origin, size and token, and adds security headers."""

    def __init__(self, app: ASGIApp, token: str | None, host: str) -> None:
        self._app, self._token, self._names = app, token, {host, *LOOPBACK_NAMES}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = None
        if scope["type"] == "http":
            request = Request(scope, receive)
            refusal = self._refusal(request)
            if not (refusal or self._is_admitted(request)):
                refusal = await _demand_token(request)
            logged_in.set(bool(self._token) and self._is_admitted(request))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        # Another site can point its own name at this machine, and would then count as our origin.
        if not self._token and re.sub(r":\d+$", "", host).strip("[]").lower() not in self._names:
            return _refuse(400, "This site answers only to its loopback address.")
        is_reading = request.method in ("GET", "HEAD")
        is_link = is_reading and headers.get("sec-fetch-dest") == "document" and not path.startswith("/api/")
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        if (is_from_another_site(request) and not is_link) or origin != host:
            return _refuse(403, "Another site's page cannot read or change anything here.")
        largest = LARGEST_UPLOAD if path in UPLOAD_PATHS else LARGEST_BODY
        if not is_reading and (
            "transfer-encoding" in headers or int(headers.get("content-length", 0)) > largest
        ):
            return _refuse(413, f"A request must state its length, of at most {largest:,} bytes.")
        return None

    def _is_admitted(self, request: Request) -> bool:
        if not self._token:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and is_same(given, self._token)
        return has_token or is_same(request.cookies.get(SESSION_COOKIE, ""), session_of(self._token))


async def _demand_token(request: Request) -> Response | None:
    """Give what a visitor with no token gets, or None where the address needs none."""
    headers, path = request.headers, request.scope["path"]
    if path in ("/login", "/logout") or path.startswith(("/static/", "/feeds/")):
        return None
    if "text/html" in headers.get("accept", ""):
        wanted = f"{quote(path)}?{request.scope['query_string'].decode('latin-1')}"
        if request.method in ("GET", "HEAD"):
            return RedirectResponse(f"/login?next={quote(wanted, safe='')}", 303)
        if request.method == "POST" and headers.get("content-type", "").startswith(FORM):
            typed = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
            return render("login.html", 401, next=wanted, resend=True, typed=typed)
    return _refuse(
        401, "Send the site's token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"}
    )


def _refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": reason}, status, headers)
