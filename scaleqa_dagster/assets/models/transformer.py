"""intra_model, inter_model and citation_model: a recipe's plan, through the training loop, into a folder."""

import time
from functools import partial
from math import ceil
from pathlib import Path

from scaleqa_dagster.assets.models.folders import NEVER_NAMED, checkpoint_file, published_model, trainings
from scaleqa_dagster.assets.models.recipes import plan_training
from scaleqa_dagster.assets.models.trained import (
    CITATION,
    INTER,
    INTRA,
    MadeFrom,
    Trained,
    TrainingRequest,
    keep_or_train,
    newest_training,
)
from scaleqa_dagster.devices import pick_device, uses_gpu
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import SwitchedOff, TooLittleData
from scaleqa_dagster.settings import Training
from scaleqa_dagster.training.models import TrainingRecord

# Their values name a model's folder, so another list or order would have every home train again.
TRANSFORMER_SETTINGS = ("models", "training", "splits", "seed", "chunks", "llm.model")
SHARE_FOR_THE_OTHERS = 0.25  # Of training.cpu_steps: a CPU's time goes to the model that search uses.


def build_transformer(project: Project, request: TrainingRequest, asset: str) -> Built:
    """Keep or train one of the three transformers."""
    if asset == CITATION and not project.settings.training.citations:
        raise SwitchedOff("training.citations is off")
    if asset == INTRA and not has_intra_model(project):
        raise SwitchedOff("training.intra is off")
    train, shortfall = partial(_train, project, asset), partial(_cut_short_for_a_cpu, project)
    return keep_or_train(project, asset, TRANSFORMER_SETTINGS, request, train, shortfall)


def transformer_folder(project: Project, asset: str, versions: MadeFrom) -> Path:
    """Give the folder of the newest transformer with the project's settings, and train one if there is none.

    The asset's own result is left as it is.
    """
    train = partial(_train, project, asset)
    return newest_training(project, asset, TRANSFORMER_SETTINGS, versions, train, lambda _: False)[0]


def has_intra_model(project: Project) -> bool:
    """Tell whether the settings ask for an intra_model, or the home has already trained one with them."""
    return project.settings.training.intra or bool(trainings(project, INTRA, TRANSFORMER_SETTINGS))


def trains_on_gpu(project: Project) -> bool:
    """Tell whether training would run on a GPU, where `training.cpu_steps` does not bound it."""
    return uses_gpu(project.settings.compute)


def _most_steps(training: Training, asset: str, on_cpu: bool) -> int:
    cpu_steps = ceil(training.cpu_steps * (1 if asset == INTER else SHARE_FOR_THE_OTHERS))
    return min(filter(None, [training.max_steps, cpu_steps * on_cpu]), default=0)


def _cut_short_for_a_cpu(project: Project, record: TrainingRecord) -> str | None:
    on_cpu, on_gpu = (_most_steps(project.settings.training, record.asset, cpu) for cpu in (True, False))
    if record.device.startswith("cpu") and len(record.losses) == on_cpu != on_gpu and trains_on_gpu(project):
        return f"training.cpu_steps stopped it after {on_cpu} steps, and this machine has a GPU"
    return None


def _train(project: Project, asset: str, folder: Path) -> Trained:
    settings, training = project.settings, project.settings.training
    device = pick_device(settings.compute)
    plan = plan_training(project, asset, steps=_most_steps(training, asset, device.kind == "cpu"))
    if not plan.batches:
        raise TooLittleData("the train judgments repeat the same few sentences")

    from scaleqa_dagster.retrieval.encoders.pretrained import load_model
    from scaleqa_dagster.training.checkpoints import Checkpoint
    from scaleqa_dagster.training.loop import train

    model = load_model(published_model(project), device.kind)
    model.prompts = {role: (own or "") + plan.prompt for role, own in model.prompts.items()}
    checkpoint = Checkpoint(checkpoint_file(project.home, folder), fingerprint(plan))
    started = time.perf_counter()
    history = train(model, plan, training, device, checkpoint)
    record = TrainingRecord(
        asset=asset,
        method=plan.method,
        base=settings.models.base,
        prompt=plan.prompt,
        settings=training.model_dump(exclude={"seed", *NEVER_NAMED}),
        seed=training.seed,
        device=str(device),
        judgments=plan.judgments,
        examples=sum(map(len, plan.batches)),
        seconds=round(time.perf_counter() - started, 1),
        **history.model_dump(),
    )
    return model, record
