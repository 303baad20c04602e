"""Bringing per-document assets up to date. A document that fails does so alone."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

from scaleqa_dagster.engine.fingerprints import code_version, fingerprint
from scaleqa_dagster.engine.ledger import Work
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import DocumentError, Unavailable, UserError
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.pipeline.making import Document, Output, fetch_original
from scaleqa_dagster.pipeline.people import correction_hashes
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Listed
from scaleqa_dagster.pipeline.stages import CASES, RAW, STAGES, TEXT, Stage
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.sources.client import PoliteClient

Outcome = tuple[Output, float] | DocumentError
Runner = Callable[[Mapping[str, Document]], Iterator[tuple[str, Outcome]]]


class Update(NamedTuple):
    work: Work
    earlier: Work | None

    @property
    def redone(self) -> bool:
        return self.work is not self.earlier


def stale_inputs(
    project: Project, stage: Stage, rows: Mapping[str, Listed], retry: bool = False
) -> dict[str, str]:
    """The documents that the stage can work on and has not, each with the fingerprint of its inputs."""
    works = project.ledger.of(stage.name)
    on_disk = {path.stem for path in (project.home.tables / stage.name).glob("*.parquet")}
    stale = {}
    for key, inputs in _inputs(project, stage, rows).items():
        work = works.get(key)
        if work and work.reason:
            current = not retry and work.inputs == _failure_inputs(project, inputs)
        else:
            current = work is not None and work.inputs == inputs and key in on_disk
        if not current:
            stale[key] = inputs
    return stale


def update_stage(
    project: Project, stage: Stage, rows: Mapping[str, Listed], run: Runner, retry: bool = False
) -> Iterator[Update]:
    """Yield what is known of each document: first those left alone, then the rest as they finish."""
    ledger = project.ledger
    earlier = ledger.of(stage.name)
    stale = stale_inputs(project, stage, rows, retry)
    yield from (Update(earlier[key], earlier[key]) for key in rows if key in earlier and key not in stale)

    ledger.expire(stage.name, stale)
    documents = {key: Document(project.home, project.settings, rows[key]) for key in stale}
    with ledger.recording() as record:
        for key, outcome in reporting(run(documents), len(stale), stage.name):
            if isinstance(outcome, DocumentError):
                work = _failure(project, stage, key, stale[key], outcome, earlier.get(key))
            else:
                output, seconds = outcome
                inputs = stale[key] if output.complete else None
                work = Work.of(stage.name, key, inputs, output.version, output.facts, seconds)
            # Recorded only once the caller has told Dagster, so that a crash leaves nothing untold.
            yield Update(work, earlier.get(key))
            record(work)


def usual_runner(project: Project, stage: Stage, workers: Workers) -> Runner:
    return (
        partial(_fetch, project, workers)
        if stage is RAW
        else partial(workers.run, partial(timed, stage.make))
    )


def timed(make: Callable[[Document], Output], document: Document) -> Outcome:
    started = time.perf_counter()
    try:
        return make(document), time.perf_counter() - started
    except DocumentError as error:
        return error
    except (UserError, OSError, ImportError, sqlite3.Error):
        raise  # A full disk or a missing model is not the document's fault, and stops the run.
    except Exception as error:
        return Unavailable(f"unexpected {type(error).__name__}: {error}")


def blocked(project: Project, stage: Stage, rows: Mapping[str, Listed]) -> dict[str, str]:
    """The documents that lack something the stage is made from, each with the reason."""
    reasons = {}
    for earlier in reversed(STAGES):
        if earlier is not stage and stage in dependants(earlier):
            works = project.ledger.of(earlier.name)
            for key in rows:
                work = works.get(key)
                if not (work and work.version):
                    reasons[key] = (work and work.reason) or f"materialise {earlier.name} first"
    return reasons


def dependants(stage: Stage) -> list[Stage]:
    """The stage, and every stage made from it."""
    found = [stage]
    for later in (*STAGES, CASES):
        if any(earlier.name in later.needs for earlier in found):
            found.append(later)
    return found


def discard(project: Project, stage: Stage, keys: Collection[str]) -> None:
    for each in reversed(dependants(stage)):
        project.ledger.expire(each.name, keys)
        for table, key in product((each.name, *each.other_tables), keys):
            delete(project.home.table(table, key))
        project.ledger.forget(each.name, keys)


def discard_unlisted(project: Project, rows: Mapping[str, Listed]) -> None:
    discard(project, RAW, project.ledger.of(RAW.name).keys() - rows.keys())


def _inputs(project: Project, stage: Stage, rows: Mapping[str, Listed]) -> dict[str, str]:
    if stage is RAW:
        return {key: fingerprint(row.stamp, row.edition) for key, row in rows.items()}
    common = fingerprint(code_version("pipeline/making.py", *stage.code), stage.settings(project.settings))
    upstream = [project.ledger.versions(name) for name in stage.needs]
    corrections = correction_hashes(project.home) if stage is TEXT else {}
    return {
        key: fingerprint(common, corrections.get(key) or [versions[key] for versions in upstream])
        for key in rows
        if all(key in versions for versions in upstream)
    }


def _failure_inputs(project: Project, inputs: str) -> str:
    """Raising a limit gives failed documents another try, and redoes none of the others."""
    return fingerprint(inputs, project.settings.limits)


def _failure(
    project: Project, stage: Stage, key: str, inputs: str, error: DocumentError, earlier: Work | None
) -> Work:
    settled = None if isinstance(error, Unavailable) else _failure_inputs(project, inputs)
    if stage is RAW and earlier and earlier.version:
        # The bytes fetched before are still a judgment, and go on serving.
        return earlier._replace(inputs=settled, reason=str(error))
    discard(project, stage, [key])
    return Work(stage.name, key, settled, None, str(error))


def _fetch(
    project: Project, workers: Workers, documents: Mapping[str, Document]
) -> Iterator[tuple[str, Outcome]]:
    """One client in this process keeps to the rate limit. A cluster may not see the source's folder."""
    on_cluster = project.settings.workers.scheduler
    copied = {key: each for key, each in documents.items() if not (each.row.remote or on_cluster)}
    yield from workers.run(partial(timed, fetch_original), copied)
    with PoliteClient(project.settings.sources) as client:
        for key in (key for key in documents if key not in copied):
            yield key, timed(partial(fetch_original, client=client), documents[key])
