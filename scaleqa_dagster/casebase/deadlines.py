"""A time limit on a whole HTTP exchange. A client's own limit is on each read, which keep-alives renew."""

import time
from collections.abc import Iterator
from typing import Any

import httpx2


class _TimedBody(httpx2.SyncByteStream):
    def __init__(self, body: httpx2.SyncByteStream, deadline: float) -> None:
        self._body, self._deadline = body, deadline

    def __iter__(self) -> Iterator[bytes]:
        for piece in self._body:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The reply took too long.")
            yield piece

    def close(self) -> None:
        self._body.close()


def set_deadline(request: Any) -> None:
    """A request hook that makes the read time-out the limit of the whole exchange."""
    request.extensions["deadline"] = time.monotonic() + request.extensions["timeout"]["read"]


def enforce_deadline(response: Any) -> None:
    """A response hook that ends the body at the first bytes that come after the request's deadline."""
    response.stream = _TimedBody(response.stream, response.request.extensions["deadline"])
