"""Schedules and sensors. A tick only looks at files: slow work belongs in a run."""

import json
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import Timeout

from scaleqa_dagster.assets.casebase.candidates import CANDIDATES
from scaleqa_dagster.assets.casebase.test_set import TEST_SET, reviews_version
from scaleqa_dagster.assets.listing.sources import SAMPLE, is_folder, known_sources
from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.jobs import jobs, retrain_job
from scaleqa_dagster.defs.resources import GpuResource, ProjectResource
from scaleqa_dagster.defs.support.partitions import match_partitions
from scaleqa_dagster.defs.support.planning import ALL_BUT_TRAINING, EVERYTHING, plan_next_run
from scaleqa_dagster.defs.support.provenance import BACKFILL, backfill_assets
from scaleqa_dagster.defs.support.run_tags import COMMAND_TAG, POSITION_TAG, TRAINING_TAG
from scaleqa_dagster.engine.corpus_cache import is_current
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.jobs import job_order
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.kinds import KINDS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Schedules
from scaleqa_dagster.sources.folder import folder_state

KILLED = "Its process was killed. The next run goes on from where it stopped."
UNFINISHED = [dg.DagsterRunStatus[name] for name in ("NOT_STARTED", "STARTING", "STARTED", "CANCELING")]


def schedules(settings: Schedules) -> list[dg.ScheduleDefinition]:
    """Define the daily refresh and the monthly retraining."""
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
    """After a run, launches the next job that has something to do. Only a refresh leads on to training."""
    run = context.dagster_run
    if COMMAND_TAG in run.tags or _backfill_goes_on(context.instance, run):
        return dg.SkipReason("The command or backfill that launched this run launches the next.")
    resources: Any = run.run_config.get("resources", {})
    project_config, gpu_config = (resources.get(name, {}).get("config", {}) for name in ("project", "gpu"))
    opened = ProjectResource(**{"home": project.home, **project_config}).open()
    if gpu_config:
        opened = GpuResource(**gpu_config).attach(opened)
    may_train = run.job_name == "refresh" or TRAINING_TAG in run.tags
    goal, after = EVERYTHING if may_train else ALL_BUT_TRAINING, int(run.tags.get(POSITION_TAG, 0))
    if not (planned := plan_next_run(context.instance, opened, goal, after)):
        return dg.SkipReason("Everything is up to date.")
    return dg.RunRequest(
        job_name=planned.job,
        asset_selection=list(map(dg.AssetKey, planned.assets)),
        run_config={"resources": resources},
        tags={POSITION_TAG: str(planned.position)} | ({TRAINING_TAG: "true"} if may_train else {}),
    )


def _backfill_goes_on(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    if not (waiting := backfill_assets(instance, run)):
        return False
    for each in instance.get_runs(dg.RunsFilter(tags={BACKFILL: run.tags[BACKFILL]})):
        if each.is_finished:
            waiting -= {key.to_user_string() for key in each.asset_selection or ()}
    return bool(waiting)


@dg.sensor(default_status=dg.DefaultSensorStatus.RUNNING, minimum_interval_seconds=600)
def first_partition(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
    """Gives a home with no listing one partition of each kind, so that "Materialize all" can be launched."""
    for kind in KINDS:
        if not Home.locate(project.home).table(kind.listing).exists():
            match_partitions(context.instance, kind, [], delete=False)
    return dg.SkipReason("It launches no run.")


@dg.sensor(
    job=jobs["refresh"],
    minimum_interval_seconds=15,
)
def watched_folders(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SensorResult:
    """Refreshes a source folder once its files have changed and then kept still for one tick."""
    opened = project.open()
    sources = ((kind, name) for kind in KINDS for name in known_sources(opened, kind))
    folders = {name: kind for kind, name in sources if is_folder(name, kind) and name != SAMPLE}
    if not folders:
        return dg.SensorResult(skip_reason="No folder is a source yet. Refresh from one, or set `source`.")
    earlier = json.loads(context.cursor or "{}")
    states, requests = {}, []
    for folder, kind in folders.items():
        now = folder_state(Path(folder))
        seen, refreshed = earlier.get(folder, (None, None))
        if now == seen != refreshed:
            refreshed = now
            requests.append(
                dg.RunRequest(run_config={"ops": {"judgment_listing": {"config": {kind.option: folder}}}})
            )
        states[folder] = now, refreshed
    return dg.SensorResult(requests, cursor=json.dumps(states))


@dg.sensor(
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=30,
)
def dead_runs(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
    """Fails any run whose process was killed, which would else hold the gpu pool for ever."""
    return dg.SkipReason(f"{fail_dead_runs(context.instance, Home.locate(project.home))} dead runs found.")


@dg.sensor(
    job=jobs["questions"],
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=120,
)
def new_reviews(
    context: dg.SensorEvaluationContext, project: ProjectResource
) -> dg.RunRequest | dg.SkipReason:
    """Brings the test set and the figures up to date once reviewers have paused."""
    opened = project.open()
    now, before = fingerprint(reviews_version(opened)), context.cursor
    context.update_cursor(now)
    is_due = opened.ledger.unpartitioned_record(TEST_SET) and not is_current(opened, GRAPH[TEST_SET])
    if now != before or not is_due or not is_current(opened, GRAPH[CANDIDATES]):
        return dg.SkipReason("No finished reviews are waiting.")
    position = job_order(opened.settings).index("questions")
    return dg.RunRequest(
        run_key=fingerprint(now, opened.ledger.versions(TEST_SET)),
        asset_selection=[dg.AssetKey(TEST_SET)],
        tags={POSITION_TAG: str(position)},
    )


def fail_dead_runs(instance: dg.DagsterInstance, home: Home) -> int:
    """Mark as failed each unfinished run whose lock nobody holds, and count them."""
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
