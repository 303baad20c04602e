"""intra_model, inter_model and citation_model: a recipe's plan, through the training loop, into a folder."""

import time
from functools import partial
from math import ceil
from pathlib import Path

from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.pipeline.models import checkpoint_file, keep_or_train, published_model, save_model
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.recipes import INTER, plan_training
from scaleqa_dagster.settings import Settings
from scaleqa_dagster.training.models import TrainingRecord

SHARE_FOR_THE_OTHERS = 0.25  # Of training.cpu_steps: a CPU's time goes to the one model that can serve.


def training_settings(settings: Settings) -> object:
    return (
        settings.models,
        settings.training,
        settings.splits,
        settings.seed,
        settings.chunks,
        settings.llm.model,
    )


def build_model(project: Project, asset: str) -> Built:
    return keep_or_train(project, asset, training_settings(project.settings), partial(_train, project, asset))


def _train(project: Project, asset: str, folder: Path) -> None:
    settings, training = project.settings, project.settings.training
    device = pick_device(settings.compute)
    cpu_steps = ceil(training.cpu_steps * (1 if asset == INTER else SHARE_FOR_THE_OTHERS))
    bounds = [training.max_steps, cpu_steps if device.kind == "cpu" else 0]
    plan = plan_training(project, asset, steps=min(filter(None, bounds), default=0))
    if not plan.batches:
        raise TooLittleData("the train judgments repeat the same few sentences")

    from scaleqa_dagster.retrieval.encoders.pretrained import load_model
    from scaleqa_dagster.training.checkpoints import Checkpoint
    from scaleqa_dagster.training.loop import train

    model = load_model(published_model(project), device.kind)
    checkpoint = Checkpoint(checkpoint_file(project.home, folder), fingerprint(plan))
    started = time.perf_counter()
    losses = train(model, plan, training, device, settings.seed, checkpoint)
    record = TrainingRecord(
        asset=asset,
        method=plan.method,
        base=settings.models.base,
        prompt=plan.prompt,
        settings=training.model_dump(),
        seed=settings.seed,
        device=str(device),
        judgments=plan.judgments,
        examples=sum(map(len, plan.batches)),
        seconds=round(time.perf_counter() - started, 1),
        losses=losses,
    )
    model.prompts = {"query": plan.prompt, "document": plan.prompt}
    save_model(model, record, folder)
