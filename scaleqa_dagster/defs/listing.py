"""The listing, which adds the partition keys."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

import dagster as dg
from pydantic import Field

from scaleqa_dagster.assets.listing.refresh import refresh_listing
from scaleqa_dagster.assets.listing.sources import incomplete_sources, stalled_sources
from scaleqa_dagster.assets.listing.table import LISTING, read_listing
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.checks import as_evaluation, warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declaration_of
from scaleqa_dagster.defs.support.metadata import describe
from scaleqa_dagster.defs.support.partitions import match_partitions
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.corpus_cache import update_asset
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError

# A new data version would mark every partition below as stale. A new row shows as a missing partition.
LISTING_VERSION = "rows-by-key"


class ListingConfig(dg.Config):
    """What the launchpad offers for a refresh."""

    source: str = Field("", description="sample, mirror, court, a folder or a saved page. Empty: as before.")
    limit: int = Field(0, ge=0, description="Take only the first so many judgments. 0: all.")


@dg.asset(
    group_name="listing",
    tags={JOB: "refresh"},
    code_version=code_version(refresh_listing),
    check_specs=[
        dg.AssetCheckSpec(
            "listing_is_whole",
            asset=LISTING,
            description="Every source answered, and none lists fewer than before.",
        ),
        dg.AssetCheckSpec(
            "listing_is_fresh",
            asset=LISTING,
            description="Each site lists a judgment of the last sources.stale_days.",
        ),
    ],
    freshness_policy=dg.FreshnessPolicy.time_window(
        fail_window=timedelta(days=7), warn_window=timedelta(days=2)
    ),
)
def judgment_listing(
    context: dg.AssetExecutionContext, config: ListingConfig, project: ProjectResource
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult | dg.AssetCheckEvaluation]:
    """Every judgment that a source has listed. Start with the job `refresh`, and give it a `source`."""
    refresh = partial(refresh_listing, source=config.source, limit=config.limit)
    with project.writing() as opened:
        try:
            update = update_asset(
                opened, declaration_of(context.assets_def.get_asset_spec()), refresh, redo=True
            )
        except UserError:
            yield from map(as_evaluation, _checks(context, opened))
            raise
        if options := project.options():
            opened.home.remember(options)
        match_partitions(context.instance, read_listing(opened.home), delete=not context.has_partition_key)
        yield dg.MaterializeResult(metadata=describe(update), data_version=dg.DataVersion(LISTING_VERSION))
        yield from _checks(context, opened)


def _checks(context: dg.AssetExecutionContext, project: Project) -> Iterator[dg.AssetCheckResult]:
    yield from warn_of(context, "listing_is_whole", incomplete_sources(project))
    yield from warn_of(context, "listing_is_fresh", stalled_sources(project))
