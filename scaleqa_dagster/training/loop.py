"""The one training loop."""

import logging
import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.devices import Device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.settings import Training
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster.training.embedding import embedder
from scaleqa_dagster.training.losses import pair_loss, query_loss, triplet_loss
from scaleqa_dagster.training.models import Batch, History, Plan, recent_loss

WARMUP_SHARE = 0.1
VALIDATIONS = 4  # After the one before the first step.
FEWEST_STEPS_BETWEEN_VALIDATIONS = 10

log = logging.getLogger(__name__)


def train(
    model: SentenceTransformer,
    plan: Plan,
    settings: Training,
    device: Device,
    checkpoint: Checkpoint | None = None,
) -> History:
    """Tune the model in place, with its own prompts. Log and give the losses."""
    learning = _unfreeze(model, settings.layers)
    base = [weight.detach().clone() for weight in learning.parameters()] if plan.base_share else []
    optimiser = torch.optim.AdamW(learning.parameters(), fused=True)
    scaler = torch.amp.GradScaler(device.kind, enabled=device.precision == "fp16")
    history, steps = checkpoint.restore(optimiser, scaler) if checkpoint else History(), len(plan.batches)
    losses = history.losses
    full_length = model.max_seq_length
    model.max_seq_length = min(settings.max_tokens, full_length or settings.max_tokens)
    loss_of = _batch_loss(model, plan, settings, device)

    def validate() -> None:
        model.eval()
        if plan.validation:
            loss = history.validation[len(losses)] = _mean_loss(loss_of, plan.validation)
            log.info("  validation loss after %d of %d steps: %.3f", len(losses), steps, loss)

    if losses:
        log.info("  going on from step %d of %d", len(losses), steps)
    between_validations = max(math.ceil(steps / VALIDATIONS), FEWEST_STEPS_BETWEEN_VALIDATIONS)
    model.eval()
    for step in reporting(
        range(len(losses), steps), steps - len(losses), "training steps", lambda: recent_loss(losses)
    ):
        if step % between_validations == 0:
            validate()
        # Frozen layers get no dropout: where no gradient is needed, attention on MPS refuses it.
        learning.train(settings.dropout)
        # Dropout and the rate follow from the step's number alone, so a resumed training is the same one.
        torch.manual_seed(settings.seed * steps + step)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _linear_warmup_decay(step, steps)
        loss = loss_of(plan.batches[step])
        losses.append(loss.item())  # Reading waits for a GPU, which later would be busy with the update.
        if not math.isfinite(losses[-1]):
            raise UserError("Training diverged. Lower training.learning_rate, or set compute.precision=fp32.")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(learning.parameters(), 1.0)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        if checkpoint:
            checkpoint.save_if_due(optimiser, scaler, history)
    # Weight averaging, as in WiSE-FT: it keeps more of what the base knew of questions, which no example is.
    for weight, before in zip(learning.parameters(), base, strict=False):
        weight.data.lerp_(before, plan.base_share)
    validate()
    model.max_seq_length = full_length
    return history


def _batch_loss(
    model: SentenceTransformer, plan: Plan, settings: Training, device: Device
) -> Callable[[Batch], torch.Tensor]:
    """Make the function that gives a batch's loss."""
    others, embed = len(plan.batches[0][0]) - plan.queries, embedder(model, device)
    if plan.queries > 1:
        loss_of = query_loss(settings, plan.queries)
    else:
        loss_of = pair_loss(settings) if others == 1 else triplet_loss(settings)
    prompts = [model.prompts[role] or "" for role in ["query"] * plan.queries + ["document"] * others]
    return lambda batch: loss_of(embed([text for example in batch for text in example], prompts * len(batch)))


@torch.no_grad()
def _mean_loss(loss_of: Callable[[Batch], torch.Tensor], batches: Sequence[Batch]) -> float:
    return fmean(loss_of(batch).item() for batch in batches)


def _unfreeze(model: SentenceTransformer, top_layers: int) -> torch.nn.Module:
    """Give the part to train. Only the transformer learns: later modules define the pooling."""
    learning: Any = model[0]
    if top_layers:
        stacks = (module for module in learning.modules() if isinstance(module, torch.nn.ModuleList))
        learning = next(stacks)[-top_layers:]
    model.requires_grad_(False)
    return learning.requires_grad_(True)


def _linear_warmup_decay(step: int, steps: int) -> float:
    rising = int(WARMUP_SHARE * steps)
    return step / rising if step < rising else (steps - step) / (steps - rising)
