"""judgment_listing: every judgment that a source has ever listed, under a key that never changes."""

import logging
from bisect import bisect_right
from datetime import UTC, datetime

from scaleqa_dagster.assets.documents.originals import RAW, latest_original
from scaleqa_dagster.assets.listing.folders import merge_folder
from scaleqa_dagster.assets.listing.removals import read_removals
from scaleqa_dagster.assets.listing.sources import (
    SAMPLE,
    SITES,
    Scrape,
    SourceHistory,
    is_folder,
    known_sources,
    list_source,
    omissions,
    read_source_history,
    source_name,
)
from scaleqa_dagster.assets.listing.table import LISTING, read_listing, write_listing
from scaleqa_dagster.assets.rows import REMOTE, Listed
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, delete_partial
from scaleqa_dagster.home.results import write_result
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import has_changed
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.sources.models import Entry

WHERE_TO_START = (
    "To start from other judgments, give `scaleqa run` a --source, or the job `refresh` a `source`."
)

log = logging.getLogger(__name__)


def refresh_listing(project: Project, source: str = "", limit: int = 0) -> Built:
    """List the source, or else every source of the home, or else the mirror, and merge what they hold."""
    home = project.home
    delete_partial(
        home.originals,
        home.tables,
        home.results,
        home.models,
        home.figures,
        home.index,
        home.translation,
        home.cache,
    )
    named = [source_name(source)] if source else known_sources(project)
    before, history = read_listing(home), read_source_history(home)
    # Only a new home turns to the mirror, and not one whose sources were all forgotten.
    names = named or ([] if home.sources.exists() else ["mirror"])
    holds_sample = any(row.source == SAMPLE for row in before.values())
    wants_sample = SAMPLE in names if names else holds_sample
    if wants_sample and before and not holds_sample:
        raise UserError(f"{home.root} holds real judgments, so give the fictional sample another --home.")
    rows = {removal.row.key: removal.row for removal in read_removals(home)} | before
    rows = {key: row for key, row in rows.items() if (row.source == SAMPLE) == wants_sample}

    scrapes = {scrape.source: scrape for scrape in history.scrapes}
    arrival = max((row.arrival for row in rows.values()), default=0) + 1
    for name in names:
        scrapes[name] = _scrape(project, rows, scrapes.get(name) or Scrape(source=name), limit, arrival)
    if names and all(scrapes[name].error for name in names):
        if history.scrapes:  # `status` and the checks should show that a known source no longer answers.
            known = [scrapes[scrape.source] for scrape in history.scrapes]
            write_result(home.sources, history.model_copy(update={"scrapes": known}))
        errors = [str(scrapes[name].error) for name in names]
        raise UserError(" ".join(errors if named else [*errors, WHERE_TO_START]))
    if holds_sample and not wants_sample:
        _clear_sample(project)

    remote = [] if all(map(is_folder, names)) else [key for key, row in before.items() if row.remote]
    replaced, cursor = _recheck_files(project, remote, history.rechecked_up_to)
    for key in replaced:
        rows[key] = rows[key].model_copy(update={"edition": rows[key].edition + 1, "arrival": arrival})

    in_use = {row.source for row in rows.values()}.union(names, SITES)
    kept = [scrape for name, scrape in scrapes.items() if name in in_use]
    write_result(home.sources, SourceHistory(scrapes=kept, rechecked_up_to=cursor))
    write_listing(home, rows.values())
    after = read_listing(home)
    metadata = {
        "judgments": len(after),
        "new": len(after.keys() - before.keys()),
        "replaced at the server": len(replaced),
        "sources": [dict(scrape) | {"passed_over": len(scrape.passed_over)} for scrape in kept],
        "preview": [{"key": row.key, "file": row.file} for row in list(after.values())[-10:]],
    }
    return Built(fingerprint(after), metadata, [home.table(LISTING)])


def _clear_sample(project: Project) -> None:
    """Empty the home, since invented judgments must never turn up among real ones, nor a model of them."""
    log.info("Real judgments replace the fictional sample in this home")
    home = project.home
    project.ledger.clear()
    for path in [home.index, home.figures, home.results, *home.models.glob("*_model-*"), home.tables]:
        delete(path)


def _scrape(project: Project, rows: dict[str, Listed], last: Scrape, limit: int, arrival: int) -> Scrape:
    try:
        entries = list_source(project, last.source)
    except UserError as error:
        return last.model_copy(update={"error": str(error)})
    forgotten = 0
    if is_folder(last.source):
        forgotten = merge_folder(project, rows, last.source, entries, limit, arrival)
    else:
        _merge_site(rows, last.source, entries[: limit or None], arrival)
    return Scrape(
        source=last.source,
        at=datetime.now(UTC),
        listed=len(entries),
        listed_before=last.listed - forgotten,
        newest=max((entry.details.decided for entry in entries if entry.details.decided), default=None),
        **omissions(last.source),
    )


def _merge_site(rows: dict[str, Listed], source: str, entries: list[Entry], arrival: int) -> None:
    for entry in entries:
        identity = REMOTE + entry.identity
        other_keys = (make_key(other.rpartition("/")[2], REMOTE + other) for other in entry.other_identities)
        own_key = make_key(entry.file, identity)
        key = next(filter(rows.__contains__, [own_key, *other_keys]), own_key)
        known = rows.get(key)
        if known and known.source != source:
            locations = list(dict.fromkeys(known.locations + entry.locations))
            rows[key] = known.model_copy(update={"locations": locations})
        else:
            edition, first_seen = (known.edition, known.arrival) if known else (0, arrival)
            row = Listed(**dict(entry), key=key, source=source, edition=edition, arrival=first_seen)
            rows[key] = row.model_copy(update={"identity": identity})


def _recheck_files(project: Project, remote: list[str], cursor: str) -> tuple[list[str], str]:
    """Ask the servers about the files after the cursor. Give the replaced ones, and the next cursor."""
    settings = project.settings.sources
    keys = sorted(project.home.stored_keys(RAW).intersection(remote))
    start = bisect_right(keys, cursor)
    turn = (keys[start:] + keys[:start])[: settings.recheck_files]
    if not turn:
        return [], cursor
    replaced = []
    with PoliteClient(settings) as client:
        for key in reporting(turn, len(turn), "asking whether files were replaced"):
            if (original := latest_original(project.home, key)) and has_changed(client, original):
                replaced.append(key)
    return replaced, turn[-1]
