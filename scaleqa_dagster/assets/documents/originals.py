"""raw_judgments: each file as it was fetched. Every version is kept."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from scaleqa_dagster.assets.documents.document import Document
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Original
from scaleqa_dagster.engine.document_cache import Outcome, Output, attempt
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.home.files import atomic_path, delete, file_hash, partial_path
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import download
from scaleqa_dagster.sources.folder import copy_file, stamp

RAW = "raw_judgments"


def latest_original(home: Home, key: str) -> Original | None:
    """Find the newest version of a judgment's file, if the home still holds it."""
    history = read_rows(home.table(RAW, key), Original)
    return history[-1] if history and home.original(history[-1].name).exists() else None


def stored_version(home: Home, key: str) -> str | None:
    """Give the hash of the bytes fetched before, which go on serving if a later fetch fails."""
    original = latest_original(home, key)
    return original.sha256 if original else None


def source_stamps(home: Home) -> dict[str, object]:
    """Give, by key, what changes when a source's file does. A local file is looked at now."""
    return {
        key: row.edition if row.remote else stamp(Path(row.locations[0]))
        for key, row in read_listing(home).items()
    }


def fetch_documents(
    project: Project, workers: Workers, documents: Mapping[str, Document], redo: bool
) -> Iterator[tuple[str, Outcome]]:
    """Copy local files in the workers. Download the rest here, where one client keeps to the rate limit."""
    on_cluster = project.settings.workers.scheduler  # A cluster may not see the source's folder.
    copied = {key: each for key, each in documents.items() if not (each.row.remote or on_cluster)}
    yield from workers.run(partial(attempt, fetch_original), copied)
    recorded = project.ledger.records(RAW)
    with PoliteClient(project.settings.sources) as client:
        for key in (key for key in documents if key not in copied):
            # A lost ledger is no reason to download again. Refreshes ask whether a file was replaced.
            fetch = partial(fetch_original, client=client, download_again=redo or key in recorded)
            yield key, attempt(fetch, documents[key])


def fetch_original(
    document: Document, client: PoliteClient | None = None, download_again: bool = True
) -> Output:
    """Store a judgment's file under its hash. A file that has left its folder stays as it was."""
    row, history = document.row, document.read(RAW, Original)
    is_settled = not download_again if row.remote else not Path(row.locations[0]).exists()
    if not (is_settled and latest_original(document.home, row.key)):
        original = _fetch(document, client)
        if history and history[-1].sha256 == original.sha256:
            original = original.model_copy(update={"fetched": history.pop().fetched})
        history.append(original)
        document.write(RAW, Original, history)
    *earlier, original = history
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
            provenance, suffix = copy_file(path, arrival, max_bytes), path.suffix.lower()
        sha256, size = file_hash(arrival), arrival.stat().st_size
        with atomic_path(home.original(sha256 + suffix)) as temporary:
            arrival.replace(temporary)
    finally:
        delete(arrival)
    now = datetime.now(UTC).replace(microsecond=0)
    return Original(**dict(provenance), sha256=sha256, name=sha256 + suffix, size=size, fetched=now)
