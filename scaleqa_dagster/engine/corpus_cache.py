"""The cache of the assets that have no partitions: build one only if what decides it has changed."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.graph import Declaration
from scaleqa_dagster.engine.ledger import UNPARTITIONED, Metadata, Record, Update, metadata_json
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import SwitchedOff, TooLittleData, UserError
from scaleqa_dagster.home.files import delete


class Built(NamedTuple):
    """What a build function gives back, once it has written its files."""

    version: str  # A fingerprint of the output. One that comes out the same stops a change from spreading.
    metadata: Metadata
    files: Sequence[Path]  # If one goes missing, the asset is built again.
    warnings: Sequence[str] = ()  # They fail the asset's check, and `scaleqa status` lists them.
    complete: bool = True  # False if a passing fault left something out, so that the next run tries again.
    reused: bool = False  # True if it found its output already made.


def is_current(project: Project, asset: Declaration) -> bool:
    """Tell whether the asset's files exist and were made from today's inputs."""
    record = project.ledger.unpartitioned_record(asset.name)
    return (
        record is not None
        and record.inputs == _inputs(project, asset, skipped=record.version is None)
        and all((project.home.root / file).exists() for file in record.files)
    )


def update_asset(
    project: Project, asset: Declaration, build: Callable[[Project], Built], redo: bool = False
) -> Update:
    """Build the asset unless it is current. If the corpus is too small for it, record why instead."""
    ledger = project.ledger
    earlier = ledger.unpartitioned_record(asset.name)
    if earlier and not redo and is_current(project, asset):
        return Update(earlier, redone=False)
    inputs, started = _inputs(project, asset, skipped=False), time.perf_counter()
    try:
        _check_required(project, asset)
        ledger.invalidate(asset.name, [UNPARTITIONED])
        built = build(project)
    except TooLittleData as lack:
        _delete_output(project, asset, earlier)
        inputs, is_off = _inputs(project, asset, skipped=True), isinstance(lack, SwitchedOff)
        record = Record(asset.name, UNPARTITIONED, inputs, None, str(lack), withheld=is_off)
        ledger.save([record])
        return Update(record, redone=True)
    record = Record(
        asset.name,
        UNPARTITIONED,
        inputs if built.complete else None,
        built.version,
        seconds=earlier.seconds if built.reused and earlier else round(time.perf_counter() - started, 3),
        metadata_json=metadata_json(built.metadata),
        files=tuple(path.relative_to(project.home.root).as_posix() for path in built.files),
        warnings=tuple(built.warnings),
    )
    ledger.save([record])
    return Update(record, redone=not built.reused)


def upstream_version(project: Project, asset: Declaration) -> str:
    """Hash the outputs of all that the asset is made from."""
    return fingerprint([project.ledger.versions(name) for name in asset.inputs])


def _inputs(project: Project, asset: Declaration, skipped: bool) -> str:
    own = project.settings.pick(asset.settings), [read(project) for read in asset.outside_inputs]
    if asset.trains and not skipped:
        return fingerprint(own)  # Training is slow, so new judgments and new code do not make it due.
    lacks = [record and record.reason for record in map(project.ledger.unpartitioned_record, asset.inputs)]
    return fingerprint(own, asset.code_version, upstream_version(project, asset), lacks)


def _check_required(project: Project, asset: Declaration) -> None:
    for name in asset.required:
        record = project.ledger.unpartitioned_record(name)
        if record is None:
            raise UserError(
                f"{asset.name} is made from {name}, so materialise that first. "
                "The job `refresh` makes everything in order."
            )
        if record.version is None:
            raise TooLittleData(record.reason)


def _delete_output(project: Project, asset: Declaration, earlier: Record | None) -> None:
    home = project.home
    files = [home.root / file for file in earlier.files] if earlier else []
    for path in [*files, home.table(asset.name), home.result(asset.name)]:
        if path.parent != home.models:  # A model may still be serving, and can be restored.
            delete(path)
