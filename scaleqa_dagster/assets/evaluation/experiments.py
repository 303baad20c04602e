"""experiment_models: the named runs that a person asked for, each trained once under each of its seeds."""

from typing import Annotated

from pydantic import BaseModel, Field, NonNegativeInt

from scaleqa_dagster.assets.models.folders import published_model
from scaleqa_dagster.assets.models.trained import INTER, INTRA, MadeFrom
from scaleqa_dagster.assets.models.transformer import has_intra_model, transformer_folder
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData, UserError
from scaleqa_dagster.home.people import experiments_file
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Models, Training

EXPERIMENTS = "experiment_models"


class Experiment(BaseModel, frozen=True):
    """A named run. It keeps its settings whole, so that the home's can change without changing it."""

    name: str
    seeds: Annotated[list[NonNegativeInt], Field(min_length=1)]
    models: Models
    training: Training

    def project(self, project: Project, seed: int) -> Project:
        """Give the project that trains this run under one seed."""
        own = {"models": self.models, "training": self.training.model_copy(update={"seed": seed})}
        return Project(project.home, project.settings.model_copy(update=own))


class Experiments(BaseModel, frozen=True):
    """The file of the named runs."""

    runs: list[Experiment] = []


class Tuning(BaseModel, frozen=True):
    """One training's base and what was made from it, as folders of the home's models."""

    name: str
    base: str
    intra: str  # The inter model, if the training made no other.
    inter: str

    @property
    def folders(self) -> list[str]:
        """The base, the intra model and the inter model."""
        return [self.base, self.intra, self.inter]


class Tunings(BaseModel, frozen=True):
    """The result of experiment_models."""

    tunings: list[Tuning] = []


def read_experiments(home: Home) -> list[Experiment]:
    """Read the named runs, in the order in which they were added."""
    return (read_result(experiments_file(home), Experiments) or Experiments()).runs


def named_runs(project: Project) -> list[Experiment]:
    """Read the named runs of the project's home."""
    return read_experiments(project.home)


def read_tunings(home: Home) -> list[Tuning]:
    """Read the named runs' trainings whose folders are all there."""
    tunings = (read_result(home.result(EXPERIMENTS), Tunings) or Tunings()).tunings
    return [each for each in tunings if all((home.models / name).exists() for name in each.folders)]


def build_experiments(project: Project, versions: MadeFrom) -> Built:
    """Train each named run under each seed, unless the home has that model. One that fails stops no other."""
    home, tunings, warnings, complete = project.home, [], [], True
    compares_questions = any(weights[0] for weights in project.settings.evaluation.weights)
    for experiment in read_experiments(home):
        try:
            for seed in experiment.seeds:
                own = experiment.project(project, seed)
                base, inter = published_model(own), transformer_folder(own, INTER, versions)
                has_both = compares_questions and has_intra_model(own)
                intra = transformer_folder(own, INTRA, versions) if has_both else inter
                tunings.append(
                    Tuning(name=experiment.name, base=base.name, intra=intra.name, inter=inter.name)
                )
        except (TooLittleData, UserError) as error:
            warnings.append(f"the experiment {experiment.name} could not be trained: {error}")
            complete &= isinstance(error, TooLittleData)
    write_result(home.result(EXPERIMENTS), Tunings(tunings=tunings))
    folders = {home.models / name for each in tunings for name in each.folders}
    metadata = {"trainings": len(tunings), "models": [each.model_dump() for each in tunings]}
    return Built(
        fingerprint(tunings), metadata, [home.result(EXPERIMENTS), *sorted(folders)], warnings, complete
    )
