"""Drives the `scaleqa` command in this process, and looks at what Dagster recorded."""

import io
import json
import os
import shutil
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus

from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.models.folders import read_training_record
from scaleqa_dagster.assets.models.trained import read_trained_model
from scaleqa_dagster.cli import main
from scaleqa_dagster.definitions import build_definitions
from scaleqa_dagster.defs.automation import follow_up
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.partitions import placeholder
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.kinds import JUDGMENT, KINDS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.launching import open_instance
from scaleqa_dagster.sources.folder import SAMPLE, SAMPLE_ACTS

SAMPLES = sorted(SAMPLE.glob("*.txt"))
ACT, AMENDMENT = sorted(SAMPLE_ACTS.glob("*.txt"))


def folder_of(folder, samples):
    folder.mkdir(parents=True, exist_ok=True)
    for sample in samples:
        shutil.copy(sample, folder)
    return folder


@dataclass
class Output:
    out: str
    err: str


@dataclass
class Scaleqa:
    root: Path

    @classmethod
    def configured(cls, root, model):
        root.mkdir()
        (root / "scaleqa.toml").write_text(
            f"models.base = '{model}'\n"
            "training.epochs = 2\n"
            "training.max_steps = 3\n"
            "training.intra = true\n"
            "compute.precision = 'fp32'\n"
            "serving.reranker = ''\n"
            "translation.model = ''\n"
            "workers.processes = 1\n"
            "sources = {mirror_url = '', acts_url = '', court_url = '', archive_url = ''}\n"
        )
        return cls(root)

    def __call__(self, *arguments, exit_code=0):
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        command = ["scaleqa", *map(str, arguments), "--home", str(self.root)]
        with (
            mock.patch.object(sys, "argv", command),
            mock.patch.dict(os.environ),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        output = Output(out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
        assert ended.value.code == exit_code, output.err
        return output

    def lines(self, *arguments):
        return [json.loads(line) for line in self(*arguments).out.splitlines()]

    def status(self):
        return self.lines("status", "--json")[0]

    def failures(self):
        return {failure["file"]: failure["reason"] for failure in self.status()["failed"]}

    def found(self, query, k=10):
        return [result["file"] for result in self.lines("search", query, "-k", k, "--json")[0]["results"]]

    @property
    def home(self):
        return Home.locate(self.root)

    @property
    def project(self):
        return Project(self.home, self.home.settings())

    def keys(self, kind=JUDGMENT):
        return {row.file: key for key, row in read_listing(self.home, kind).items()}

    def job(self, name):
        return build_definitions(self.home, self.home.settings()).resolve_job_def(name)

    def instance(self):
        return open_instance(self.home)

    def partition_statuses(self, asset, kind=JUDGMENT):
        with self.instance() as instance:
            keys = self.keys(kind)
            partitions = dg.DynamicPartitionsDefinition(name=kind.plural)
            statuses = instance.get_status_by_partition(dg.AssetKey(asset), list(keys.values()), partitions)
            return {file: statuses[key] and statuses[key].value for file, key in keys.items()}

    @contextmanager
    def materialisations(self):
        """Gives a list that, after the block, holds (asset, partition) of each new materialisation."""
        with self.instance() as instance:
            before = {run.run_id for run in instance.get_runs()}
            made = []
            yield made
            for run in reversed(instance.get_runs()):
                if run.run_id not in before:
                    entries = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
                    events = [entry.asset_materialization for entry in entries]
                    made += [(event.asset_key.to_user_string(), event.partition) for event in events]

    def model(self, asset):
        return read_trained_model(self.home, asset)

    def training(self, asset):
        return read_training_record(self.home.models / self.model(asset).folder)

    def metadata(self, asset):
        with self.instance() as instance:
            event = instance.get_latest_materialization_event(dg.AssetKey(asset)).asset_materialization
        return {name: entry.value for name, entry in event.metadata.items()}

    def stale(self):
        """What Dagster's UI marks as stale or unsynced: assets, and (asset, file) for partitions."""
        with self.instance() as instance:
            view = AssetGraphView.for_test(build_definitions(self.home, self.home.settings()), instance)
            graph = view.asset_graph
            resolver = CachingStaleStatusResolver(instance, graph, view)
            keys = {kind.plural: self.keys(kind) or {"none": placeholder(kind)} for kind in KINDS}
            return {
                (node.key.to_user_string(), file) if file else node.key.to_user_string()
                for node in graph.asset_nodes
                for file, key in (
                    keys[node.partitions_def.name].items() if node.is_partitioned else [(None, None)]
                )
                if resolver.get_status(node.key, key) == StaleStatus.STALE
            }

    def by_hand(self, *assets, config=None, **how):
        """Materialises assets as the UI's button does."""
        job = build_definitions(self.home, self.home.settings()).resolve_implicit_global_asset_job_def()
        with self.instance() as instance:
            selection = list(map(dg.AssetKey, assets))
            return job.execute_in_process(
                config, instance, asset_selection=selection, raise_on_error=False, **how
            )

    def launch(self, job, config=None, **how):
        with self.instance() as instance:
            return self.job(job).execute_in_process(config, instance, **how)

    def follow_up(self, result):
        """Gives what the sensor asks for after a run."""
        with self.instance() as instance:
            event = result.get_run_success_event()
            context = dg.build_run_status_sensor_context("follow_up", event, instance, result.dagster_run)
            with context.merge_resources({"project": ProjectResource(home=str(self.root))}) as ready:
                return follow_up(ready)

    def follow_through(self, result):
        """Launches what the sensor asks for until it is content, as the daemon would."""
        while isinstance(asked := self.follow_up(result), dg.RunRequest):
            result = self.launch(
                asked.job_name, asked.run_config, asset_selection=asked.asset_selection, tags=asked.tags
            )

    def check(self, asset, name):
        with self.instance() as instance:
            key = dg.AssetCheckKey(dg.AssetKey(asset), name)
            return instance.get_latest_asset_check_evaluation_record(key).evaluation
