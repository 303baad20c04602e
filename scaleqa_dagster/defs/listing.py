"""The listings of judgments and of statutes, which add the partition keys."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

import dagster as dg

from scaleqa_dagster.assets.listing.asking import ask_sources, named_sources
from scaleqa_dagster.assets.listing.refresh import clear_half_written, refresh_listing
from scaleqa_dagster.assets.listing.sources import incomplete_sources, stalled_sources
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.checks import as_evaluation, warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declaration_of
from scaleqa_dagster.defs.support.metadata import describe
from scaleqa_dagster.defs.support.partitions import match_partitions
from scaleqa_dagster.defs.support.provenance import DATA_VERSION, provenance_tags
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.corpus_cache import Built, update_asset
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.kinds import JUDGMENT, KINDS, STATUTE, DocumentKind

# A new data version would mark every partition below as stale. A new row shows as a missing partition.
LISTING_VERSION = "rows-by-key"


def _sources_field(description: str) -> dg.Field:
    one_or_several = dg.ScalarUnion(scalar_type=str, non_scalar_schema=[str])
    return dg.Field(
        one_or_several, default_value="", description=f"{description} Or a list. Empty: as before."
    )


# What the launchpad offers for a refresh. A `dg.Config` has no field that takes a value or a list.
LISTING_CONFIG = {
    "source": _sources_field("sample, mirror, court, a folder or a saved page."),
    "acts": _sources_field("A folder of statutes, or mirror."),
    "limit": dg.Field(int, default_value=0, description="Take only the first so many of each. 0: all."),
}


# One step, so that one launchpad names both sources, and the sample's Acts come and go with its judgments.
@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            JUDGMENT.listing,
            description="Every judgment that a source has listed. Start with the job `refresh`, and give it "
            "a `source`.",
            group_name="listing",
            tags={JOB: "refresh"},
            code_version=code_version(refresh_listing),
            freshness_policy=dg.FreshnessPolicy.time_window(
                fail_window=timedelta(days=7), warn_window=timedelta(days=2)
            ),
        ),
        dg.AssetSpec(
            STATUTE.listing,
            description="Every statute that a source has listed. Give the job `refresh` its `acts`.",
            group_name="listing",
            tags={JOB: "refresh"},
            code_version=code_version(refresh_listing),
        ),
    ],
    check_specs=[
        dg.AssetCheckSpec(
            "listing_is_whole",
            asset=JUDGMENT.listing,
            description="Every source answered, and none lists fewer than before.",
        ),
        dg.AssetCheckSpec(
            "listing_is_fresh",
            asset=JUDGMENT.listing,
            description="Each site lists a judgment of the last sources.stale_days.",
        ),
        dg.AssetCheckSpec(
            "acts_are_all_listed",
            asset=STATUTE.listing,
            description="Every source of Acts answered, and none lists fewer than before.",
        ),
    ],
    can_subset=True,
    config_schema=LISTING_CONFIG,
)
def judgment_listing(
    context: dg.AssetExecutionContext, project: ProjectResource
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult | dg.AssetCheckEvaluation]:
    """Asks the sources what they hold, and brings both listings up to date."""
    config = context.op_execution_context.op_config
    with project.writing() as opened:
        if config["limit"] < 0:
            raise UserError("limit cannot be negative.")
        clear_half_written(opened.home)
        try:
            answers = ask_sources(opened, named_sources(config["source"], config["acts"]))
        except UserError:
            yield from map(as_evaluation, _checks(context, opened))
            raise
        for kind in KINDS:
            refresh = partial(refresh_listing, kind=kind, answers=answers[kind], limit=config["limit"])
            yield from _materialize(context, opened, kind, refresh)
        if options := project.options():
            opened.home.remember(options)
        yield from _checks(context, opened)


def _materialize(
    context: dg.AssetExecutionContext,
    project: Project,
    kind: DocumentKind,
    refresh: Callable[[Project], Built],
) -> Iterator[dg.MaterializeResult]:
    key = dg.AssetKey(kind.listing)
    asset = declaration_of(judgment_listing.get_asset_spec(key))
    metadata = describe(update_asset(project, asset, refresh, redo=True))
    listed = read_listing(project.home, kind)
    match_partitions(context.instance, kind, listed, delete=not context.has_partition_key)
    if key in context.selected_asset_keys:
        yield dg.MaterializeResult(key, metadata=metadata, data_version=dg.DataVersion(LISTING_VERSION))
    else:
        tags = provenance_tags(context.instance, asset.code_version, []) | {DATA_VERSION: LISTING_VERSION}
        context.log_event(dg.AssetMaterialization(key, metadata=metadata, tags=tags))


def _checks(context: dg.AssetExecutionContext, project: Project) -> Iterator[dg.AssetCheckResult]:
    yield from warn_of(context, "listing_is_whole", incomplete_sources(project, JUDGMENT))
    yield from warn_of(context, "listing_is_fresh", stalled_sources(project))
    yield from warn_of(context, "acts_are_all_listed", incomplete_sources(project, STATUTE))
