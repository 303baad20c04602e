"""raw_judgments and raw_statutes: each file as it was fetched. Every version is kept."""

from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from scaleqa_dagster.assets.documents.document import Document
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Listed, Original
from scaleqa_dagster.engine.document_cache import Outcome, Output, attempt
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.home.files import atomic_path, delete, file_hash, partial_path
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import download
from scaleqa_dagster.sources.folder import copy_file, stamp

RAW = JUDGMENT.raw

Reading = TypeVar("Reading")


def latest_original(home: Home, key: str, kind: DocumentKind = JUDGMENT) -> Original | None:
    """Find the newest version of a document's file, if the home still holds it."""
    history = read_rows(home.table(kind.raw, key), Original)
    return history[-1] if history and home.original(history[-1].name).exists() else None


def stored_version(kind: DocumentKind, home: Home, key: str) -> str | None:
    """Give the hash of the bytes fetched before, which go on serving if a later fetch fails."""
    original = latest_original(home, key, kind)
    return original.sha256 if original else None


def read_newest_readable(
    document: Document, read: Callable[[Path, Limits], Reading]
) -> tuple[Reading, Original, list[str]]:
    """Read the newest version of a file that can be read. Give it with a warning if it is not the newest."""
    home, limits = document.home, document.settings.limits
    *earlier, newest = document.read(document.kind.raw, Original)
    try:
        return read(home.original(newest.name), limits), newest, []
    except DocumentError as error:
        for original in (each for each in reversed(earlier) if home.original(each.name).exists()):
            with suppress(DocumentError):
                day = original.fetched.date()
                note = f"could not be read after it changed ({error}), so its version of {day} serves"
                return read(home.original(original.name), limits), original, [note]
        raise


def source_stamps(kind: DocumentKind, home: Home) -> dict[str, object]:
    """Give, by key, what the listing changes when a source's file has changed."""
    return {key: (row.stamp, row.edition) for key, row in read_listing(home, kind).items()}


def has_changed_since_listed(row: Listed) -> bool:
    """Tell whether a folder's file is still there, but is not as the last refresh saw it."""
    if row.remote or row.vanished:
        return False
    return Path(row.locations[0]).exists() and stamp(Path(row.locations[0])) != row.stamp


def fetch_documents(
    project: Project,
    kind: DocumentKind,
    workers: Workers,
    documents: Mapping[str, Document],
    forced: Container[str],
) -> Iterator[tuple[str, Outcome]]:
    """Copy local files in the workers. Download the rest here, where one client keeps to the rate limit."""
    recorded = project.ledger.records(kind.raw)

    def is_settled(row: Listed) -> bool:
        if row.remote:  # A lost ledger is no reason to download again.
            return row.key not in forced and row.key not in recorded
        # A file that has changed may hold another document, which the next refresh finds out.
        is_gone = row.vanished or not Path(row.locations[0]).exists()
        return is_gone or (row.key not in forced and has_changed_since_listed(row))

    settled = {
        key
        for key, each in documents.items()
        if is_settled(each.row) and latest_original(project.home, key, kind)
    }
    for key in settled:
        yield key, attempt(_describe, documents[key])
    due = {key: each for key, each in documents.items() if key not in settled}
    on_cluster = project.settings.workers.scheduler  # A cluster may not see the source's folder.
    copied = {key: each for key, each in due.items() if not (each.row.remote or on_cluster)}
    yield from workers.run(partial(attempt, fetch_original), copied)
    with PoliteClient(project.settings.sources) as client:
        for key in (key for key in due if key not in copied):
            yield key, attempt(partial(fetch_original, client=client), due[key])


def fetch_original(document: Document, client: PoliteClient | None = None) -> Output:
    """Store a document's file under its hash, and add it to the document's versions if it is new."""
    history, original = document.read(document.kind.raw, Original), _fetch(document, client)
    if history and history[-1].sha256 == original.sha256:
        original = original.model_copy(update={"fetched": history.pop().fetched})
    document.write(document.kind.raw, Original, [*history, original])
    return _describe(document)


def _describe(document: Document) -> Output:
    *earlier, original = document.read(document.kind.raw, Original)
    metadata = {
        "from": original.location,
        "fetched": original.fetched,
        "bytes": original.size,
        "sha256": original.sha256,
        "earlier versions": len(earlier),
    }
    return Output(original.sha256, metadata)


def _fetch(document: Document, client: PoliteClient | None) -> Original:
    home, row = document.home, document.row
    max_bytes = int(document.settings.limits.file_megabytes * 1e6)
    arrival = partial_path(home.originals)
    try:
        if row.remote:
            assert client
            provenance, suffix = download(client, row.locations, arrival, max_bytes), ".pdf"
        else:
            path = Path(row.locations[0])
            if row.vanished:
                raise DocumentError("the file has left its folder, and the home no longer holds it")
            provenance, suffix = copy_file(path, arrival, max_bytes), path.suffix.lower()
        sha256, size = file_hash(arrival), arrival.stat().st_size
        with atomic_path(home.original(sha256 + suffix)) as temporary:
            arrival.replace(temporary)
    finally:
        delete(arrival)
    now = datetime.now(UTC).replace(microsecond=0)
    return Original(**dict(provenance), sha256=sha256, name=sha256 + suffix, size=size, fetched=now)
