"""Bringing per-document assets up to date. A document that fails does so alone."""

import logging
import time
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from scaleqa_dagster.errors import DocumentError, Unavailable, UserError
from scaleqa_dagster.files import delete
from scaleqa_dagster.fingerprints import code_version, fingerprint
from scaleqa_dagster.ledger import Work
from scaleqa_dagster.pipeline.people import correction_hashes
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Listed
from scaleqa_dagster.pipeline.stages import CASES, RAW, STAGES, TEXT, Document, Output, Stage, fetch_original
from scaleqa_dagster.pipeline.workers import Workers
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.sources.client import PoliteClient

log = logging.getLogger(__name__)

Timed = tuple[Output, float]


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
    project: Project, stage: Stage, rows: Mapping[str, Listed], workers: Workers, retry: bool = False
) -> Iterator[Update]:
    """Yield what is known of each document: first those left alone, then the rest as they finish."""
    ledger = project.ledger
    earlier = ledger.of(stage.name)
    stale = stale_inputs(project, stage, rows, retry)
    yield from (Update(earlier[key], earlier[key]) for key in rows if key in earlier and key not in stale)

    ledger.expire(stage.name, stale)
    documents = {key: Document(project.home, project.settings, rows[key]) for key in stale}
    outcomes = (
        _fetch(project, documents)
        if stage is RAW
        else workers.run(_make, {k: (stage.make, d) for k, d in documents.items()})
    )
    with ledger.recording() as record:
        for key, outcome in reporting(outcomes, len(stale), stage.name):
            if isinstance(outcome, DocumentError):
                work = _failure(project, stage, key, stale[key], outcome, earlier.get(key))
            else:
                output, seconds = outcome
                work = Work.of(stage.name, key, stale[key], output.version, output.facts, seconds)
            # Recorded only once the caller has told Dagster, so that a crash leaves nothing untold.
            yield Update(work, earlier.get(key))
            record(work)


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
        for key in keys:
            delete(project.home.table(each.name, key))
        project.ledger.forget(each.name, keys)


def discard_unlisted(project: Project, rows: Mapping[str, Listed]) -> None:
    discard(project, RAW, project.ledger.of(RAW.name).keys() - rows.keys())


def _inputs(project: Project, stage: Stage, rows: Mapping[str, Listed]) -> dict[str, str]:
    if stage is RAW:
        return {key: fingerprint(row.stamp, row.edition) for key, row in rows.items()}
    common = fingerprint(code_version(*stage.code), stage.settings(project.settings))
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
    project: Project, documents: Mapping[str, Document]
) -> Iterator[tuple[str, Timed | DocumentError]]:
    """One at a time and in this process, so that one client keeps to the rate limit."""
    with PoliteClient(project.settings.sources) as client:
        for key, document in documents.items():
            started = time.perf_counter()
            try:
                yield key, (fetch_original(document, client), time.perf_counter() - started)
            except DocumentError as error:
                yield key, error


def _make(task: tuple) -> Timed | DocumentError:
    make, document = task
    started = time.perf_counter()
    try:
        return make(document), time.perf_counter() - started
    except DocumentError as error:
        return error
    except (UserError, OSError, ImportError):
        raise  # A full disk or a missing model is not the document's fault, and stops the run.
    except Exception as error:
        return Unavailable(f"unexpected {type(error).__name__} in {make.__name__}: {error}")
