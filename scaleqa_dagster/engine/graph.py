"""The asset graph as the engine needs it. `defs` reads it off the Dagster definitions."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from scaleqa_dagster.engine.project import Project


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """One asset: its job, and everything that decides its output."""

    name: str
    job: str
    code_version: str
    deps: tuple[str, ...] = ()
    required: tuple[str, ...] = ()  # The corpus assets among `deps` that it cannot do without.
    follows: tuple[str, ...] = ()  # Those among `deps` that come before it, but that it does not read.
    settings: tuple[str, ...] = ()  # Dotted names of settings or of whole sections.
    outside_inputs: tuple[Callable[[Project], object], ...] = ()  # What no asset makes, such as reviews.
    trains: bool = False
    partitioned: bool = False

    @property
    def inputs(self) -> list[str]:
        """The assets that it is made from."""
        return [name for name in self.deps if name not in self.follows]


Graph = Mapping[str, Declaration]  # By name, with each asset after its dependencies.


def with_ancestors(graph: Graph, names: Collection[str]) -> set[str]:
    """Find the named assets and all that they are made from, within the graph."""
    found = set(names)
    for asset in reversed(list(graph.values())):
        if asset.name in found:
            found.update(filter(graph.__contains__, asset.deps))
    return found
