"""judgment_listing: every judgment that a source has ever listed, under a key that never changes."""

import json
import logging
import os
import time
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import WHOLE, Work
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, delete_partial, file_hash
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.pipeline import people
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import REMOTE, Listed
from scaleqa_dagster.pipeline.sources import SAMPLE, SITES, is_folder, list_source, recheck_files, source_name
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.sources.models import Entry

LISTING = "judgment_listing"

log = logging.getLogger(__name__)


class Scrape(BaseModel, frozen=True):
    """What the latest refresh of one source saw."""

    source: str
    at: datetime | None = None  # When it last answered.
    listed: int = 0
    listed_before: int = 0
    newest: date | None = None
    error: str | None = None


def read_listing(home: Home) -> dict[str, Listed]:
    """In the order in which the home first saw them, and without the removed ones."""
    removed = people.removed_keys(home)
    return {row.key: row for row in read_rows(home.table(LISTING), Listed) if row.key not in removed}


def write_listing(home: Home, rows: Sequence[Listed]) -> None:
    removed = people.removed_keys(home)
    write_rows(home.table(LISTING), Listed, [row for row in rows if row.key not in removed])


def read_scrapes(project: Project) -> dict[str, Scrape]:
    return {row["source"]: Scrape(**row) for row in project.ledger.facts(LISTING).get("sources", [])}


def known_sources(project: Project) -> list[str]:
    return [source_name(project.settings.source)] if project.settings.source else list(read_scrapes(project))


def refresh_listing(project: Project, source: str = "", limit: int = 0) -> Work:
    home, started = project.home, time.perf_counter()
    delete_partial(home.originals, home.tables, home.models, home.figures, home.index, home.cache)
    names = [source_name(source)] if source else known_sources(project) or ["mirror"]
    before = read_listing(home)
    wants_sample, holds_sample = SAMPLE in names, any(row.source == SAMPLE for row in before.values())
    if wants_sample and before and not holds_sample:
        raise UserError(f"{home.root} holds real judgments, so give the fictional sample another --home.")
    rows = {removal.row.key: removal.row for removal in people.removals(home)} | before
    rows = {key: row for key, row in rows.items() if (row.source == SAMPLE) == wants_sample}
    scrapes = read_scrapes(project)
    for name in names:
        scrapes[name] = _scrape(project, rows, scrapes.get(name) or Scrape(source=name), limit)
    latest = [scrapes[name] for name in names]
    if all(scrape.error for scrape in latest):
        if work := project.ledger.whole(LISTING):
            # `status` and the checks should show that a source which used to answer no longer does.
            known = [scrapes[name].model_dump(mode="json") for name in read_scrapes(project)]
            project.ledger.record([work._replace(facts_json=json.dumps(work.facts | {"sources": known}))])
        raise UserError(" ".join(scrape.error or "" for scrape in latest))
    if holds_sample and not wants_sample:
        _clear_sample(project)

    cursor = project.ledger.facts(LISTING).get("rechecked up to", "")
    remote = [] if all(map(is_folder, names)) else [key for key, row in before.items() if row.remote]
    replaced, cursor = recheck_files(project, remote, cursor)
    for key in replaced:
        rows[key] = rows[key].model_copy(update={"edition": rows[key].edition + 1})

    write_listing(home, list(rows.values()))
    after = read_listing(home)
    in_use = {row.source for row in rows.values()}.union(names, SITES)
    facts = {
        "judgments": len(after),
        "new": len(after.keys() - before.keys()),
        "replaced at the server": len(replaced),
        "rechecked up to": cursor,
        "sources": [scrape.model_dump(mode="json") for name, scrape in scrapes.items() if name in in_use],
        "preview": [{"key": row.key, "file": row.file} for row in list(after.values())[-10:]],
    }
    work = Work.of(LISTING, WHOLE, None, fingerprint(after), facts, time.perf_counter() - started)
    project.ledger.record([work])
    return work


def _clear_sample(project: Project) -> None:
    """Invented judgments must never turn up among real ones, nor a model tuned on them."""
    log.info("Real judgments replace the fictional sample in this home")
    home = project.home
    project.ledger.clear()
    for path in [home.index, home.figures, *home.models.glob("*_model-*"), home.tables]:
        delete(path)


def _scrape(project: Project, rows: dict[str, Listed], last: Scrape, limit: int) -> Scrape:
    try:
        entries = list_source(project, last.source)
    except UserError as error:
        return last.model_copy(update={"error": str(error)})
    if is_folder(last.source):
        _merge_folder(project, rows, last.source, entries, limit)
    else:
        _merge_site(rows, last.source, entries[: limit or None])
    return Scrape(
        source=last.source,
        at=datetime.now(UTC),
        listed=len(entries),
        listed_before=last.listed,
        newest=max((entry.details.decided for entry in entries if entry.details.decided), default=None),
    )


def _merge_site(rows: dict[str, Listed], source: str, entries: list[Entry]) -> None:
    for entry in entries:
        identity = REMOTE + entry.identity
        key = make_key(entry.file, identity)
        known = rows.get(key)
        if known and known.source != source:
            locations = list(dict.fromkeys(known.locations + entry.locations))
            rows[key] = known.model_copy(update={"locations": locations})
        else:
            row = Listed(**dict(entry), key=key, source=source, edition=known.edition if known else 0)
            rows[key] = row.model_copy(update={"identity": identity})


def _merge_folder(
    project: Project, rows: dict[str, Listed], source: str, entries: list[Entry], limit: int
) -> None:
    earlier = {row.identity: row.key for row in rows.values() if row.source == source}
    hashes = project.ledger.versions("raw_judgments")
    for entry in entries[: limit or None]:
        key = earlier.pop(entry.identity, None) or make_key(entry.file, entry.identity)
        known = rows.get(key)
        if known and known.source != source:
            # A moved folder keeps its keys, but two folders may each hold their own judgment1.pdf.
            path = Path(entry.locations[0])
            if not (os.access(path, os.R_OK) and path.is_file() and file_hash(path) == hashes.get(key)):
                key = make_key(entry.file, f"{source}/{entry.identity}")
            elif Path(known.locations[0]).exists():
                continue
        rows[key] = Listed(**dict(entry), key=key, source=source)

    # Deleting a file that could not be read is how people clear its failure. Any other row stays.
    unreadable = {key for key, work in project.ledger.of("judgment_text").items() if work.reason}
    for identity in earlier.keys() - {entry.identity for entry in entries}:
        if earlier[identity] in unreadable or earlier[identity] not in hashes:
            del rows[earlier[identity]]
