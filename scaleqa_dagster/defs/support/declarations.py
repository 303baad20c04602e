"""What an asset declares beside its `deps` and `code_version`, and reading that off its spec."""

from collections.abc import Callable, Sequence

import dagster as dg

from scaleqa_dagster.engine.graph import Declaration
from scaleqa_dagster.engine.project import Project

JOB = "scaleqa/job"  # The tag that puts an asset in its job.
MODELS_GROUP = "models"

_outside_inputs: dict[str, Callable[[Project], object]] = {}


def declare(
    requires: Sequence[str] = (),
    settings: Sequence[str] = (),
    also_reads: Sequence[Callable[[Project], object]] = (),
    follows: Sequence[str] = (),
) -> dict[str, list[str]]:
    """Give the rest of what decides an asset, as the metadata of its definition.

    It is skipped along with any corpus asset that it `requires`, and does without its other `deps`. It is
    made again when one of its `settings` changes, or the value of a function that it `also_reads`. Of its
    `deps`, those that it only `follows` are made before it, but a change in them does not make it again.
    """
    _outside_inputs.update({read.__name__: read for read in also_reads})
    lists = {
        "requires": requires,
        "follows": follows,
        "settings": settings,
        "also reads": [read.__name__ for read in also_reads],
    }
    return {name: list(values) for name, values in lists.items() if values}


def declaration_of(spec: dg.AssetSpec) -> Declaration:
    """Read an asset's declaration off its spec."""
    return Declaration(
        name=spec.key.to_user_string(),
        job=spec.tags[JOB],
        code_version=str(spec.code_version),
        deps=tuple(sorted(dep.asset_key.to_user_string() for dep in spec.deps)),
        required=tuple(spec.metadata.get("requires", ())),
        follows=tuple(spec.metadata.get("follows", ())),
        settings=tuple(spec.metadata.get("settings", ())),
        outside_inputs=tuple(_outside_inputs[name] for name in spec.metadata.get("also reads", ())),
        trains=spec.group_name == MODELS_GROUP,
        partitioned=spec.partitions_def is not None,
    )
