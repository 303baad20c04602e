"""The corpus-wide assets, one for each step."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import dagster as dg
from pydantic import Field

from scaleqa_dagster.defs.checks import check_results, check_specs
from scaleqa_dagster.defs.metadata import describe
from scaleqa_dagster.defs.resources import GPU_POOL
from scaleqa_dagster.pipeline.building import files_of, update_step
from scaleqa_dagster.pipeline.steps import STEPS, Step

log = logging.getLogger(__name__)


class ModelConfig(dg.Config):
    retrain: bool = Field(False, description="Train again although a model exists for these settings.")


def _asset(step: Step) -> dg.AssetsDefinition:
    trains = step.group == "models"

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        deps=step.upstream,
        output_required=False,
        check_specs=check_specs([step.name]),
        config_schema=ModelConfig.to_config_schema().as_field() if trains else None,
        required_resource_keys={"project", "gpu"} if step.uses_model else {"project"},
        pool=GPU_POOL if step.uses_model else None,
    )
    def build(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult | dg.AssetObservation | dg.AssetCheckResult]:
        with context.resources.project.writing() as project:
            project = replace(project, retrain=trains and context.op_execution_context.op_config["retrain"])
            update = update_step(context.resources.gpu.attach(project) if step.uses_model else project, step)
            work = update.work
            if work.version is None:
                log.info("%s: skipped, as %s", step.name, work.reason)
                yield dg.AssetObservation(step.name, metadata={"skipped": str(work.reason)})
            else:
                log.info(
                    "%s: %s", step.name, f"done ({work.seconds:.1f} s)" if update.redone else "unchanged"
                )
                metadata = describe(update, files_of(project, work))
                yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(work.version))
                project.ledger.record([work])
            yield from check_results(context, project)

    return build


corpus_assets = [_asset(step) for step in STEPS.values()]
