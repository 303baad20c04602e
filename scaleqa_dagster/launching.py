"""Launching the Dagster jobs, and Dagster's UI, from the command line."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import dagster as dg

from scaleqa_dagster.assets.listing.asking import Named
from scaleqa_dagster.assets.listing.table import LISTING, read_listing
from scaleqa_dagster.configuration import HOME_VARIABLE, START_VARIABLE, Options
from scaleqa_dagster.definitions import build_definitions
from scaleqa_dagster.defs.automation import fail_dead_runs
from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.jobs import retraining_config
from scaleqa_dagster.defs.resources import REFUSAL
from scaleqa_dagster.defs.support.partitions import match_partitions
from scaleqa_dagster.defs.support.planning import EVERYTHING, plan_next_run
from scaleqa_dagster.defs.support.run_tags import COMMAND_TAG, POSITION_TAG
from scaleqa_dagster.engine.graph import with_ancestors
from scaleqa_dagster.engine.jobs import Goal, goal_until
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.setting_changes import describe_setting_changes
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_bytes
from scaleqa_dagster.home.kinds import KINDS
from scaleqa_dagster.home.store import Home

SHIPPED = Path(__file__).parent / "defs"
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

log = logging.getLogger(__name__)


def open_instance(home: Home) -> dg.DagsterInstance:
    """Open the home's Dagster instance, and make it if it is the first time."""
    home.create()
    if not (config := home.dagster / "dagster.yaml").exists():
        write_bytes(config, (SHIPPED / config.name).read_bytes())
    os.environ.update({HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(home.dagster)})
    with home.locked("instance"):  # Two first runs would else both create Dagster's tables.
        return dg.DagsterInstance.get()


def run_pipeline(
    project: Project, options: Options, named: Named, limit: int, until: str | None, retrain: bool
) -> None:
    """Refresh the listing, and bring every asset up to date, or only `until` and what it is made from."""
    goal = goal_until(GRAPH, project.settings, until) if until is not None else EVERYTHING
    if project.home.table(LISTING).exists():
        for line in describe_setting_changes(project, project.home.settings(), GRAPH, goal):
            log.info("%s", line)
    refresh = {kind.option: list(names) for kind, names in named.items()}
    _run_jobs(project, options, goal, {**refresh, "limit": limit}, retrain)


def update_search(project: Project) -> None:
    """Carry a person's decision through to the tables and the index, with no refresh and no training."""
    jobs = {"documents", "additions", "statutes", "corpus", "cases", "questions", "serving"}
    _run_jobs(
        project, project.home.remembered_options(), Goal([n for n in GRAPH if GRAPH[n].job in jobs]), {}
    )


def update_report(project: Project) -> None:
    """Bring the evaluation report and all that it is made from up to date, with no refresh."""
    goal = Goal(
        [name for name in with_ancestors(GRAPH, ["evaluation_report"]) if GRAPH[name].job != "refresh"]
    )
    _run_jobs(project, project.home.remembered_options(), goal, {})


def serve_ui(home: Home, port: int) -> NoReturn:
    """Become Dagster's webserver and daemon, on this home."""
    with open_instance(home) as instance:
        for kind in KINDS:
            match_partitions(instance, kind, read_listing(home, kind), delete=False)
    os.environ[START_VARIABLE] = str(Path.cwd())
    os.chdir(home.dagster)  # Dagster reads a .env, and imports modules, from wherever it starts.
    print(f"Starting Dagster at http://127.0.0.1:{port}/ on {home.root}. Ctrl-C stops it.", flush=True)
    options = ["--workspace", str(SHIPPED / "workspace.yaml"), "--port", str(port), "--log-level", "warning"]
    os.execv(sys.executable, [sys.executable, "-W", "ignore:Function", "-m", "dagster", "dev", *options])


def _run_jobs(project: Project, options: Options, goal: Goal, refresh: dict, retrain: bool = False) -> None:
    definitions = build_definitions(project.home, project.settings)
    resource = {"home": str(project.home.root), "preset": options.preset, "set": options.assignments}
    with _keeping_environment(), open_instance(project.home) as instance:
        fail_dead_runs(instance, project.home)
        position = -1
        while planned := plan_next_run(instance, project, goal, position, retrain):
            position, config = planned.position, {"resources": {"project": {"config": resource}}, **QUIET}
            if LISTING in planned.assets:
                config |= {"ops": {LISTING: {"config": refresh}}}
            elif retrain:
                config |= retraining_config(planned.assets)
            with project.home.hold_run_lock() as run_id:
                result = definitions.resolve_job_def(planned.job).execute_in_process(
                    config,
                    instance,
                    asset_selection=list(map(dg.AssetKey, planned.assets)),
                    run_id=run_id,
                    tags={COMMAND_TAG: "true", POSITION_TAG: str(position)},
                    raise_on_error=False,
                )
            _raise_failure(result)


@contextmanager
def _keeping_environment() -> Iterator[None]:
    """Undo what `open_instance` sets, so that a program's default home stays what it was."""
    before = {name: os.environ.get(name) for name in (HOME_VARIABLE, "DAGSTER_HOME")}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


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
