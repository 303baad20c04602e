"""Fetching a listing, and keeping the last good one so that an unchanged listing is not sent again."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx
from pydantic import BaseModel, ValidationError

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.sources.client import FetchError, PoliteClient, provenance_of
from scaleqa_dagster.sources.models import Entry, Provenance

MAX_LISTING_BYTES = 100_000_000  # The court's page is 9 MB, the mirror's index 2.4 MB.


class _CachedListing(BaseModel):
    """One file holds the text and its validators, so that they cannot get out of step."""

    provenance: Provenance
    text: str


def fetch_listing(
    client: PoliteClient, address: str, cache: Path, parse: Callable[[str], list[Entry]]
) -> list[Entry]:
    """Fetch a listing conditionally, and return the entries that `parse` finds in it.

    `parse` raises FetchError for a text that is no listing.
    """
    path = cache / f"{hashlib.sha256(address.encode()).hexdigest()[:16]}.json"
    kept = _load(path)

    def read(response: httpx.Response) -> list[Entry]:
        if kept and response.status_code == 304:
            return parse(kept.text)
        check_size(int(response.headers.get("Content-Length", 0)))
        body = bytearray()
        for piece in client.body(response):
            body += piece
            check_size(len(body))
        copy = _CachedListing(
            provenance=provenance_of(address, response), text=body.decode("utf-8-sig", "replace")
        )
        entries = parse(copy.text)
        write_text(path, copy.model_dump_json())
        return entries

    try:
        return client.get(address, read, known=kept.provenance if kept else None)
    except FetchError as error:
        raise UserError(f"Cannot read the listing at {address}: {error}.") from error


def check_size(size: int) -> None:
    """Raise FetchError if a listing has more bytes than the limit."""
    if size > MAX_LISTING_BYTES:
        raise FetchError(f"it is larger than the limit of {MAX_LISTING_BYTES / 1e6:g} MB")


def _load(path: Path) -> _CachedListing | None:
    try:
        return _CachedListing.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None  # Absent or damaged: the listing is fetched whole.
