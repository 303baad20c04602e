"""The order of the jobs, and which is next. The command line and the sensor both ask `next_run`."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from scaleqa_dagster.engine.graph import Graph, with_ancestors
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Settings


class PlannedRun(NamedTuple):
    """One run to launch."""

    position: int  # In the order of the jobs.
    job: str
    assets: list[str]


class Goal(NamedTuple):
    """What a chain of runs is to bring up to date."""

    assets: Collection[str]
    last_position: int | None = None


def job_order(settings: Settings) -> list[str]:
    """List the jobs so that search works before anything slow starts: training, or a language model."""
    middle = ["static", "serving", "cases"] if settings.llm.model else ["cases", "static", "serving"]
    return [
        "refresh",
        "documents",
        "additions",
        "statutes",
        "corpus",
        *middle,
        "questions",
        "models",
        "serving",
        "report",
        "translation",
    ]


def goal_until(graph: Graph, settings: Settings, until: str) -> Goal:
    """Aim for one asset, and for what it is made from in the jobs up to its own."""
    if until not in graph:
        raise UserError(f"There is no asset '{until}'. The assets are: {', '.join(graph)}.")
    order = job_order(settings)
    position = order.index(graph[until].job)
    earlier = {name: asset for name, asset in graph.items() if asset.job in order[: position + 1]}
    listings = [name for name, asset in graph.items() if asset.job == order[0]]  # One step makes them all.
    return Goal(with_ancestors(earlier, [until, *listings]), position)


def next_run(
    project: Project, graph: Graph, goal: Goal, is_due: Callable[[str], bool], after: int = -1
) -> PlannedRun | None:
    """Find the first job past position `after` that has something to do. A chain of these cannot loop."""
    for position, job in enumerate(job_order(project.settings)):
        if position > after and (goal.last_position is None or position <= goal.last_position):
            wanted = [name for name in graph if graph[name].job == job and name in goal.assets]
            if due := _due_assets(project, graph, wanted, is_due):
                return PlannedRun(position, job, due)
    return None


def _due_assets(project: Project, graph: Graph, names: list[str], is_due: Callable[[str], bool]) -> list[str]:
    if names and graph[names[0]].partitioned:
        # All or none: Dagster cannot start a run with no partition in the middle of a partitioned chain.
        return names if any(map(is_due, names)) else []
    due: list[str] = []
    for asset in map(graph.__getitem__, names):
        can_be_made = all(name in due or project.ledger.unpartitioned_record(name) for name in asset.required)
        if can_be_made and (set(asset.deps).intersection(due) or is_due(asset.name)):
            due.append(asset.name)
    return due
