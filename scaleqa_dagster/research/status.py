"""What a home holds, and what it lacks."""

from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates
from scaleqa_dagster.assets.listing.sources import (
    Scrape,
    incomplete_sources,
    read_source_history,
    stalled_sources,
)
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.models.trained import INTER, STATIC
from scaleqa_dagster.assets.serving.index import read_index_summary
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.people import correction_hashes, removed_keys
from scaleqa_dagster.research.restoring import restorable


class Failure(BaseModel, frozen=True):
    """One file that could not be read."""

    file: str
    reason: str
    key: str
    asset: str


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
    warnings: list[str]
    model: str | None
    model_reason: str | None
    static_reason: str | None
    restorable: list[str]  # The models that served before, which `scaleqa restore` brings back.
    options: list[str]
    assets: list[Asset]


def read_status(project: Project) -> Status:
    """Gather a home's counts, failures, warnings and models in service."""
    home, rows, troubled = project.home, read_listing(project.home), project.ledger.troubled_records()
    withheld = {record.key for record in troubled if record.withheld and record.key in rows}
    rows = {key: row for key, row in rows.items() if key not in withheld}
    failed = [
        Failure(file=rows[record.key].file, reason=record.reason, key=record.key, asset=record.asset)
        for record in sorted(troubled)
        if record.reason and record.key in rows
    ]
    read = home.stored_keys("judgment_text") & rows.keys()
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
        failed=failed,
        listed=len(rows),
        waiting=len(rows.keys() - read - {failure.key for failure in failed}),
        duplicates=sum(bool(row.duplicate_of) and not row.superseded for row in judgments),
        superseded=sum(row.superseded for row in judgments),
        corrected=len(correction_hashes(home).keys() & rows.keys()),
        removed=len(removed_keys(home) | withheld),
        searchable=index.judgments if index else 0,
        fictional=any(row.fictional for row in judgments),
        coverage=[
            Coverage(court=court, year=year, judgments=coverage[court, year])
            for court, year in sorted(coverage, key=lambda pair: (pair[0] or "~", pair[1] or 9999))
        ],
        missing_by_year=Counter(sorted(str(day.year) if day else "undated" for day in missing)),
        sources=read_source_history(home).scrapes,
        warnings=[*incomplete_sources(project), *stalled_sources(project), *read_warnings(project)],
        model=index.models if index else None,
        model_reason=reasons.get(INTER),
        static_reason=reasons.get(STATIC),
        restorable=list(restorable(home).values()),
        options=[f"preset={options.preset}"] * bool(options.preset) + options.assignments,
        assets=assets,
    )
