"""Fetching one judgment's PDF, and asking later whether it has been replaced."""

import re
from functools import partial
from pathlib import Path

import httpx

from scaleqa_dagster.errors import DocumentError, Unavailable
from scaleqa_dagster.sources.client import FetchError, PoliteClient, TransientError, provenance_of
from scaleqa_dagster.sources.models import Provenance
from scaleqa_dagster.sources.urls import is_enabled_site, site_of, strip_archive_prefix

# PDF readers put up with some stray bytes before the header and after the end marker.
HEAD_BYTES = 1024
TAIL_BYTES = 65_536


def download(client: PoliteClient, locations: list[str], target: Path, max_bytes: int) -> Provenance:
    """Write the first whole PDF that one of the locations gives. A failure leaves no `target`."""
    reasons = []
    for location in locations:
        try:
            return client.get(location, partial(_save, client, location, target, max_bytes))
        except FetchError as error:
            target.unlink(missing_ok=True)
            reasons.append(f"{site_of(location) or location}: {error}")
        except DocumentError:
            target.unlink(missing_ok=True)
            raise
    if not reasons:
        raise Unavailable("no address to try: the services that could hold it are turned off")
    raise Unavailable(" ".join("; ".join(reasons).split()))


def has_changed(client: PoliteClient, provenance: Provenance) -> bool:
    """Ask the server whether it now holds other bytes. In doubt, the answer is False."""
    location = provenance.location
    if not (provenance.etag or provenance.last_modified):
        return False
    if strip_archive_prefix(location) != location or not is_enabled_site(location, client.settings):
        return False
    try:
        # A GET whose body is never read, since not every server answers HEAD.
        return client.get(location, partial(_differs, provenance), known=provenance, retry=False)
    except FetchError:
        return False


def _differs(known: Provenance, response: httpx.Response) -> bool:
    if response.status_code == 304 or "html" in response.headers.get("Content-Type", ""):
        return False
    # Some servers ignore the conditions and answer 200 regardless, so compare for ourselves.
    now = provenance_of(known.location, response)
    if known.etag and now.etag:
        return known.etag.removeprefix("W/") != now.etag.removeprefix("W/")
    return bool(known.last_modified and now.last_modified and known.last_modified != now.last_modified)


def _save(
    client: PoliteClient, location: str, target: Path, max_bytes: int, response: httpx.Response
) -> Provenance:
    announced = int(response.headers.get("Content-Length", 0))
    head = tail = b""
    with target.open("wb") as file:
        for piece in client.body(response):
            head = (head + piece[:HEAD_BYTES])[:HEAD_BYTES]
            tail = (tail + piece)[-TAIL_BYTES:]
            if len(head) == HEAD_BYTES:
                _check_head(head)
            # The head comes first: a long error page says nothing of the judgment's size.
            if b"%PDF-" in head and max(announced, file.tell() + len(piece)) > max_bytes:
                raise DocumentError(f"larger than the limit of {max_bytes / 1e6:g} MB")
            file.write(piece)
    _check_head(head)
    _check_tail(tail)
    return provenance_of(location, response)


def _check_head(head: bytes) -> None:
    if not head:
        raise TransientError("the reply was empty")
    if b"%PDF-" not in head:
        raise FetchError("sent a web page, not a PDF" if b"<html" in head.lower() else "not a PDF")


def _check_tail(tail: bytes) -> None:
    # A signed or linearised PDF has earlier end markers too, with more objects after them.
    _, marker, rest = tail.rpartition(b"%%EOF")
    if not marker or re.search(rb"\d\s+\d+\s+obj\b", rest):
        raise TransientError("the PDF was cut short")
