"""The losses. Each takes a batch's vectors in the order of its texts."""

from collections.abc import Callable
from functools import partial

import torch
from torch.nn.functional import cross_entropy, normalize

from scaleqa_dagster.settings import Training

Loss = Callable[[torch.Tensor], torch.Tensor]


def in_batch_loss(anchors: torch.Tensor, positives: torch.Tensor, temperature: float) -> torch.Tensor:
    """Give the symmetric InfoNCE loss: each anchor must pick its positive from the batch, and back."""
    scores = normalize(anchors) @ normalize(positives).T * temperature
    right = torch.arange(len(scores), device=scores.device)
    return (cross_entropy(scores, right) + cross_entropy(scores.T, right)) / 2


def pair_loss(settings: Training) -> Loss:
    """Make the in-batch loss for vectors that come as anchor, positive, anchor, positive."""
    return lambda vectors: in_batch_loss(vectors[::2], vectors[1::2], settings.in_batch_tau)


def query_loss(settings: Training, queries: int) -> Loss:
    """Make the InfoNCE loss for vectors that come as several queries and then the passage that they seek."""

    def loss(vectors: torch.Tensor) -> torch.Tensor:
        examples = normalize(vectors).unflatten(0, (-1, queries + 1))
        scores = examples[:, :-1].flatten(0, 1) @ examples[:, -1].T * settings.in_batch_tau
        return cross_entropy(scores, torch.arange(len(scores), device=scores.device) // queries)

    return loss


def triplet_loss(settings: Training) -> Loss:
    """Make AnglE's loss for vectors that come as anchor, positive, negative.

    Every weight is passed, because the library's defaults change between its releases.
    """
    from angle_emb import AngleLoss

    loss = AngleLoss(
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
    return partial(loss, None)
