"""One run over many documents, told to Dagster partition by partition."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import dagster as dg

from scaleqa_dagster.assets.documents.batches import update_in_workers
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.metadata import describe
from scaleqa_dagster.defs.support.partitions import keys_shown_as, match_partitions, placeholder
from scaleqa_dagster.defs.support.provenance import (
    DATA_VERSION,
    backfill_assets,
    last_data_version,
    provenance_tags,
)
from scaleqa_dagster.engine.document_cache import (
    DocumentAsset,
    Failure,
    discard_documents,
    document_failures,
    orphaned_documents,
)
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.kinds import JUDGMENT, KINDS, DocumentKind

log = logging.getLogger(__name__)


class DocumentRun:
    """The work of one step. Its keys are the run's partitions, or else `keys`, or else all that are due."""

    def __init__(
        self,
        context: dg.AssetExecutionContext,
        project: Project,
        assets: Sequence[DocumentAsset],
        keys: Sequence[str],
        redo: bool,
    ) -> None:
        self._context, self._project, self._assets, self._redo = context, project, assets, redo
        self._kind = kind = assets[0].kind
        self._listed = read_listing(project.home, kind)
        self._selected = {key.to_user_string() for key in context.selected_asset_keys}
        self._partitioned = context.has_partition_key or context.has_partition_key_range
        chosen = list(context.partition_keys) if self._partitioned else keys
        # A key that names no document was added before there was a listing, and stands for them all.
        self._placeholders = [key for key in chosen if key not in self._listed]
        if self._placeholders and not self._partitioned:
            raise UserError(f"The listing has no {kind.noun} with the key {self._placeholders[0]}.")
        self._asked = {key for key in chosen if key in self._listed}
        self._only_key = chosen[0] if self._partitioned and len(chosen) == 1 else None
        takes_all = self._placeholders or not chosen
        self._rows = self._listed if takes_all else {key: self._listed[key] for key in chosen}
        if not chosen and not self._listed:
            self._placeholders = [placeholder(kind)]  # Or a home with no Acts would show them as missing.
        self._failed_before = document_failures(project, assets)

    def materialize(self) -> Iterator[dg.MaterializeResult]:
        """Bring the selected assets and their upstream up to date, and log each document that is made."""
        project, kind, needed = self._project, self._kind, set(self._selected)
        if not project.home.table(JUDGMENT.listing).exists():
            raise UserError(
                f"No {kind.noun} is listed yet. Start with the job `refresh`, and give it `{kind.option}`."
            )
        for asset in reversed(self._assets):
            needed.update(asset.deps if asset.name in needed else ())
        match_partitions(self._context.instance, kind, self._listed, delete=not self._partitioned)
        with Workers(project.settings, len(self._rows), project.home.root) as workers:
            for asset in self._assets:
                discard_documents(project, asset, orphaned_documents(project, asset, self._listed))
                if asset.name in needed:
                    yield from self._update(asset, workers)

    def show_failures(self, step: dg.AssetsDefinition) -> None:
        """Turn each failed partition red, and fail the run if that was its only document.

        Only a failed run does that, and failing this one would redden all of its keys. So each failure is
        recorded as a one-key run of its own, which holds the reason and nothing else.
        """
        instance = self._context.instance
        failures = document_failures(self._project, self._assets)
        failures = {key: failure for key, failure in failures.items() if key in self._rows}
        is_let_through = self._let_through(failures)
        unshown = unshown_failures(instance, self._kind, failures)
        for key, failure in failures.items():
            if key in unshown or failure != self._failed_before.get(key):
                with self._project.home.hold_run_lock() as run_id:
                    job, tags = _failed_job(step, *failure.assets), {"dagster/partition": key}
                    run = instance.create_run_for_job(job, run_id=run_id, tags=tags)
                    started = dg.DagsterEvent(dg.DagsterEventType.RUN_START.value, run.job_name)
                    instance.report_dagster_event(started, run_id)  # Or the UI says "Failed to start".
                    instance.report_run_failed(run, self._explain(key, failure))
                self._context.log.warning(self._explain(key, failure))
        alone = failures.get(self._only_key or "")
        if alone and not is_let_through and not self._selected.isdisjoint(alone.assets):
            raise UserError(self._explain(str(self._only_key), alone))

    def _update(self, asset: DocumentAsset, workers: Workers) -> Iterator[dg.MaterializeResult]:
        started, instance = time.perf_counter(), self._context.instance
        is_selected = asset.name in self._selected
        green = keys_shown_as(instance, self._kind, asset.name, self._rows, "MATERIALIZED")
        provenance = provenance_tags(instance, asset.code_version, asset.deps or [self._kind.listing])
        counts: Counter[str] = Counter()
        retry, redo = bool(self._asked), self._redo and is_selected
        for update in update_in_workers(self._project, asset, self._rows, workers, retry, redo):
            key, reason = update.record.key, update.record.reason
            counts["failed" if reason else "done" if update.redone else "unchanged"] += 1
            # A backfill counts a key that it hears nothing of as failed, and a killed run leaves one red.
            if not reason and (update.redone or key not in green or (is_selected and key in self._asked)):
                metadata = {"file": dg.MetadataValue.text(self._rows[key].file), **describe(update)}
                yield from self._report(asset, key, metadata, provenance, str(update.record.version))
        noun = self._kind.noun
        for key in self._placeholders if is_selected else ():
            about = (
                {"stands for": f"every {noun}"} if self._listed else {"empty because": f"no {noun} is listed"}
            )
            yield from self._report(asset, key, about, provenance, placeholder(self._kind))
        summary = ", ".join(f"{count} {what}" for what, count in sorted(counts.items())) or "nothing to do"
        if self._listed:
            log.info("%s: %s (%.1f s)", asset.name, summary, time.perf_counter() - started)

    def _report(
        self, asset: DocumentAsset, key: str, metadata: dict, provenance: dict[str, str], version: str
    ) -> Iterator[dg.MaterializeResult]:
        """Tell Dagster of one partition. An output lets later steps run, but stands for all keys."""
        if key == self._only_key and asset.name in self._selected:
            yield dg.MaterializeResult(
                asset_key=asset.name, metadata=metadata, tags=provenance, data_version=dg.DataVersion(version)
            )
        else:
            self._log(asset, key, metadata, provenance | {DATA_VERSION: version})

    def _let_through(self, failures: dict[str, Failure]) -> bool:
        """Log the failed keys too if a backfill goes on to corpus assets, which it would else give up on."""
        instance = self._context.instance
        before_the_corpus = {*(kind.listing for kind in KINDS), *(each.name for each in self._assets)}
        if backfill_assets(instance, self._context.run) <= before_the_corpus:
            return False
        for asset in (each for each in self._assets if each.name in self._selected):
            provenance = provenance_tags(instance, asset.code_version, asset.deps or [self._kind.listing])
            for key in (key for key in failures if key in self._asked and asset.name in failures[key].assets):
                metadata = {"failed": dg.MetadataValue.text(self._explain(key, failures[key]))}
                self._log(asset, key, metadata, provenance | last_data_version(instance, asset.name, key))
        return True

    def _log(self, asset: DocumentAsset, key: str, metadata: dict, tags: dict[str, str]) -> None:
        self._context.log_event(
            dg.AssetMaterialization(asset.name, metadata=metadata, partition=key, tags=tags)
        )

    def _explain(self, key: str, failure: Failure) -> str:
        return f"{self._listed[key].file}: {failure.reason}"


def unshown_failures(
    instance: dg.DagsterInstance, kind: DocumentKind, failures: dict[str, Failure]
) -> Collection[str]:
    """Find the failed documents that Dagster does not show as red in every asset that they failed in."""
    unshown: set[str] = set()
    for asset in {asset for failure in failures.values() for asset in failure.assets}:
        keys = {key for key, failure in failures.items() if asset in failure.assets}
        unshown |= keys - keys_shown_as(instance, kind, asset, keys, "FAILED")
    return unshown


@cache
def _failed_job(step: dg.AssetsDefinition, *assets: str) -> dg.JobDefinition:
    job = dg.define_asset_job("failed_document", dg.AssetSelection.assets(*assets).without_checks())
    resources = {"project": ProjectResource(home="")}  # It is never executed.
    return dg.Definitions([step], jobs=[job], resources=resources).resolve_job_def(job.name)
