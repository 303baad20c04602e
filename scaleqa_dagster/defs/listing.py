"""The listing asset, which adds the partition keys."""

from collections.abc import Iterator
from datetime import timedelta

import dagster as dg
from pydantic import Field

from scaleqa_dagster.defs.checks import as_evaluation, check_results, check_specs
from scaleqa_dagster.defs.metadata import describe
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.pipeline.documents import Update, discard_unlisted
from scaleqa_dagster.pipeline.listing import LISTING, read_listing, refresh_listing
from scaleqa_dagster.pipeline.project import Project

PARTITIONS = "judgments"

judgment_partitions = dg.DynamicPartitionsDefinition(name=PARTITIONS)


class ListingConfig(dg.Config):
    source: str = Field("", description="sample, mirror, court, a folder or a saved page. Empty: as before.")
    limit: int = Field(0, ge=0, description="Take only the first so many judgments. 0: all.")


@dg.asset(
    name=LISTING,
    group_name="listing",
    check_specs=check_specs([LISTING]),
    freshness_policy=dg.FreshnessPolicy.time_window(
        fail_window=timedelta(days=7), warn_window=timedelta(days=2)
    ),
)
def judgment_listing(
    context: dg.AssetExecutionContext, config: ListingConfig, project: ProjectResource
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult | dg.AssetCheckEvaluation]:
    """Every judgment that a source has listed, each under a partition key. Start here: the rest follows."""
    with project.writing() as opened:
        try:
            work = refresh_listing(opened, config.source, config.limit)
        except UserError:
            yield from map(as_evaluation, check_results(context, opened))
            raise
        if options := project.options():
            opened.home.remember(options)
        match_partitions(context.instance, opened)
        metadata = describe(Update(work, None))
        yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(str(work.version)))
        yield from check_results(context, opened)


def match_partitions(instance: dg.DagsterInstance, project: Project) -> None:
    rows = read_listing(project.home)
    discard_unlisted(project, rows)
    known = set(instance.get_dynamic_partitions(PARTITIONS))
    instance.add_dynamic_partitions(PARTITIONS, [key for key in rows if key not in known])
    for key in known - rows.keys():
        instance.delete_dynamic_partition(PARTITIONS, key)
