"""What is kept beside the metrics, so that a reader can tell what was measured, and repeat it."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from platform import python_version
from typing import Any

from pydantic import BaseModel

from scaleqa_dagster.assets.models.folders import read_training_record
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.hybrid import HybridTestSet, System
from scaleqa_dagster.home.results import read_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.prompts import Role

METRICS = "retrieval_metrics"
RECORDED_SETTINGS = (
    *("seed", "chunks", "splits", "models", "training", "static", "evaluation", "serving"),
    *("llm.model", "compute.precision"),
)
LIBRARIES = ("scaleqa", "torch", "transformers", "sentence-transformers", "onnxruntime", "bm25s")


class Training(BaseModel, frozen=True):
    """How the inter_model behind a row was trained, under one seed."""

    folder: str
    base: str
    seed: int
    steps: int
    device: str
    prompts: dict[Role, str]
    settings: dict[str, Any]


class Measurement(BaseModel, frozen=True):
    """The result of retrieval_metrics. An earlier release kept only the text."""

    text: str  # The caption that every figure carries.
    questions: int | None = None
    test_set: str | None = None  # A fingerprint of the questions and the cases.
    settings: dict[str, Any] = {}
    versions: dict[str, str] = {}
    trainings: dict[str, list[Training]] = {}  # By the name of the tuned system.


def describe_measurement(
    project: Project, caption: str, test_set: HybridTestSet, systems: Sequence[System]
) -> Measurement:
    """Note the settings, the libraries' versions, and how each tuned system was trained."""
    trainings = defaultdict(list)
    for system in (system for system in systems if system.rival):
        record = read_training_record(system.inter.folder)
        trainings[system.name].append(
            Training(
                **record.model_dump(include={"base", "seed", "device", "settings"}),
                folder=system.inter.folder.name,
                steps=len(record.losses),
                prompts=system.inter.prompts,
            )
        )
    return Measurement(
        text=caption,
        questions=len(test_set.questions),
        test_set=test_set_version(test_set),
        settings=dict(zip(RECORDED_SETTINGS, project.settings.pick(RECORDED_SETTINGS), strict=True)),
        versions={"python": python_version()} | {name: version(name) for name in LIBRARIES},
        trainings=trainings,
    )


def test_set_version(test_set: HybridTestSet) -> str:
    """Hash the questions and the cases. Figures can be compared only where this is the same."""
    return fingerprint(test_set.queries, test_set.sources, test_set.cases)


def read_measurement(home: Home) -> Measurement:
    """Read what the metrics were measured on."""
    return read_result(home.result(METRICS), Measurement) or Measurement(text="")
