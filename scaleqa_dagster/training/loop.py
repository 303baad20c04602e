"""The one training loop."""

from collections.abc import Sequence

import torch
from angle_emb import AngleLoss, Prompts
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device
from transformers import get_linear_schedule_with_warmup

from scaleqa_dagster.devices import Device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.settings import Training
from scaleqa_dagster.training.batches import Batch

RETRIEVAL_PROMPT = Prompts.C.removesuffix("{text}")
WARM_UP = 0.1
GROUP_SIZE = {"cpu": 16, "mps": 32, "cuda": 48}


def compound_loss(settings: Training) -> AngleLoss:
    """Every weight is passed, because the library's defaults change between its releases."""
    return AngleLoss(
        cosine_w=settings.cosine_weight,
        # The library averages its in-batch term without and with the hard negatives.
        ibn_w=settings.in_batch_weight,
        cln_w=settings.in_batch_weight,
        angle_w=settings.angle_weight,
        cosine_tau=settings.cosine_tau,
        ibn_tau=settings.in_batch_tau,
        angle_tau=settings.angle_tau,
        angle_pooling_strategy="sum",
        dataset_format="C",
    )


def train(
    model: SentenceTransformer,
    batches: Sequence[Batch],
    prompt: str,
    settings: Training,
    device: Device,
    seed: int,
) -> list[float]:
    """Tune the model in place and give the loss of each step."""
    torch.manual_seed(seed)
    loss_of = compound_loss(settings)
    # Only the transformer learns: the layers after it define the pooling.
    parameters = list(model[0].parameters())
    optimiser = torch.optim.AdamW(parameters, lr=settings.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(WARM_UP * len(batches)), len(batches))
    scaler = torch.amp.GradScaler(device.kind, enabled=device.precision == "fp16")
    full_length = model.max_seq_length
    model.max_seq_length = min(settings.max_tokens, full_length or settings.max_tokens)
    model.train()
    losses = []
    for batch in reporting(batches, len(batches), "training steps"):
        texts = [text for triplet in batch for text in (triplet.anchor, triplet.positive, triplet.negative)]
        loss = loss_of(None, embed(model, texts, prompt, device))
        if not loss.isfinite():
            raise UserError("Training diverged. Lower training.learning_rate, or set compute.precision=fp32.")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        scaler.step(optimiser)
        scaler.update()
        schedule.step()
        model.zero_grad()
        losses.append(loss.item())
    model.max_seq_length = full_length
    model.eval()
    return losses


def embed(model: SentenceTransformer, texts: Sequence[str], prompt: str, device: Device) -> torch.Tensor:
    """Run texts of like length together, so that little work goes on padding, and restore their order."""
    order = torch.tensor([len(text) for text in texts]).argsort(stable=True)
    vectors = []
    for group in order.split(GROUP_SIZE[device.kind]):
        features = model.preprocess([texts[i] for i in group.tolist()], prompt=prompt)
        with device.autocast():
            vectors.append(model(batch_to_device(features, model.device))["sentence_embedding"])
    return torch.cat(vectors).float()[order.argsort()]
