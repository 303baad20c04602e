"""Saying, before a run starts, what its settings will have redone."""

from scaleqa_dagster.configuration import flatten
from scaleqa_dagster.engine.graph import Graph
from scaleqa_dagster.engine.jobs import Goal
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.settings import Settings


def describe_setting_changes(project: Project, before: Settings, graph: Graph, goal: Goal) -> list[str]:
    """List the settings that differ from `before`, and the assets that this redoes, if there are any."""
    now, made = project.settings, project.ledger.seconds()
    changed: list[str] = []
    following: list[str] = []
    for name, asset in graph.items():
        if name in made and name in goal.assets:
            if before.pick(asset.settings) != now.pick(asset.settings):
                changed.append(name)
            elif not asset.trains and {*changed, *following}.intersection(asset.inputs):
                following.append(name)
    if not changed:
        return []
    was = dict(flatten(before.model_dump()))
    groups = {
        "That redoes": [name for name in changed if not graph[name].trains],
        "That trains, unless the home has them for these settings": [
            name for name in changed if graph[name].trains
        ],
        "These may follow": following,
    }
    return [
        "These settings differ from the last run's, whose --preset and --set do not carry over:",
        *(
            f"  {key}: {was[key]!r}, now {value!r}"
            for key, value in flatten(now.model_dump())
            if value != was[key]
        ),
        *(f"{heading}: {', '.join(names)}." for heading, names in groups.items() if names),
    ]
