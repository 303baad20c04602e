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

from scaleqa_dagster.cli import main
from scaleqa_dagster.definitions import build_definitions
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.launching import open_instance
from scaleqa_dagster.pipeline.listing import read_listing
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.sources.folder import SAMPLE

SAMPLES = sorted(SAMPLE.glob("*.txt"))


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
            "training.max_steps = 3\n"
            "compute.precision = 'fp32'\n"
            "serving.reranker = ''\n"
            "workers.processes = 1\n"
            "sources = {mirror_url = '', court_url = '', archive_url = ''}\n"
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

    def keys(self):
        return {row.file: key for key, row in read_listing(self.home).items()}

    def job(self, name):
        return build_definitions(self.home, self.home.settings()).resolve_job_def(name)

    def instance(self):
        return open_instance(self.home)

    def partition_statuses(self, asset):
        with self.instance() as instance:
            keys = self.keys()
            partitions = dg.DynamicPartitionsDefinition(name="judgments")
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

    def check(self, asset, name):
        with self.instance() as instance:
            key = dg.AssetCheckKey(dg.AssetKey(asset), name)
            return instance.get_latest_asset_check_evaluation_record(key).evaluation
