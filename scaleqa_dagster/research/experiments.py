"""Adding and removing named runs."""

import re
from collections.abc import Sequence
from pathlib import Path

from scaleqa_dagster.assets.evaluation.experiments import (
    Experiment,
    Experiments,
    read_experiments,
    read_tunings,
)
from scaleqa_dagster.assets.evaluation.systems import TUNED
from scaleqa_dagster.assets.models.folders import prune_models, published_model
from scaleqa_dagster.assets.models.trained import INTER, INTRA, read_trained_model
from scaleqa_dagster.configuration import Options
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.comparison import BM25, SEARCH
from scaleqa_dagster.home.people import experiments_file
from scaleqa_dagster.home.results import write_result
from scaleqa_dagster.home.store import Home

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")  # It names a row of a figure, and a file.
MOST_SEEDS = 20


def add_experiment(project: Project, name: str, options: Options, seeds: Sequence[int]) -> Experiment:
    """Keep a named run with the home's settings under these options, or give one that exists more seeds."""
    home, remembered = project.home, project.home.remembered_options()
    if not NAME.fullmatch(name):
        raise UserError("An experiment's name has up to 40 letters, digits, dots, hyphens and underscores.")
    keys = [assignment.partition("=")[0].strip().lower() for assignment in options.assignments]
    if shared := next((key for key in keys if not key.startswith(("models.", "training."))), None):
        raise UserError(
            f"An experiment can set only models.* and training.*, so that all share one test set. "
            f"Give {shared} to `scaleqa run`."
        )
    settings = home.settings(
        Options(
            preset=options.preset or remembered.preset,
            assignments=remembered.assignments + options.assignments,
        )
    )
    if name.lower() in (each.lower() for each in (BM25, SEARCH, TUNED, Path(settings.models.base).name)):
        raise UserError(f"The heat map already has a row named {name}. Choose another name.")
    training = settings.training.model_copy(update={"seed": 0})
    wanted = set(seeds or [settings.training.seed])
    published_model(project, settings.models)  # A base that cannot be loaded is refused before it is kept.
    with home.locked("experiments"):
        runs = {run.name.lower(): run for run in read_experiments(home)}
        if earlier := runs.get(name.lower()):
            # Its name alone, with seeds, means the run as it was added.
            if options != Options() and (earlier.models, earlier.training) != (settings.models, training):
                raise UserError(
                    f"The experiment {earlier.name} has other settings. Remove it, or use another name."
                )
            run = earlier.model_copy(update={"seeds": sorted({*seeds, *earlier.seeds})})
        else:
            run = Experiment(name=name, seeds=sorted(wanted), models=settings.models, training=training)
        if len(run.seeds) > MOST_SEEDS:
            raise UserError(f"An experiment may have at most {MOST_SEEDS} seeds.")
        write_result(experiments_file(home), Experiments(runs=list((runs | {name.lower(): run}).values())))
    return run


def remove_experiment(home: Home, name: str) -> Experiment:
    """Forget a named run, and delete its models, except any that another run or search uses."""
    with home.locked(), home.locked("experiments"):
        runs = {run.name.lower(): run for run in read_experiments(home)}
        if not (gone := runs.pop(name.lower(), None)):
            known = ", ".join(run.name for run in runs.values()) or "none"
            raise UserError(f"There is no experiment '{name}'. This home has: {known}.")
        write_result(experiments_file(home), Experiments(runs=list(runs.values())))
        tunings = read_tunings(home)
        used = {folder for each in tunings if each.name.lower() in runs for folder in each.folders}
        used |= {model.folder for asset in (INTRA, INTER) if (model := read_trained_model(home, asset))}
        own = {f for each in tunings if each.name == gone.name for f in each.folders if f != each.base}
        prune_models(home, [home.models / folder for folder in own - used])
    return gone
