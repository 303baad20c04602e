"""A real Dask scheduler and workers, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest
from distributed import Client

from scaleqa_dagster.engine import cluster
from scaleqa_dagster.errors import UserError
from scaleqa_dagster_tests.running import wait_for


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    process = subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.slow
def test_a_run_on_a_cluster_that_loses_a_worker_gives_a_local_runs_tables(
    scaleqa, finished, tmp_path, monkeypatch
):
    file = tmp_path / "scheduler.json"
    with ExitStack() as running:
        running.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file))
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        with monkeypatch.context() as patch, pytest.raises(UserError, match="has no workers"):
            patch.setattr(cluster, "SECONDS_TO_CONNECT", 2)
            running.enter_context(cluster.cluster_executor(address, tmp_path))
        workers = {
            name: running.enter_context(dask("worker", address, "--nthreads", 1, "--name", name))
            for name in ("doomed", "spared")
        }
        client = running.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        with pytest.raises(UserError, match="shared storage"):
            running.enter_context(cluster.cluster_executor(address, tmp_path / "not mounted"))

        def kill_one_at_work():
            (doomed,) = (
                at for at, info in client.scheduler_info()["workers"].items() if info["name"] == "doomed"
            )
            wait_for(lambda: client.processing()[doomed])
            os.killpg(workers["doomed"].pid, signal.SIGKILL)

        with ThreadPoolExecutor() as thread:
            killing = thread.submit(kill_one_at_work)
            scaleqa(
                "run", "--source", finished.root.parent / "judgments", "--set", f"workers.scheduler={address}"
            )
        killing.result()
        done = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))

    assert {"on_a_cluster_worker", "encode"} <= set(done)
    assert scaleqa.failures() == finished.failures() != {}
    for table in ("cases", "triplets", "casebase", "citations"):
        assert scaleqa("export", table).out == finished("export", table).out
    assert scaleqa.found("ouster of a co-owner") == finished.found("ouster of a co-owner")


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with (
            pytest.raises(UserError, match=f"Cannot reach .* {address}"),
            cluster.cluster_executor(address, tmp_path),
        ):
            pass
