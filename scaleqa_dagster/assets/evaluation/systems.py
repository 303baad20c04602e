"""The encoders whose rankings are measured: the untuned ones, their controls, and the tuned ones."""

from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.assets.models.folders import cached_encoder, published_model, read_training_record
from scaleqa_dagster.assets.models.trained import INTER, INTRA, read_trained_model
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.hybrid import System
from scaleqa_dagster.settings import Models

TUNED = "Tuned"
CONTROL = "{} + prompt"


class Tuning(NamedTuple):
    """The folders of one training's base and of what was made from it."""

    name: str
    base: Path
    intra: Path
    inter: Path


def measured_systems(project: Project) -> list[System]:
    """List the baselines, and then each tuned system after the untuned one that it is held against."""
    settings = project.settings
    base_name = Path(settings.models.base).name
    bases = {
        published_model(project, Models(base=name, max_tokens=settings.models.max_tokens)): Path(name).name
        for name in settings.evaluation.baselines
    }
    bases.setdefault(published_model(project), base_name)
    names: dict[Path, str] = {}
    systems: dict[tuple[str, int | None], System] = {}

    def add_base(folder: Path, name: str) -> System:
        """Name a base once. The same one with another pooling or length gets a number."""
        if folder not in names:
            taken = sum(other.partition(" (")[0] == name for other in names.values())
            names[folder] = f"{name} ({taken + 1})" if taken else name
        encoder = cached_encoder(project, folder)
        return systems.setdefault((names[folder], None), System(names[folder], encoder, encoder))

    for folder, name in bases.items():
        add_base(folder, name)
    for tuning in _tunings(project):
        record = read_training_record(tuning.inter)
        intra, inter = (cached_encoder(project, folder) for folder in (tuning.intra, tuning.inter))
        rival = add_base(tuning.base, Path(record.base).name)
        if (intra.prompts, inter.prompts) != (rival.intra.prompts, rival.inter.prompts):
            control = [cached_encoder(project, tuning.base) for _ in range(2)]
            control[0].prompts, control[1].prompts = intra.prompts, inter.prompts
            name = CONTROL.format(rival.name)
            rival = systems.setdefault((name, None), System(name, control[0], control[1]))
        systems[tuning.name, record.seed] = System(tuning.name, intra, inter, record.seed, rival.name)
    return list(systems.values())


def _tunings(project: Project) -> list[Tuning]:
    models = project.home.models
    intra, inter = (read_trained_model(project.home, asset) for asset in (INTRA, INTER))
    if not inter:
        return []
    # With no intra_model, questions are compared by the base.
    folders = inter.base_folder, intra.folder if intra else inter.base_folder, inter.folder
    return [Tuning(TUNED, *(models / folder for folder in folders))]
