"""Batches in which no text stands twice, since its copy would be scored as a negative."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from scaleqa_dagster.training.models import Triplet
from scaleqa_dagster.training.triplets import words

Batch = list[Triplet]


def plan_batches(triplets: Sequence[Triplet], size: int, epochs: int, steps: int, seed: int) -> list[Batch]:
    """Every batch of a training, in order. With `steps` at 0, all the epochs run."""
    shuffler = random.Random(seed)
    batches = (
        batch for _ in range(epochs) for batch in _epoch(shuffler.sample(triplets, len(triplets)), size)
    )
    return list(islice(batches, steps or None))


def _epoch(triplets: Sequence[Triplet], size: int) -> Iterator[Batch]:
    wording = cache(words)
    filling: list[tuple[Batch, set[tuple[str, ...]]]] = []
    for triplet in triplets:
        texts = {wording(text) for text in (triplet.anchor, triplet.positive, triplet.negative)}
        place = next((i for i, (_, used) in enumerate(filling) if used.isdisjoint(texts)), len(filling))
        if place == len(filling):
            filling.append(([], set()))
        batch, used = filling[place]
        batch.append(triplet)
        used |= texts
        if len(batch) == size:
            yield filling.pop(place)[0]
    # A lone triplet has no in-batch negatives, and its step would be mostly noise.
    yield from (batch for batch, _ in filling if len(batch) > 1)
