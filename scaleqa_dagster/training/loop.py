"""The one training loop."""

import logging
import math
from typing import Any

import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.devices import Device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.settings import Training
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster.training.embedding import embedder
from scaleqa_dagster.training.losses import pair_loss, triplet_loss
from scaleqa_dagster.training.models import Plan

WARMUP_SHARE = 0.1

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
    embed = embedder(model, plan.prompt, device)
    for step in reporting(range(len(losses), steps), steps - len(losses), "training steps"):
        # Dropout and the rate follow from the step's number alone, so a resumed training is the same one.
        torch.manual_seed(seed * steps + step)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _linear_warmup_decay(step, steps)
        texts = [text for example in plan.batches[step] for text in example]
        loss = loss_of(embed(texts))
        losses.append(loss.item())  # Reading waits for a GPU, which later would be busy with the update.
        if not math.isfinite(losses[-1]):
            raise UserError("Training diverged. Lower training.learning_rate, or set compute.precision=fp32.")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        if checkpoint:
            checkpoint.save_if_due(optimiser, losses)
    model.max_seq_length = full_length
    model.eval()
    return losses


def _unfreeze(model: SentenceTransformer, top_layers: int) -> list[torch.nn.Parameter]:
    """Give the parameters to train. Only the transformer learns: later modules define the pooling."""
    learning: Any = model[0]
    if top_layers:
        stacks = (module for module in learning.modules() if isinstance(module, torch.nn.ModuleList))
        learning = next(stacks)[-top_layers:]
    model.requires_grad_(False)
    return list(learning.requires_grad_(True).parameters())


def _linear_warmup_decay(step: int, steps: int) -> float:
    rising = int(WARMUP_SHARE * steps)
    return step / rising if step < rising else (steps - step) / (steps - rising)
