"""The per-document assets. Many documents share a run, and each keeps its own status and data version."""

import logging
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from functools import cache

import dagster as dg
from pydantic import Field

from scaleqa_dagster.defs.checks import as_evaluation, check_results, check_specs
from scaleqa_dagster.defs.listing import judgment_partitions
from scaleqa_dagster.defs.metadata import describe
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.documents import blocked, dependants, update_stage, usual_runner
from scaleqa_dagster.pipeline.listing import LISTING, read_listing
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Listed
from scaleqa_dagster.pipeline.stages import STAGES, Stage

NAMES = [stage.name for stage in STAGES]
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

log = logging.getLogger(__name__)


class DocumentsConfig(dg.Config):
    keys: list[str] = Field([], description="For a run with no partition. Empty: all that are out of date.")
    failure: str = Field("", description="Do no work, and fail with this reason. It turns a partition red.")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            stage.name,
            description=stage.description,
            deps=stage.needs or [LISTING],
            group_name="documents",
            partitions_def=judgment_partitions,
            skippable=True,
        )
        for stage in STAGES
    ],
    check_specs=check_specs(NAMES),
    can_subset=True,
    backfill_policy=dg.BackfillPolicy.single_run(),
)
def judgment_documents(
    context: dg.AssetExecutionContext, config: DocumentsConfig, project: ProjectResource
) -> Iterator[dg.AssetCheckEvaluation]:
    if config.failure:
        raise dg.Failure(config.failure)
    partitioned = context.has_partition_key or context.has_partition_key_range
    chosen = list(context.partition_keys) if partitioned else config.keys
    alone = partitioned and len(chosen) == 1
    stages = [stage for stage in STAGES if dg.AssetKey(stage.name) in context.selected_asset_keys]
    failures: dict[str, str] = {}
    with project.writing() as opened:
        rows = _rows(opened, chosen)
        with Workers(opened.settings, len(rows), opened.home.root) as workers:
            for stage in stages:
                for key, reason in _run_stage(context, opened, stage, rows, workers, asked=bool(chosen)):
                    if key not in failures:
                        failures[key] = f"{rows[key].file}: {reason}"
                        context.log.warning(failures[key])
                        if not alone:
                            _turn_red(context.instance, project, stage, key, failures[key])
        yield from map(as_evaluation, check_results(context, opened))
    if alone and failures:
        raise dg.Failure(failures[chosen[0]])


def _rows(project: Project, chosen: list[str]) -> dict[str, Listed]:
    rows = read_listing(project.home)
    if unknown := [key for key in chosen if key not in rows]:
        raise UserError(f"The listing has no judgment with the key {unknown[0]}.")
    return {key: rows[key] for key in chosen} or rows


def _run_stage(
    context: dg.AssetExecutionContext,
    project: Project,
    stage: Stage,
    rows: dict[str, Listed],
    workers: Workers,
    asked: bool,
) -> Iterator[tuple[str, str]]:
    """Log each document's materialisation, and yield the failures that Dagster should hear of.

    Keys that were asked for are logged even when nothing was redone, or a backfill counts them as failed.
    """
    started = time.perf_counter()
    # An interrupted run may have left a finished document red, or Dagster's history may be gone.
    shown = (
        context.instance.get_status_by_partition(dg.AssetKey(stage.name), list(rows), judgment_partitions)
        or {}
    )
    green = {key for key, status in shown.items() if status and status.value == "MATERIALIZED"}
    counts: Counter[str] = Counter()
    for update in update_stage(project, stage, rows, usual_runner(project, stage, workers), retry=asked):
        work = update.work
        counts["failed" if work.reason else "done" if update.redone else "unchanged"] += 1
        if work.reason:
            if asked or not update.earlier or update.earlier.reason != work.reason:
                yield work.key, work.reason
        elif asked or update.redone or work.key not in green:
            metadata = {"file": dg.MetadataValue.text(rows[work.key].file), **describe(update)}
            tags = {"dagster/data_version": str(work.version)}
            context.log_event(
                dg.AssetMaterialization(stage.name, metadata=metadata, partition=work.key, tags=tags)
            )
    if asked:
        yield from blocked(project, stage, rows).items()
    summary = ", ".join(f"{count} {what}" for what, count in sorted(counts.items())) or "nothing to do"
    log.info("%s: %s (%.1f s)", stage.name, summary, time.perf_counter() - started)


def _turn_red(
    instance: dg.DagsterInstance, project: ProjectResource, stage: Stage, key: str, reason: str
) -> None:
    """Only a failed run turns a partition red, and failing this one would redden all of its keys."""
    with Home.locate(project.home).living(run_id := str(uuid.uuid4())):
        _failing_job(stage.name).execute_in_process(
            run_config={"ops": {"judgment_documents": {"config": {"failure": reason}}}, **QUIET},
            instance=instance,
            partition_key=key,
            run_id=run_id,
            resources={"project": ProjectResource(home=project.home)},
            raise_on_error=False,
        )


@cache
def _failing_job(stage_name: str) -> dg.JobDefinition:
    names = [stage.name for stage in dependants(STAGES[NAMES.index(stage_name)]) if stage.name in NAMES]
    job = dg.define_asset_job("failed_document", dg.AssetSelection.assets(*names).without_checks())
    resources = {"project": ProjectResource.configure_at_launch()}
    return dg.Definitions([judgment_documents], jobs=[job], resources=resources).resolve_job_def(job.name)
