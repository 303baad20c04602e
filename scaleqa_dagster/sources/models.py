"""What a source says it holds, and what fetching one of its rows gives."""

from datetime import date
from typing import NamedTuple

from pydantic import BaseModel


class Details(BaseModel, frozen=True):
    """What a listing, or a folder's judgments.csv, knows of a judgment without reading it."""

    case_number: str | None = None
    decided: date | None = None
    title: str | None = None


class Entry(BaseModel, frozen=True):
    """One document as a source lists it."""

    identity: str  # The same on every scrape, and for the mirror and the court alike.
    file: str
    locations: list[str]  # One path, or the addresses to try in order.
    stamp: str = ""  # Changes when the source hints that the bytes have.
    details: Details = Details()
    # Identities of the same file's other rows. A home that knows it by one of these keeps that key.
    other_identities: list[str] = []


class PassedOver(BaseModel, frozen=True):
    """A file or folder of a source that is not listed as a document."""

    path: str  # Relative to the source.
    reason: str  # Follows "is": "hidden", "a link to nothing".


class SourceListing(NamedTuple):
    """What a source holds, and what was left out of that."""

    entries: list[Entry]
    passed_over: list[PassedOver] = []
    warning: str | None = None  # That a saved page holds only some of its table.


class Provenance(BaseModel, frozen=True):
    """Where a file's bytes came from, and what a server needs to say whether they have changed."""

    location: str
    etag: str | None = None
    last_modified: str | None = None
