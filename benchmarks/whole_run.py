"""A first run with all its training, and the refreshes after it."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
from dagster import RunRecord
from measuring import QUESTIONS, Bench, copy_files, duration, table

from scaleqa_dagster.api import Library
from scaleqa_dagster.assets.serving.additions import MOST_ADDED, MOST_SHARE
from scaleqa_dagster.engine.jobs import job_order
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.launching import open_instance

SHORTEST_SHOWN = 3  # Seconds. Shorter jobs are mostly Dagster's own work.


def held_back(files: list[Path]) -> int:
    """Say how many files the first run leaves for `refreshes`: one, and then half of what can be added."""
    return 1 + int(min(MOST_ADDED, MOST_SHARE * len(files)) // 2)


def first_run(bench: Bench, files: list[Path], acts: Path) -> str:
    """Run the whole pipeline on an empty home."""
    copy_files(files[held_back(files) :], bench.folder)
    started = time.time()
    run = bench.scaleqa("run", "--source", bench.folder, "--acts", acts)
    index, statutes = Library(bench.home).index, bench.status()["statutes"]["read"]
    rows = [[f"`{job}`", duration(spent)] for job, spent in job_seconds(bench.home).items()]
    return (
        f"On {len(index.judgments):,} judgments with {len(index.passages):,} passages, and {statutes} "
        f"statutes, the first run took {duration(run.seconds)} and {run.gigabytes:.1f} GB.\n"
        f"Search worked after {duration(_end_of(bench.home, 'serving', started) - started)}.\n\n"
        + table(["Job", "Time"], rows)
    )


def refreshes(bench: Bench, files: list[Path]) -> str:
    """Run with nothing new, with one new judgment, and with many, whose results are held to a rebuild's."""
    idle, before = bench.scaleqa("run"), bench.status()["searchable"]
    copy_files(files[:1], bench.folder)
    started = time.time()
    one = bench.scaleqa("run")
    searchable = _end_of(bench.home, "additions", started) - started
    if bench.status()["searchable"] != before + 1:
        raise SystemExit(f"{files[0]} did not become searchable.")

    copy_files(files[1 : held_back(files)], bench.folder)
    many, library = bench.scaleqa("run", "--until", "index_additions"), Library(bench.home)
    added, early = library.index.manifest.added, _top_tens(library)
    bench.scaleqa("run")
    pairs = list(zip(early, _top_tens(library), strict=True))
    shared = [len(set(first) & set(second)) for first, second in pairs]
    rows = [
        ["Nothing new", idle, ""],
        [
            "One new judgment, until it is searchable",
            duration(searchable),
            f"{searchable / idle.seconds:.1f}×",
        ],
        ["The same, until every asset is up to date", one, f"{one.seconds / idle.seconds:.0f}×"],
        [f"{added} new judgments, until they are searchable", many, f"{many.seconds / idle.seconds:.1f}×"],
    ]
    return (
        f"{table(['A later run', 'Time', 'Against a run with nothing new'], rows)}\n\n"
        f"With those {added} added, {len(pairs)} questions were searched before and after the rebuild. Their "
        f"top tens had {np.mean(shared):.1f} judgments\nin common on average, and never fewer than "
        f"{min(shared)}. The first result was the same for {sum(a[0] == b[0] for a, b in pairs)} of them."
    )


def job_seconds(home: Path) -> dict[str, float]:
    """Sum the time of each job that a home has run, unless it is short."""
    spent: Counter[str] = Counter()
    for record in _runs(home):
        spent[record.dagster_run.job_name] += record.end_time - record.start_time
    return {job: spent[job] for job in job_order(Home(home).settings()) if spent[job] >= SHORTEST_SHOWN}


def _end_of(home: Path, job: str, since: float) -> float:
    ends = (each.end_time for each in _runs(home) if each.dagster_run.job_name == job)
    return min(end for end in ends if end > since)


def _runs(home: Path) -> list[RunRecord]:
    with open_instance(Home(home)) as instance:
        return list(instance.get_run_records())


def _top_tens(library: Library) -> list[list[str]]:
    return [[result.key for result in library.search(question).results] for question in QUESTIONS]
