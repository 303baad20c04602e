"""judgment_listing and statute_listing: all that a source has ever listed, under keys that never change."""

import logging
from bisect import bisect_right
from datetime import UTC, datetime

from scaleqa_dagster.assets.documents.originals import latest_original
from scaleqa_dagster.assets.listing.asking import Answers, has_real_rows
from scaleqa_dagster.assets.listing.folders import FolderMerge
from scaleqa_dagster.assets.listing.removals import read_removals
from scaleqa_dagster.assets.listing.sources import (
    SAMPLE,
    SITES,
    Scrape,
    SourceHistory,
    is_folder,
    read_source_history,
    write_source_history,
)
from scaleqa_dagster.assets.listing.table import read_listing, write_listing
from scaleqa_dagster.assets.rows import REMOTE, Listed
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, delete_partial
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE, DocumentKind
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import has_changed
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.sources.models import Entry, SourceListing

log = logging.getLogger(__name__)


def clear_half_written(home: Home) -> None:
    """Delete what a killed run left."""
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


def refresh_listing(project: Project, kind: DocumentKind, answers: Answers, limit: int = 0) -> Built:
    """Merge what the sources of one kind answered into its listing. The judgments' must come first."""
    home = project.home
    before, history = read_listing(home, kind), read_source_history(home, kind)
    answered = [name for name, answer in answers.items() if not isinstance(answer, UserError)]
    holds_sample = any(row.source == SAMPLE for row in before.values())
    wants_sample = SAMPLE in answered if answered else holds_sample
    if kind == STATUTE:
        wants_sample = wants_sample and not has_real_rows(home, JUDGMENT)
    rows = {removal.row.key: removal.row for removal in read_removals(home, kind)} | before
    rows = {key: row for key, row in rows.items() if (row.source == SAMPLE) == wants_sample}

    scrapes = {scrape.source: scrape for scrape in history.scrapes}
    arrival = max((row.arrival for row in rows.values()), default=0) + 1
    for name, answer in answers.items():
        last = scrapes.get(name) or Scrape(source=name)
        if isinstance(answer, UserError):
            scrapes[name] = last.model_copy(update={"error": str(answer)})
        else:
            scrapes[name] = _merge(project, kind, rows, last, answer, limit, arrival)
    if kind == JUDGMENT and holds_sample and not wants_sample:
        _clear_sample(project)

    is_local = all(is_folder(name, kind) for name in answered)
    remote = [] if is_local else [key for key, row in before.items() if row.remote]
    replaced, cursor = _recheck_files(project, kind, remote, history.rechecked_up_to)
    for key in replaced:
        rows[key] = rows[key].model_copy(update={"edition": rows[key].edition + 1, "arrival": arrival})

    in_use = {row.source for row in rows.values()}.union(answers, SITES[kind])
    kept = [scrape for name, scrape in scrapes.items() if name in in_use]
    write_source_history(home, SourceHistory(scrapes=kept, rechecked_up_to=cursor), kind)
    removed = removed_keys(home, kind)
    after = {key: row for key, row in rows.items() if key not in removed}
    if list(after.values()) != list(before.values()) or removed or not home.table(kind.listing).exists():
        write_listing(home, after.values(), kind)
    metadata = {
        kind.plural: len(after),
        "new": len(after.keys() - before.keys()),
        "replaced at the server": len(replaced),
        "sources": [dict(scrape) | {"passed_over": len(scrape.passed_over)} for scrape in kept],
        "preview": [{"key": row.key, "file": row.file} for row in list(after.values())[-10:]],
    }
    return Built(fingerprint(after), metadata, [home.table(kind.listing)])


def _clear_sample(project: Project) -> None:
    """Empty the home, since invented judgments must never turn up among real ones, nor a model of them.

    Which Acts it holds is kept, for they may be real.
    """
    log.info("Real judgments replace the fictional sample in this home")
    home = project.home
    project.ledger.clear()
    tables = [path for path in home.tables.iterdir() if path.stem not in (STATUTE.listing, STATUTE.raw)]
    # The listing goes last, so that a run which is killed here clears the rest next time.
    tables.sort(key=lambda path: path.stem == JUDGMENT.listing)
    for path in [home.index, home.figures, home.results, *home.models.glob("*_model-*"), *tables]:
        delete(path)


def _merge(
    project: Project,
    kind: DocumentKind,
    rows: dict[str, Listed],
    last: Scrape,
    listing: SourceListing,
    limit: int,
    arrival: int,
) -> Scrape:
    entries, forgotten = listing.entries, 0
    if is_folder(last.source, kind):
        forgotten = FolderMerge(project, kind, rows, last.source, arrival).merge(entries, limit)
    else:
        _merge_site(kind, rows, last.source, entries[: limit or None], arrival)
    return Scrape(
        source=last.source,
        at=datetime.now(UTC),
        listed=len(entries),
        listed_before=last.listed - forgotten,
        newest=max((entry.details.decided for entry in entries if entry.details.decided), default=None),
        warning=listing.warning,
        passed_over=listing.passed_over,
    )


def _merge_site(
    kind: DocumentKind, rows: dict[str, Listed], source: str, entries: list[Entry], arrival: int
) -> None:
    for entry in entries:
        identity = REMOTE + entry.identity
        other_keys = (
            make_key(other.rpartition("/")[2], REMOTE + other, kind) for other in entry.other_identities
        )
        own_key = make_key(entry.file, identity, kind)
        key = next(filter(rows.__contains__, [own_key, *other_keys]), own_key)
        known = rows.get(key)
        if known and known.source != source:
            locations = list(dict.fromkeys(known.locations + entry.locations))
            rows[key] = known.model_copy(update={"locations": locations})
        else:
            edition, first_seen = (known.edition, known.arrival) if known else (0, arrival)
            row = Listed(**dict(entry), key=key, source=source, edition=edition, arrival=first_seen)
            rows[key] = row.model_copy(update={"identity": identity})


def _recheck_files(
    project: Project, kind: DocumentKind, remote: list[str], cursor: str
) -> tuple[list[str], str]:
    """Ask the servers about the files after the cursor. Give the replaced ones, and the next cursor."""
    settings = project.settings.sources
    keys = sorted(project.home.stored_keys(kind.raw).intersection(remote))
    start = bisect_right(keys, cursor)
    turn = (keys[start:] + keys[:start])[: settings.recheck_files]
    if not turn:
        return [], cursor
    replaced = []
    with PoliteClient(settings) as client:
        for key in reporting(turn, len(turn), "asking whether files were replaced"):
            if (original := latest_original(project.home, key, kind)) and has_changed(client, original):
                replaced.append(key)
    return replaced, turn[-1]
