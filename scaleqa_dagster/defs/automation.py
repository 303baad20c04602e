"""Schedules and sensors. A tick only looks at files: slow work belongs in a run."""

import json
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import Timeout

from scaleqa_dagster.defs.jobs import jobs, retrain_job
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.listing import known_sources
from scaleqa_dagster.pipeline.plan import due_assets, job_order
from scaleqa_dagster.pipeline.sources import SAMPLE, is_folder
from scaleqa_dagster.pipeline.trials import TEST_SET, reviews_version
from scaleqa_dagster.settings import Schedules
from scaleqa_dagster.sources.folder import folder_state

POSITION_TAG = "scaleqa/position"
COMMAND_TAG = "scaleqa/command"
KILLED = "Its process was killed. The next run goes on from where it stopped."
UNFINISHED = [dg.DagsterRunStatus[name] for name in ("NOT_STARTED", "STARTING", "STARTED", "CANCELING")]


def schedules(settings: Schedules) -> list[dg.ScheduleDefinition]:
    plans = [
        (
            "daily_refresh",
            jobs["refresh"],
            settings.refresh,
            "Lists every source again. What is new follows.",
        ),
        ("scheduled_retraining", retrain_job, settings.retrain, "Tunes the models again."),
    ]
    return [
        dg.ScheduleDefinition(
            name, job=job, cron_schedule=cron, execution_timezone=settings.timezone, description=what
        )
        for name, job, cron, what in plans
    ]


@dg.run_status_sensor(
    run_status=dg.DagsterRunStatus.SUCCESS,
    request_jobs=list(jobs.values()),
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=3,
)
def follow_up(context: dg.RunStatusSensorContext, project: ProjectResource) -> dg.RunRequest | dg.SkipReason:
    """After a run, launches the next job that has something to do. Going only forward, it cannot loop."""
    run = context.dagster_run
    if COMMAND_TAG in run.tags:
        return dg.SkipReason("The command that launched this run launches the next.")
    resources: Any = run.run_config.get("resources", {})
    config = resources.get("project", {}).get("config", {})
    opened = ProjectResource(**{"home": project.home, **config}).open()
    order = job_order(opened.settings)
    for position in range(int(run.tags.get(POSITION_TAG, 0)) + 1, len(order)):
        if due := due_assets(opened, order[position]):
            return dg.RunRequest(
                job_name=order[position],
                asset_selection=[dg.AssetKey(name) for name in due],
                run_config={"resources": resources},
                tags={POSITION_TAG: str(position)},
            )
    return dg.SkipReason("Everything is up to date.")


@dg.sensor(
    job=jobs["refresh"],
    minimum_interval_seconds=15,
    description="Refreshes a source folder once its files have changed and then kept still for one tick.",
)
def watched_folders(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SensorResult:
    folders = [name for name in known_sources(project.open()) if is_folder(name) and name != SAMPLE]
    if not folders:
        return dg.SensorResult(skip_reason="No folder is a source yet. Refresh from one, or set `source`.")
    earlier = json.loads(context.cursor or "{}")
    states, requests = {}, []
    for folder in folders:
        now = folder_state(Path(folder))
        seen, refreshed = earlier.get(folder, (None, None))
        if now == seen != refreshed:
            refreshed = now
            requests.append(
                dg.RunRequest(run_config={"ops": {"judgment_listing": {"config": {"source": folder}}}})
            )
        states[folder] = now, refreshed
    return dg.SensorResult(requests, cursor=json.dumps(states))


@dg.sensor(
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=30,
    description="Fails any run whose process was killed, which would else hold the gpu pool for ever.",
)
def dead_runs(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
    return dg.SkipReason(f"{fail_dead_runs(context.instance, Home.locate(project.home))} dead runs found.")


@dg.sensor(
    job=jobs["questions"],
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=120,
    description="Brings the test set and the figures up to date once reviewers have paused.",
)
def new_reviews(
    context: dg.SensorEvaluationContext, project: ProjectResource
) -> dg.RunRequest | dg.SkipReason:
    opened = project.open()
    now, before = fingerprint(reviews_version(opened)), context.cursor
    context.update_cursor(now)
    if now != before or due_assets(opened, "questions") != [TEST_SET] or not opened.ledger.whole(TEST_SET):
        return dg.SkipReason("No finished reviews are waiting.")
    position = job_order(opened.settings).index("questions")
    return dg.RunRequest(
        run_key=fingerprint(now, opened.ledger.versions(TEST_SET)),
        asset_selection=[dg.AssetKey(TEST_SET)],
        tags={POSITION_TAG: str(position)},
    )


def fail_dead_runs(instance: dg.DagsterInstance, home: Home) -> int:
    dead = 0
    for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
        lock = home.run_lock(run.run_id)
        if not Path(lock.lock_file).exists():
            continue
        try:
            with lock.acquire(timeout=0):
                # It may have ended in good order since it was listed.
                if instance.get_runs_count(dg.RunsFilter(run_ids=[run.run_id], statuses=UNFINISHED)):
                    instance.report_run_failed(run, KILLED)
                    dead += 1
        except Timeout:
            continue
        delete(Path(lock.lock_file))
    return dead
