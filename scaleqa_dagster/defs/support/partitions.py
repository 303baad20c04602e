"""The partition keys: one for each listed judgment."""

from collections.abc import Collection

import dagster as dg
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from scaleqa_dagster.home.kinds import KINDS, DocumentKind

PARTITIONS = {kind: dg.DynamicPartitionsDefinition(name=kind.plural) for kind in KINDS}


def placeholder(kind: DocumentKind) -> str:
    """Name the key that stands for all documents while none is listed.

    With no key at all, Dagster would offer no way to materialise an empty home.
    """
    return f"all-{kind.plural}"


def partition_changes(
    instance: dg.DagsterInstance, kind: DocumentKind, listed: Collection[str]
) -> tuple[list[str], set[str]]:
    """Find the keys to add, and those to delete. None is deleted while a backfill may be counting on it."""
    known, wanted = set(instance.get_dynamic_partitions(kind.plural)), listed or [placeholder(kind)]
    unwanted = known.difference(wanted)
    if unwanted and instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED])):
        unwanted = set()
    return [key for key in wanted if key not in known], unwanted


def match_partitions(
    instance: dg.DagsterInstance, kind: DocumentKind, listed: Collection[str], delete: bool = True
) -> None:
    """Make Dagster's keys those of the listing."""
    missing, unwanted = partition_changes(instance, kind, listed)
    instance.add_dynamic_partitions(kind.plural, missing)
    for key in unwanted if delete else ():
        instance.delete_dynamic_partition(kind.plural, key)


def keys_shown_as(
    instance: dg.DagsterInstance, kind: DocumentKind, asset: str, keys: Collection[str], status: str
) -> set[str]:
    """Find the partitions that Dagster shows as MATERIALIZED, or as FAILED."""
    shown = instance.get_status_by_partition(dg.AssetKey(asset), list(keys), PARTITIONS[kind]) or {}
    return {key for key, each in shown.items() if each and each.value == status}
