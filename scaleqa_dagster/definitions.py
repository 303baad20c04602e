"""The Dagster code location."""

from collections.abc import Mapping

import dagster as dg

from scaleqa_dagster.defs.automation import (
    dead_runs,
    first_partition,
    follow_up,
    new_reviews,
    schedules,
    watched_folders,
)
from scaleqa_dagster.defs.graph import ASSETS
from scaleqa_dagster.defs.jobs import jobs, retrain_job
from scaleqa_dagster.defs.resources import GpuResource, ProjectResource
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Settings


def build_definitions(
    home: Home, settings: Settings, resources: Mapping[str, object] | None = None
) -> dg.Definitions:
    """Gather the assets, jobs, schedules, sensors and resources for a home."""
    return dg.Definitions(
        assets=ASSETS,
        jobs=[*jobs.values(), retrain_job],
        schedules=schedules(settings.schedules),
        sensors=[follow_up, watched_folders, new_reviews, dead_runs, first_partition],
        resources={
            "project": ProjectResource(home=str(home.root)),
            "gpu": GpuResource(),
            **(resources or {}),
        },
        # A process for each step would import PyTorch again for each. Documents have their own pool.
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    """Load the definitions for the home that SCALEQA_HOME names."""
    home = Home.locate()
    return build_definitions(home, home.settings())
