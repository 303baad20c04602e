"""What is due: what the ledger finds out of date, and what Dagster shows otherwise than the ledger has it."""

from collections.abc import Collection
from functools import cache, partial

import dagster as dg

from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.defs.documents import DOCUMENT_ASSETS
from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.statutes import STATUTE_ASSETS
from scaleqa_dagster.defs.support.caching import RECORD_TAG, record_tag
from scaleqa_dagster.defs.support.document_runs import unshown_failures
from scaleqa_dagster.defs.support.partitions import keys_shown_as, partition_changes, placeholder
from scaleqa_dagster.defs.support.provenance import CODE_VERSION, DATA_VERSION, INPUT_DATA_VERSION, last_tags
from scaleqa_dagster.engine.corpus_cache import is_current
from scaleqa_dagster.engine.document_cache import (
    DocumentAsset,
    document_failures,
    orphaned_documents,
    stale_documents,
)
from scaleqa_dagster.engine.graph import Declaration
from scaleqa_dagster.engine.jobs import Goal, PlannedRun, next_run
from scaleqa_dagster.engine.project import Project, ProjectSnapshot
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE

ASSETS_BY_KIND = {JUDGMENT: DOCUMENT_ASSETS, STATUTE: STATUTE_ASSETS}
PER_DOCUMENT = {asset.name: asset for assets in ASSETS_BY_KIND.values() for asset in assets}
EVERYTHING = Goal(GRAPH.keys())
ALL_BUT_TRAINING = Goal([name for name, asset in GRAPH.items() if not asset.trains])


def plan_next_run(
    instance: dg.DagsterInstance, project: Project, goal: Goal, after: int = -1, retrain: bool = False
) -> PlannedRun | None:
    """Find the next run towards the goal, past position `after` in the order of the jobs."""
    project = ProjectSnapshot(project.home, project.settings)
    listed = cache(partial(read_listing, project.home))

    def is_due(name: str) -> bool:
        if document := PER_DOCUMENT.get(name):
            return _has_due_documents(instance, project, document, listed(document.kind))
        return (
            GRAPH[name].job == "refresh"
            or (retrain and GRAPH[name].trains)
            or _is_corpus_asset_due(instance, project, GRAPH[name])
        )

    return next_run(project, GRAPH, goal, is_due, after)


def out_of_date_assets(project: Project) -> set[str]:
    """Name the assets that today's inputs and settings would change, and all that is made from them."""
    project = ProjectSnapshot(project.home, project.settings)
    listed = cache(partial(read_listing, project.home))
    behind: set[str] = set()
    for name, asset in GRAPH.items():
        if asset.job == "refresh" or asset.trains:
            is_behind = asset.trains and not is_current(project, asset)
        elif document := PER_DOCUMENT.get(name):
            # A failure that may pass is tried on every run, and so would be behind for ever.
            failed = {key for key, record in project.ledger.records(name).items() if record.reason}
            is_behind = bool(set(stale_documents(project, document, listed(document.kind))) - failed)
        else:
            record = project.ledger.unpartitioned_record(name)
            # So is an asset that a passing fault left incomplete. The report's are whole or cut short.
            is_incomplete = record and record.inputs is None and asset.job != "report"
            is_behind = not (is_incomplete or is_current(project, asset))
        if is_behind or (not asset.trains and behind.intersection(asset.inputs)):
            behind.add(name)
    return behind


def _is_corpus_asset_due(instance: dg.DagsterInstance, project: Project, asset: Declaration) -> bool:
    record = project.ledger.unpartitioned_record(asset.name)
    if not (record and is_current(project, asset)):
        return True
    upstream = [name for name in asset.deps if not GRAPH[name].partitioned and not asset.trains]
    shown = instance.get_asset_records(list(map(dg.AssetKey, [asset.name, *upstream])))
    entries = {each.asset_entry.asset_key.to_user_string(): each.asset_entry for each in shown}
    tags = {
        name: each.last_materialization.tags or {}
        for name, each in entries.items()
        if each.last_materialization
    }
    own = entries.get(asset.name)
    if not (own and own.last_materialization and own.last_materialization.run_id == own.last_run_id):
        return True  # Dagster never heard of it, or shows a later run that was killed.
    expected = {
        INPUT_DATA_VERSION.format(name): tags[name].get(DATA_VERSION) for name in upstream if name in tags
    }
    return not (expected | {RECORD_TAG: record_tag(record)}).items() <= tags[asset.name].items()


def _has_due_documents(
    instance: dg.DagsterInstance, project: Project, asset: DocumentAsset, listed: Collection[str]
) -> bool:
    if stale_documents(project, asset, listed) or orphaned_documents(project, asset, listed):
        return True
    if not project.home.table(JUDGMENT.listing).exists():
        return False  # The home was never refreshed.
    kind = asset.kind
    if (
        not listed
        and last_tags(instance, asset.name, placeholder(kind)).get(CODE_VERSION) != asset.code_version
    ):
        return True
    made = {key for key, record in project.ledger.records(asset.name).items() if not record.reason}
    if made - keys_shown_as(instance, kind, asset.name, made, "MATERIALIZED"):
        return True
    # What is common to all the assets is looked at with the first, which every run of them includes.
    return not asset.deps and (
        any(partition_changes(instance, kind, listed))
        or bool(unshown_failures(instance, kind, document_failures(project, ASSETS_BY_KIND[kind])))
    )
