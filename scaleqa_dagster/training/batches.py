"""Batches in which no text or topic stands twice, since its copy would be scored as a negative."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from scaleqa_dagster.training.models import Batch, Example
from scaleqa_dagster.training.triplets import words


def plan_batches(examples: Sequence[Example], size: int, epochs: int, steps: int, seed: int) -> list[Batch]:
    """Give every batch of a training, in order. With `steps` at 0, all the epochs run."""
    shuffler, wording = random.Random(seed), cache(lambda text: " ".join(words(text)))
    batches = (
        batch
        for _ in range(epochs)
        for batch in _epoch(shuffler.sample(examples, len(examples)), size, wording)
    )
    return list(islice(batches, steps or None))


def _epoch(examples: Sequence[Example], size: int, wording: Callable[[str], str]) -> Iterator[Batch]:
    if not examples:
        return
    filling: list[tuple[Batch, set[object]]] = []
    for example in examples:
        marks = {*map(wording, example.texts), example.topic} - {""}
        place = next((i for i, (_, used) in enumerate(filling) if used.isdisjoint(marks)), len(filling))
        if place == len(filling):
            filling.append(([], set()))
        batch, used = filling[place]
        batch.append(example.texts)
        used |= marks
        if len(batch) == size:
            yield filling.pop(place)[0]
    # The last few have too few in-batch negatives, and their steps would be mostly noise.
    fullest = size if len(examples) > sum(len(batch) for batch, _ in filling) else len(filling[0][0])
    yield from (batch for batch, _ in filling if len(batch) > max(fullest // 3, 1))
