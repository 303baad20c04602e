"""The one training loop."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from scaleqa_dagster.devices import Device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.settings import Training
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster.training.losses import pair_loss, triplet_loss
from scaleqa_dagster.training.models import Plan

WARM_UP = 0.1
GROUP_SIZE = {"cpu": 16, "mps": 32, "cuda": 48}

log = logging.getLogger(__name__)


def train(
    model: SentenceTransformer,
    plan: Plan,
    settings: Training,
    device: Device,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> list[float]:
    """Tune the model in place and give the loss of each step."""
    loss_of = (pair_loss if len(plan.batches[0][0]) == 2 else triplet_loss)(settings)
    parameters = _unfreeze(model, settings.layers)
    optimiser = torch.optim.AdamW(parameters, fused=True)
    scaler = torch.amp.GradScaler(device.kind, enabled=device.precision == "fp16")
    losses, steps = checkpoint.restore(optimiser) if checkpoint else [], len(plan.batches)
    if losses:
        log.info("  going on from step %d of %d", len(losses), steps)
    full_length = model.max_seq_length
    model.max_seq_length = min(settings.max_tokens, full_length or settings.max_tokens)
    model.train(settings.dropout)
    for step in reporting(range(len(losses), steps), steps - len(losses), "training steps"):
        # Dropout and the rate follow from the step's number alone, so a resumed training is the same one.
        torch.manual_seed(seed * steps + step)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _share_of_the_rate(step, steps)
        texts = [text for example in plan.batches[step] for text in example]
        loss = loss_of(embed(model, texts, plan.prompt, device))
        if not loss.isfinite():
            raise UserError("Training diverged. Lower training.learning_rate, or set compute.precision=fp32.")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        losses.append(loss.item())
        if checkpoint:
            checkpoint.save_if_due(optimiser, losses)
    model.max_seq_length = full_length
    model.eval()
    return losses


def embed(model: SentenceTransformer, texts: Sequence[str], prompt: str, device: Device) -> torch.Tensor:
    """Run texts of like length together, so that little work goes on padding, and restore their order."""
    features = model.preprocess(list(texts), prompt=prompt)
    mask = features["attention_mask"]
    order = mask.sum(dim=1).argsort(stable=True)
    vectors = []
    for group in order.split(GROUP_SIZE[device.kind]):
        used = mask[group].any(dim=0)
        part = {
            name: value[group][:, used] if getattr(value, "shape", None) == mask.shape else value
            for name, value in features.items()
        }
        with device.autocast():
            vectors.append(model(batch_to_device(part, model.device))["sentence_embedding"])
    return torch.cat(vectors).float()[order.argsort()]


def _unfreeze(model: SentenceTransformer, top_layers: int) -> list[torch.nn.Parameter]:
    """Only the transformer learns: the modules after it define the pooling."""
    learning: Any = model[0]
    if top_layers:
        stacks = (module for module in learning.modules() if isinstance(module, torch.nn.ModuleList))
        learning = next(stacks)[-top_layers:]
    model.requires_grad_(False)
    return list(learning.requires_grad_(True).parameters())


def _share_of_the_rate(step: int, steps: int) -> float:
    rising = int(WARM_UP * steps)
    return step / rising if step < rising else (steps - step) / (steps - rising)
