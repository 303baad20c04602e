"""The partition keys: one for each listed judgment."""

from collections.abc import Collection

import dagster as dg
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

PARTITIONS = "judgments"
# With no key at all, Dagster would offer no way to materialise an empty home. This one stands for them all.
PLACEHOLDER = "all-judgments"

judgment_partitions = dg.DynamicPartitionsDefinition(name=PARTITIONS)


def partition_changes(instance: dg.DagsterInstance, listed: Collection[str]) -> tuple[list[str], set[str]]:
    """Find the keys to add, and those to delete. None is deleted while a backfill may be counting on it."""
    known, wanted = set(instance.get_dynamic_partitions(PARTITIONS)), listed or [PLACEHOLDER]
    unwanted = known.difference(wanted)
    if unwanted and instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED])):
        unwanted = set()
    return [key for key in wanted if key not in known], unwanted


def match_partitions(instance: dg.DagsterInstance, listed: Collection[str], delete: bool = True) -> None:
    """Make Dagster's keys those of the listing."""
    missing, unwanted = partition_changes(instance, listed)
    instance.add_dynamic_partitions(PARTITIONS, missing)
    for key in unwanted if delete else ():
        instance.delete_dynamic_partition(PARTITIONS, key)


def keys_shown_as(instance: dg.DagsterInstance, asset: str, keys: Collection[str], status: str) -> set[str]:
    """Find the partitions that Dagster shows as MATERIALIZED, or as FAILED."""
    shown = instance.get_status_by_partition(dg.AssetKey(asset), list(keys), judgment_partitions) or {}
    return {key for key, each in shown.items() if each and each.value == status}
