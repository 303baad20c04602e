"""Launching the Dagster jobs, and Dagster's UI, from the command line."""

import os
import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import dagster as dg

from scaleqa_dagster.configuration import HOME_VARIABLE, Options
from scaleqa_dagster.definitions import build_definitions
from scaleqa_dagster.defs.automation import COMMAND_TAG, fail_dead_runs
from scaleqa_dagster.defs.documents import QUIET
from scaleqa_dagster.defs.jobs import retraining
from scaleqa_dagster.defs.listing import match_partitions
from scaleqa_dagster.defs.resources import REFUSAL
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_bytes
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.listing import LISTING
from scaleqa_dagster.pipeline.plan import JOBS, due_assets
from scaleqa_dagster.pipeline.project import Project

SHIPPED = Path(__file__).parent / "defs"


def open_instance(home: Home) -> dg.DagsterInstance:
    home.create()
    if not (config := home.dagster / "dagster.yaml").exists():
        write_bytes(config, (SHIPPED / config.name).read_bytes())
    os.environ.update({HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(home.dagster)})
    with home.locked("instance"):  # Two first runs would else both create Dagster's tables.
        return dg.DagsterInstance.get()


def run_jobs(
    project: Project,
    options: Options,
    order: Sequence[str],
    until: str | None = None,
    source: str = "",
    limit: int = 0,
) -> None:
    """Launch each job that has something to do, for just those of its assets."""
    definitions = build_definitions(project.home, project.settings)
    resource = {"home": str(project.home.root), "preset": options.preset, "set": options.assignments}
    with open_instance(project.home) as instance:
        fail_dead_runs(instance, project.home)
        if "refresh" not in order:
            with project.home.locked():
                match_partitions(instance, project)
        for job in order:
            if due := due_assets(project, job, until):
                config = {"resources": {"project": {"config": resource}}, **QUIET}
                if job == "refresh":
                    config["ops"] = {LISTING: {"config": {"source": source, "limit": limit}}}
                elif project.retrain:
                    config |= retraining(due)
                with project.home.living(run_id := str(uuid.uuid4())):
                    result = definitions.resolve_job_def(job).execute_in_process(
                        config,
                        instance,
                        asset_selection=[dg.AssetKey(name) for name in due],
                        run_id=run_id,
                        tags={COMMAND_TAG: "true"},
                        raise_on_error=False,
                    )
                _raise_failure(result)
            if until in JOBS[job]:
                return


def serve_ui(home: Home, port: int) -> NoReturn:
    open_instance(home).dispose()
    os.chdir(home.dagster)  # Dagster reads a .env, and imports modules, from wherever it starts.
    print(f"Starting Dagster at http://127.0.0.1:{port}/ on {home.root}. Ctrl-C stops it.", flush=True)
    options = ["--workspace", str(SHIPPED / "workspace.yaml"), "--port", str(port), "--log-level", "warning"]
    os.execv(sys.executable, [sys.executable, "-W", "ignore:Function", "-m", "dagster", "dev", *options])


def _raise_failure(result: dg.ExecuteInProcessResult) -> None:
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data and REFUSAL in failure.user_failure_data.metadata:
            raise UserError(failure.user_failure_data.description)
        if failure.error and failure.error.cls_name == "DagsterExecutionInterruptedError":
            break
        cause = failure.error.cause or failure.error if failure.error else None
        reason = cause.message.strip().splitlines()[0] if cause else "no reason given"
        raise UserError(
            f"{event.step_key} failed: {reason} (`scaleqa ui` shows run {result.run_id[:8]} in full)"
        )
    if not result.success:
        raise UserError(
            f"Run {result.run_id[:8]} was interrupted. The next run goes on from where it stopped."
        )
