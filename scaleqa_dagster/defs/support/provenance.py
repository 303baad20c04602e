"""The tags from which Dagster works out what is stale. It adds them only to a step's own outputs."""

from collections.abc import Mapping, Sequence

import dagster as dg

DATA_VERSION = "dagster/data_version"
CODE_VERSION = "dagster/code_version"
INPUT_DATA_VERSION = "dagster/input_data_version/{}"
INPUT_EVENT = "dagster/input_event_pointer/{}"
BACKFILL = "dagster/backfill"


def provenance_tags(instance: dg.DagsterInstance, code_version: str, deps: Sequence[str]) -> dict[str, str]:
    """Tag an event as made by this code from the upstream as it is now.

    For a partitioned upstream Dagster reads only the pointer: it compares the data version that the key had
    at that event with its latest. So one pointer serves every key.
    """
    tags = {CODE_VERSION: code_version, "dagster/data_version_is_user_provided": "true"}
    for name in deps:
        latest = instance.fetch_materializations(dg.AssetKey(name), limit=1).records
        tags[INPUT_EVENT.format(name)] = str(latest[0].storage_id) if latest else "NULL"
        tags[INPUT_DATA_VERSION.format(name)] = _tags(latest).get(DATA_VERSION, "INITIAL")
    return tags


def last_tags(instance: dg.DagsterInstance, asset: str, key: str) -> Mapping[str, str]:
    """Give the tags of a partition's latest materialisation."""
    only = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[key])
    return _tags(instance.fetch_materializations(only, limit=1).records)


def last_data_version(instance: dg.DagsterInstance, asset: str, key: str) -> dict[str, str]:
    """Give a partition's latest data version as a tag, for an event that must make nothing stale."""
    return {name: value for name, value in last_tags(instance, asset, key).items() if name == DATA_VERSION}


def backfill_assets(instance: dg.DagsterInstance, run: dg.DagsterRun) -> set[str]:
    """Name the assets of the backfill that launched the run, if one did."""
    backfill = instance.get_backfill(run.tags[BACKFILL]) if BACKFILL in run.tags else None
    return {key.to_user_string() for key in (backfill and backfill.asset_selection) or ()}


def _tags(records: Sequence[dg.EventLogRecord]) -> Mapping[str, str]:
    return (records[0].event_log_entry.tags or {}) if records else {}
