"""What a home holds, and what it lacks."""

from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.pipeline.judgments import judgments_with_duplicates
from scaleqa_dagster.pipeline.listing import Scrape, read_listing, read_scrapes
from scaleqa_dagster.pipeline.people import correction_hashes, removed_keys
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.quality import CHECKS
from scaleqa_dagster.pipeline.serving import restorable
from scaleqa_dagster.pipeline.stages import STAGES, TEXT
from scaleqa_dagster.pipeline.steps import STEPS


class Failure(BaseModel, frozen=True):
    file: str
    reason: str
    key: str
    asset: str


class Coverage(BaseModel, frozen=True):
    court: str | None
    year: int | None
    judgments: int


class Asset(BaseModel, frozen=True):
    name: str
    seconds: float | None  # For a per-document asset, summed over the documents. None: not made.
    skipped: str | None = None


class Status(BaseModel, frozen=True):
    home: str
    judgments: int  # How many were read, duplicates included.
    failed: list[Failure]
    listed: int
    waiting: int
    duplicates: int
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
    home, ledger = project.home, project.ledger
    rows = read_listing(home)
    works = {stage.name: ledger.of(stage.name) for stage in STAGES}
    failed = [
        Failure(file=rows[key].file, reason=work.reason, key=key, asset=name)
        for name in works
        for key, work in works[name].items()
        if work.reason and key in rows
    ]
    read = {key for key, work in works[TEXT.name].items() if work.version and key in rows}
    judgments = [row for row in judgments_with_duplicates(home).values() if row.key in rows]
    coverage = Counter(
        (row.court, row.decided.year if row.decided else None) for row in judgments if not row.duplicate_of
    )
    missing = (row.details.decided for key, row in rows.items() if key not in read)
    assets = [
        Asset(name=name, seconds=round(sum(work.seconds for work in done.values()), 1) if done else None)
        for name, done in works.items()
    ]
    for name in STEPS:
        work = ledger.whole(name)
        assets.append(
            Asset(
                name=name,
                seconds=work.seconds if work and work.version else None,
                skipped=work and work.reason,
            )
        )
    decisions = ledger.facts("serving_models").get("decisions", [])
    options = home.remembered_options()
    return Status(
        home=str(home.root),
        judgments=len(read),
        failed=failed,
        listed=len(rows),
        waiting=len(rows.keys() - read - {failure.key for failure in failed}),
        duplicates=len(judgments) - coverage.total(),
        corrected=len(correction_hashes(home).keys() & rows.keys()),
        removed=len(removed_keys(home)),
        searchable=ledger.facts("search_index").get("judgments", 0),
        fictional=any(row.fictional for row in judgments),
        coverage=[
            Coverage(court=court, year=year, judgments=coverage[court, year])
            for court, year in sorted(coverage, key=lambda pair: (pair[0] or "~", pair[1] or 9999))
        ],
        missing_by_year=Counter(sorted(str(day.year) if day else "undated" for day in missing)),
        sources=list(read_scrapes(project).values()),
        warnings=[problem for check in CHECKS for problem in check.problems(project)],
        model=ledger.facts("search_index").get("model"),
        model_reason=ledger.facts("serving_models").get("why"),
        static_reason=next((row["why"] for row in decisions if row["model"] == "static_model"), None),
        restorable=list(restorable(home).values()),
        options=[f"preset={options.preset}"] * bool(options.preset) + options.assignments,
        assets=assets,
    )
