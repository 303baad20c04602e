"""The encoders whose rankings are measured: the untuned ones, their controls, and the tuned ones."""

from pathlib import Path

from scaleqa_dagster.assets.evaluation.experiments import Tuning, read_tunings
from scaleqa_dagster.assets.models.folders import cached_encoder, published_model, read_training_record
from scaleqa_dagster.assets.models.trained import INTER, INTRA, read_trained_model
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.hybrid import System
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Models

TUNED = "Tuned"


def measured_tunings(home: Home) -> list[Tuning]:
    """List the home's own tuned models, if it has them, and then those of the named runs."""
    intra, inter = (read_trained_model(home, asset) for asset in (INTRA, INTER))
    if not inter:
        return read_tunings(home)
    own = Tuning(name=TUNED, base=inter.base_folder, intra=(intra or inter).folder, inter=inter.folder)
    return [own, *read_tunings(home)]


def measured_systems(project: Project) -> list[System]:
    """List the baselines, and then each tuned system after the untuned one that it is held against.

    That is its base, or a control: the base with the tuned system's prompts, where those differ.
    """
    home, settings, tunings = project.home, project.settings, measured_tunings(project.home)
    systems: list[System] = []
    untuned: dict[str, System] = {}

    def add_untuned(folder: Path, name: str, like: System | None = None) -> System:
        intra, inter = cached_encoder(project, folder), cached_encoder(project, folder)
        if like:
            intra.prompts, inter.prompts = like.intra.prompts, like.inter.prompts
        if (key := repr((folder, intra.prompts, inter.prompts))) not in untuned:
            # The same model with another pooling or length gets a number.
            taken = {each.name for each in systems} | {each.name for each in tunings}
            names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
            untuned[key] = System(next(each for each in names if each not in taken), intra, inter)
            systems.append(untuned[key])
        return untuned[key]

    baselines = [
        Models(base=name, max_tokens=settings.models.max_tokens) for name in settings.evaluation.baselines
    ]
    for which in [*baselines, settings.models]:
        add_untuned(published_model(project, which), Path(which.base).name)
    for tuning in tunings:
        base, intra, inter = (home.models / folder for folder in tuning.folders)
        record = read_training_record(inter)
        tuned = System(
            tuning.name, cached_encoder(project, intra), cached_encoder(project, inter), record.seed
        )
        plain = add_untuned(base, Path(record.base).name)
        systems.append(tuned._replace(rival=add_untuned(base, f"{plain.name} + prompt", tuned).name))
    return systems
