"""A rate-limited HTTP client with retries, conditional requests and a circuit breaker for each host."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Self, TypeVar

import httpx
import tenacity

from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.models import Provenance
from scaleqa_dagster.sources.urls import mirror_sites, site_of

T = TypeVar("T")

USER_AGENT = "SCaLe-QA (an automated client for research on Sri Lankan case law)"
MAX_WAIT_SECONDS = 300
CONNECT_SECONDS = 15
MIN_BYTES_PER_SECOND = 10_000
MAX_REDIRECTS = 5
# Files in a row, each after all its retries, before a host is given up. Errors get more patience
# than failed connections because they may be the fault of those files alone.
MAX_UNREACHABLE = 2
MAX_UNANSWERED = 20
MAX_THROTTLED = 2
THROTTLED = (
    "the site is throttling downloads, which can last half an hour; "
    "run again later, and only what is missing is fetched"
)
CHALLENGE = (
    "the site answers programs with a bot challenge, which SCaLe-QA does not work around; "
    "use the mirror, a listing page saved from a browser, or a folder of downloads"
)


_tls_context = cache(httpx.create_ssl_context)  # Loading the certificates is slow.


class FetchError(Exception):
    """An address did not give what was wanted. The message is the reason, without the address."""


class TransientError(FetchError):
    """A failure that is worth another try."""


class _UnansweredError(TransientError):
    """The host is busy, broken or silent."""


class _UnreachableError(_UnansweredError):
    """No connection could be made."""


class _ThrottledError(_UnansweredError):
    """The host refuses for too many requests, and does not say for how long."""


@dataclass
class _Host:
    is_mirror: bool = False
    not_before: float = 0
    unreachable: int = 0
    unanswered: int = 0
    throttled: int = 0
    given_up: str | None = None


class PoliteClient:
    """Makes one request at a time, and remembers for its own life which hosts to leave alone."""

    def __init__(self, settings: Sources) -> None:
        self.settings = settings
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        for mirror in mirror_sites(settings):
            self._hosts[mirror].is_mirror = True
        self._lock = threading.Lock()
        self._http = httpx.Client(
            headers={"User-Agent": USER_AGENT},
            verify=_tls_context(),
            timeout=httpx.Timeout(
                settings.timeout_seconds, connect=min(CONNECT_SECONDS, settings.timeout_seconds)
            ),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def get(
        self,
        address: str,
        read: Callable[[httpx.Response], T],
        *,
        known: Provenance | None = None,
        retry: bool = True,
    ) -> T:
        """Give a 200 to `read`, or a 304 if the `known` copy is current. Raises FetchError otherwise.

        `read` runs inside each try, so a body that breaks off is asked for again.
        """
        site = site_of(address)
        if site is None:
            raise FetchError("not an http or https address")
        tries = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(1 + self.settings.retries if retry else 1),
            wait=tenacity.wait_exponential(self.settings.backoff_seconds, max=MAX_WAIT_SECONDS),
            reraise=True,
        )
        with self._lock:
            host = self._hosts[site]
            if host.given_up:
                raise FetchError(host.given_up)
            before = replace(host)
            host.unreachable = host.unanswered = host.throttled = 0
            try:
                return tries(self._try, host, address, _conditional_headers(known), read)
            except _UnansweredError as error:
                host.unreachable = before.unreachable + 1 if isinstance(error, _UnreachableError) else 0
                host.unanswered = before.unanswered + 1
                host.throttled = before.throttled + 1 if isinstance(error, _ThrottledError) else 0
                if host.throttled >= MAX_THROTTLED:
                    host.given_up = str(error)
                elif host.unreachable >= MAX_UNREACHABLE or host.unanswered >= MAX_UNANSWERED:
                    host.given_up = f"given up for this run after repeated failures: {error}"
                raise

    def body(self, response: httpx.Response) -> Iterator[bytes]:
        """Yield a response's body in pieces, within a deadline.

        Each byte extends the deadline, so a large file on a slow line arrives and an endless drip times out.
        """
        deadline = time.monotonic() + self.settings.timeout_seconds
        try:
            for piece in response.iter_bytes():
                deadline += len(piece) / MIN_BYTES_PER_SECOND
                if time.monotonic() > deadline:
                    raise TransientError("timed out: the reply came too slowly")
                yield piece
        except httpx.TimeoutException as error:
            raise TransientError("timed out in the middle of the reply") from error
        except httpx.RequestError as error:
            raise TransientError("the reply was cut short") from error

    def _try(
        self, host: _Host, address: str, headers: dict[str, str], read: Callable[[httpx.Response], T]
    ) -> T:
        for _ in range(1 + MAX_REDIRECTS):
            with closing(self._send(host, address, headers)) as response:
                if response.next_request is None:
                    _check_status(host, response, conditional=bool(headers))
                    return read(response)
                onward = str(response.next_request.url)
            if site_of(onward) != site_of(address):
                raise FetchError(f"redirected to another site ({onward[:200]})")
            address = onward
        raise FetchError("too many redirects")

    def _send(self, host: _Host, address: str, headers: dict[str, str]) -> httpx.Response:
        time.sleep(max(0, host.not_before - time.monotonic()))
        host.not_before = time.monotonic() + 1 / self.settings.requests_per_second
        try:
            return self._http.send(self._http.build_request("GET", address, headers=headers), stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise _UnreachableError(f"could not connect ({error})") from error
        except httpx.TimeoutException as error:
            raise _UnansweredError(f"timed out after {self.settings.timeout_seconds:g} s") from error
        except httpx.RequestError as error:
            raise _UnansweredError(f"no proper reply ({error})") from error
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"not a usable address ({error})") from error


def provenance_of(address: str, response: httpx.Response) -> Provenance:
    """Return a response's address with its validators, ETag and Last-Modified."""
    return Provenance(
        location=address,
        etag=response.headers.get("ETag"),
        last_modified=response.headers.get("Last-Modified"),
    )


def parse_retry_after(retry_after: str, now: datetime) -> float:
    """Read a Retry-After header, which holds seconds or a date. Nonsense asks for no wait."""
    try:
        return max(0, float(retry_after))
    except ValueError:
        pass
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds())


def _conditional_headers(known: Provenance | None) -> dict[str, str]:
    validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
    return {name: value for name, value in validators.items() if value and value.isascii()}


def _check_status(host: _Host, response: httpx.Response, *, conditional: bool) -> None:
    status = response.status_code
    if response.headers.get("cf-mitigated", "").lower() == "challenge":
        host.given_up = CHALLENGE
        raise FetchError(CHALLENGE)
    if status == 200 or (status == 304 and conditional):
        return
    reason = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    # GitHub throttles with either status. Every file of the mirror is public, and a missing one is a 404.
    is_throttled = status == 429 or (status == 403 and host.is_mirror)
    if is_throttled and "Retry-After" not in response.headers:
        raise _ThrottledError(f"{reason}: {THROTTLED}")
    if not is_throttled and status != 408 and status < 500:
        raise FetchError(reason)
    wait = parse_retry_after(response.headers.get("Retry-After", ""), datetime.now(UTC))
    if wait > MAX_WAIT_SECONDS:
        host.given_up = f"{reason}, and the site asks for a wait of {wait:,.0f} s; given up for this run"
        raise FetchError(host.given_up)
    # Kept on the host, so that the next file waits too when this one is out of tries.
    host.not_before = max(host.not_before, time.monotonic() + wait)
    raise _UnansweredError(reason)
