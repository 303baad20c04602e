"""What a home holds, and what it lacks."""

from collections import Counter
from typing import NamedTuple, Self

from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates
from scaleqa_dagster.assets.listing.sources import (
    SAMPLE,
    Scrape,
    incomplete_sources,
    read_source_history,
    stalled_sources,
)
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.models.trained import INTER, STATIC
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.assets.serving.index import read_index_summary
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.engine.ledger import Record
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE, DocumentKind
from scaleqa_dagster.home.people import correction_hashes, removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.research.restoring import restorable


class Failure(BaseModel, frozen=True):
    """One file that could not be read."""

    file: str
    reason: str
    key: str
    asset: str
    kind: str  # "judgment" or "statute".


class Coverage(BaseModel, frozen=True):
    """How many distinct judgments one court gave in one year."""

    court: str | None
    year: int | None
    judgments: int


class Asset(BaseModel, frozen=True):
    """How long an asset took, or why it was skipped."""

    name: str
    seconds: float | None  # For a per-document asset, summed over the documents. None: skipped.
    skipped: str | None = None


class Statutes(BaseModel, frozen=True):
    """How many statutes' files a home holds. Those that failed are among the status's failures."""

    read: int
    listed: int
    waiting: int
    removed: int
    fictional: bool
    sources: list[Scrape]


class Status(BaseModel, frozen=True):
    """What `scaleqa status` shows."""

    home: str
    judgments: int  # How many were read, duplicates included.
    failed: list[Failure]
    listed: int
    waiting: int
    duplicates: int
    superseded: int  # Earlier versions of a judgment whose words have since changed.
    corrected: int
    removed: int
    searchable: int
    fictional: bool
    coverage: list[Coverage]
    missing_by_year: dict[str, int]  # Listed but not read, by the listing's date.
    sources: list[Scrape]
    statutes: Statutes
    warnings: list[str]
    model: str | None
    model_reason: str | None
    static_reason: str | None
    restorable: list[str]  # The models that served before, which `scaleqa restore` brings back.
    options: list[str]
    assets: list[Asset]


class _Holding(NamedTuple):
    """What became of the listed documents of one kind."""

    rows: dict[str, Listed]
    read: set[str]
    failed: list[Failure]
    waiting: int
    removed: int

    @classmethod
    def of(cls, home: Home, kind: DocumentKind, troubled: list[Record]) -> Self:
        rows = read_listing(home, kind)
        withheld = {record.key for record in troubled if record.withheld and record.key in rows}
        rows = {key: row for key, row in rows.items() if key not in withheld}
        failed = [
            Failure(
                file=rows[each.key].file, reason=each.reason, key=each.key, asset=each.asset, kind=kind.noun
            )
            for each in sorted(troubled)
            if each.reason and each.key in rows
        ]
        read = home.stored_keys(kind.read) & rows.keys()
        waiting = rows.keys() - read - {failure.key for failure in failed}
        return cls(rows, read, failed, len(waiting), len(removed_keys(home, kind) | withheld))


def read_status(project: Project) -> Status:
    """Gather a home's counts, failures, warnings and models in service."""
    home, troubled = project.home, project.ledger.troubled_records()
    held, acts = (_Holding.of(home, kind, troubled) for kind in (JUDGMENT, STATUTE))
    rows, read = held.rows, held.read
    judgments = [row for row in judgments_with_duplicates(home).values() if row.key in rows]
    coverage = Counter(
        (row.court, row.decided.year if row.decided else None) for row in judgments if not row.duplicate_of
    )
    missing = (row.details.decided for key, row in rows.items() if key not in read)
    skipped = {record.asset: record.reason for record in troubled if not record.key}
    assets = [
        Asset(name=name, seconds=seconds and round(seconds, 1), skipped=skipped.get(name))
        for name, seconds in project.ledger.seconds().items()
    ]
    index, selection = read_index_summary(home), read_selection(home)
    reasons = {decision.model: decision.why for decision in selection.decisions} if selection else {}
    options = home.remembered_options()
    return Status(
        home=str(home.root),
        judgments=len(read),
        failed=held.failed + acts.failed,
        listed=len(rows),
        waiting=held.waiting,
        duplicates=sum(bool(row.duplicate_of) and not row.superseded for row in judgments),
        superseded=sum(row.superseded for row in judgments),
        corrected=len(correction_hashes(home).keys() & rows.keys()),
        removed=held.removed,
        searchable=index.judgments if index else 0,
        fictional=any(row.fictional for row in judgments),
        coverage=[
            Coverage(court=court, year=year, judgments=coverage[court, year])
            for court, year in sorted(coverage, key=lambda pair: (pair[0] or "~", pair[1] or 9999))
        ],
        missing_by_year=Counter(sorted(str(day.year) if day else "undated" for day in missing)),
        sources=read_source_history(home).scrapes,
        statutes=Statutes(
            read=len(acts.read),
            listed=len(acts.rows),
            waiting=acts.waiting,
            removed=acts.removed,
            fictional=any(row.source == SAMPLE for row in acts.rows.values()),
            sources=read_source_history(home, STATUTE).scrapes,
        ),
        warnings=[
            *incomplete_sources(project, JUDGMENT),
            *incomplete_sources(project, STATUTE),
            *stalled_sources(project),
            *read_warnings(project),
        ],
        model=index.models if index else None,
        model_reason=reasons.get(INTER),
        static_reason=reasons.get(STATIC),
        restorable=list(restorable(home).values()),
        options=[f"preset={options.preset}"] * bool(options.preset) + options.assignments,
        assets=assets,
    )
