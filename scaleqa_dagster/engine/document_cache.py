"""The cache of the per-document assets. Each document is made, kept or failed alone."""

import sqlite3
import time
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Metadata, Record, Update, metadata_json
from scaleqa_dagster.engine.project import Project, ProjectSnapshot
from scaleqa_dagster.errors import DocumentError, Unavailable, UserError, Withheld
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.progress import reporting

Task = TypeVar("Task")


class Output(NamedTuple):
    """What a function gives back once it has written one document's table."""

    version: str
    metadata: Metadata
    warnings: Sequence[str] = ()  # Each completes a sentence that starts with the file's name.
    complete: bool = True  # False if a passing fault left something out, so that the next run tries again.


Outcome = tuple[Output, float] | DocumentError
Runner = Callable[[Collection[str]], Iterator[tuple[str, Outcome]]]


@dataclass(frozen=True)
class DocumentAsset:
    """An asset with one table for each document, and everything that decides those tables."""

    name: str
    make: Callable[..., Output]
    description: str
    deps: tuple[str, ...] = ()  # Other per-document assets.
    settings: tuple[str, ...] = ()
    outside_inputs: Callable[[Home], Mapping[str, object]] = lambda _: {}  # By key: what no asset makes.
    last_good_version: Callable[[Home, str], str | None] = lambda *_: None  # What serves after a failure.
    fixed_code_version: str | None = None
    kind: DocumentKind = JUDGMENT

    @property
    def code_version(self) -> str:
        """The version of the code that makes it."""
        return self.fixed_code_version or code_version(self.make)


class Failure(NamedTuple):
    """Why a document failed, and the assets that it failed in or could not reach."""

    reason: str
    assets: list[str]


def stale_documents(
    project: Project,
    asset: DocumentAsset,
    keys: Collection[str],
    retry: bool = False,
    redo: Container[str] = (),
) -> dict[str, str]:
    """Find the documents that can be made and are not current, each with the fingerprint of its inputs.

    With `retry` those that failed count too, and those in `redo` always do.
    """
    records, stored = project.ledger.records(asset.name), project.home.stored_keys(asset.name)
    stale = {}
    for key, inputs in _inputs(project, asset, keys).items():
        record = records.get(key)
        if record and record.reason:
            current = not retry and record.inputs == _failure_inputs(project, asset, inputs, record.withheld)
        else:
            current = record is not None and record.inputs == inputs and key in stored
        if key in redo or not current:
            stale[key] = inputs
    return stale


def orphaned_documents(project: Project, asset: DocumentAsset, listed: Collection[str]) -> set[str]:
    """Find the documents with an output or a record that are no longer listed, or whose upstream is gone."""
    wanted = set(listed).intersection(*map(project.home.stored_keys, asset.deps))
    return (project.home.stored_keys(asset.name) | project.ledger.recorded_keys(asset.name)) - wanted


def discard_documents(project: Project, asset: DocumentAsset, keys: Collection[str]) -> None:
    """Delete the asset's tables and records of these documents."""
    project.ledger.invalidate(asset.name, keys)
    for key in keys:
        delete(project.home.table(asset.name, key))
    project.ledger.forget(asset.name, keys)


def update_documents(
    project: Project,
    asset: DocumentAsset,
    keys: Collection[str],
    run: Runner,
    retry: bool = False,
    redo: Container[str] = (),
) -> Iterator[Update]:
    """Make the stale documents. Yield first those left alone, and then the rest as they finish."""
    ledger, before = project.ledger, ProjectSnapshot(project.home, project.settings)
    earlier, stale = before.ledger.records(asset.name), stale_documents(before, asset, keys, retry, redo)
    yield from (Update(earlier[key], redone=False) for key in keys if key in earlier and key not in stale)

    ledger.invalidate(asset.name, stale)
    with ledger.batched_saving() as save:
        for key, outcome in reporting(run(stale), len(stale), asset.name):
            if isinstance(outcome, DocumentError):
                record = _failed(project, asset, key, stale[key], outcome)
            else:
                output, seconds = outcome
                record = Record(
                    asset.name,
                    key,
                    stale[key] if output.complete else None,
                    output.version,
                    seconds=round(seconds, 3),
                    metadata_json=metadata_json(output.metadata),
                    warnings=tuple(output.warnings),
                )
            # Saved only once the caller has told Dagster, so that a crash leaves nothing untold.
            yield Update(record, redone=True)
            save(record)


def document_failures(project: Project, assets: Sequence[DocumentAsset]) -> dict[str, Failure]:
    """Find each failed document's first reason, and the assets that the failure keeps it from."""
    failed = {(each.asset, each.key): each for each in project.ledger.troubled_records() if each.reason}
    failures: dict[str, Failure] = {}
    for key in dict.fromkeys(key for _, key in failed):
        missing: set[str] = set()
        for asset in assets:
            record = failed.get((asset.name, key))
            if record or not missing.isdisjoint(asset.deps):
                failures.setdefault(key, Failure(str(record and record.reason), [])).assets.append(asset.name)
                if not (record and record.version):
                    missing.add(asset.name)
    return failures


def attempt(make: Callable[[Task], Output], document: Task) -> Outcome:
    """Make one document and time it, giving back an error of its own instead of raising it."""
    started = time.perf_counter()
    try:
        return make(document), time.perf_counter() - started
    except DocumentError as error:
        return error
    except (UserError, OSError, ImportError, sqlite3.Error):
        raise  # A full disk or a missing model is not the document's fault, and stops the run.
    except Exception as error:
        return Unavailable(f"unexpected {type(error).__name__}: {error}")


def _inputs(project: Project, asset: DocumentAsset, keys: Collection[str]) -> dict[str, str]:
    common = fingerprint(asset.code_version, project.settings.pick(asset.settings))
    upstream, outside = list(map(project.ledger.versions, asset.deps)), asset.outside_inputs(project.home)
    return {
        key: fingerprint(common, outside.get(key), [versions[key] for versions in upstream])
        for key in keys
        if all(key in versions for versions in upstream)
    }


def _failure_inputs(project: Project, asset: DocumentAsset, inputs: str, withheld: bool) -> str:
    """Add what may lift a failure without redoing other documents: code, a limit or an undone removal."""
    lifting = sorted(removed_keys(project.home, asset.kind)) if withheld else project.settings.limits
    return fingerprint(inputs, code_version(asset.make), lifting)


def _failed(project: Project, asset: DocumentAsset, key: str, inputs: str, error: DocumentError) -> Record:
    withheld = isinstance(error, Withheld)
    settled = None if isinstance(error, Unavailable) else _failure_inputs(project, asset, inputs, withheld)
    version = None if withheld else asset.last_good_version(project.home, key)
    if not version:
        delete(project.home.table(asset.name, key))
    return Record(asset.name, key, settled, version, str(error), withheld=withheld)
