"""The one function through which every corpus asset is built, or found to be current."""

import logging
from collections.abc import Callable, Iterator, Mapping

import dagster as dg
from pydantic import Field

from scaleqa_dagster.defs.resources import GpuResource, ProjectResource
from scaleqa_dagster.defs.support.checks import ENOUGH_DATA, warn_of
from scaleqa_dagster.defs.support.declarations import declaration_of
from scaleqa_dagster.defs.support.metadata import describe
from scaleqa_dagster.engine.corpus_cache import Built, update_asset
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Record
from scaleqa_dagster.engine.project import Project

RECORD_TAG = "scaleqa/record"  # Ties a materialisation to the ledger's record of it.
EMPTY = "empty"  # The data version of an asset that was skipped.

Events = Iterator[dg.MaterializeResult | dg.AssetCheckResult]

log = logging.getLogger(__name__)


class RedoConfig(dg.Config):
    """What the launchpad offers for every asset."""

    redo: bool = Field(False, description="Make it again although nothing that decides it has changed.")


def materialize(
    context: dg.AssetExecutionContext,
    resource: ProjectResource,
    build: Callable[[Project], Built],
    redo: bool,
    gpu: GpuResource | None = None,
    tags: Callable[[Project], Mapping[str, str]] = lambda _: {},
) -> Events:
    """Build the context's asset unless it is current, and tell Dagster what came of it.

    An asset that lacks data is materialised empty, with the reason. Were it skipped, a backfill would count
    it as failed, and the UI would say only that it had never been materialised.
    """
    asset = declaration_of(context.assets_def.get_asset_spec())
    with resource.writing() as project:
        update = update_asset(gpu.attach(project) if gpu else project, asset, build, redo)
        record = update.record
        done = f"done ({record.seconds:.1f} s)" if update.redone else "unchanged"
        log.info("%s: %s", asset.name, f"skipped, as {record.reason}" if record.reason else done)
        yield dg.MaterializeResult(
            metadata=describe(update, [project.home.root / file for file in record.files]),
            data_version=dg.DataVersion(record.version or EMPTY),
            tags={RECORD_TAG: record_tag(record), **tags(project)},
        )
    yield from warn_of(context, ENOUGH_DATA, [record.reason] if record.reason and not record.withheld else [])


def record_tag(record: Record) -> str:
    """Give the value of RECORD_TAG that stands for a record."""
    return fingerprint(record.inputs, record.version)
