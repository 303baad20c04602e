"""LeBSE's measures: whether a model tells true pairs from shuffled ones, and how alike it finds anything."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.evaluation.metrics import (
    RESAMPLES,
    Interval,
    auroc,
    bootstrap_interval,
    percentile_interval,
)
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.training.models import Example

FEWEST_PAIRS = 30
FEWEST_TOPICS = 10


class Comparison(BaseModel, frozen=True):
    """One measure of the base model and, if there is one, of citation_model."""

    measure: str
    pairs: int
    base: float | None = None  # None: there are too few pairs.
    tuned: float | None = None
    change_low: float | None = None
    change_high: float | None = None

    @classmethod
    def of(cls, measure: str, pairs: int, values: Sequence[float], change: Interval) -> "Comparison":
        """Make a comparison from the base's value and, if there are two, the tuned model's."""
        if len(values) == 1:
            return cls(measure=measure, pairs=pairs, base=values[0])
        base, tuned = values
        return cls(
            measure=measure,
            pairs=pairs,
            base=base,
            tuned=tuned,
            change_low=change.low,
            change_high=change.high,
        )


def pair_auroc(measure: str, pairs: Sequence[Example], encoders: Sequence[Encoder], seed: int) -> Comparison:
    """Measure each encoder's AUROC for true pairs against shuffled ones.

    Pairs of one topic share texts, so the interval resamples topics and not pairs.
    """
    names, topics = np.unique([pair.topic for pair in pairs], return_inverse=True)
    if len(pairs) < FEWEST_PAIRS or len(names) < FEWEST_TOPICS:
        return Comparison(measure=measure, pairs=len(pairs))
    random = np.random.default_rng(seed)
    wrong = [random.choice(np.flatnonzero(topics != topic)) for topic in topics]
    cosines = []
    for encoder in encoders:
        first, second = (encoder.encode([pair.texts[side] for pair in pairs], "document") for side in (0, 1))
        cosines.append(((first * second).sum(axis=1), (first * second[wrong]).sum(axis=1)))
    values = [auroc(true, false) for true, false in cosines]
    changes = []
    for counts in random.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES):
        drawn = np.repeat(np.arange(len(pairs)), counts[topics])
        before, after = (auroc(true[drawn], false[drawn]) for true, false in (cosines[0], cosines[-1]))
        changes.append(after - before)
    return Comparison.of(
        measure, len(pairs), values, percentile_interval(values[-1] - values[0], np.array(changes))
    )


def anisotropy(measure: str, texts: Sequence[str], encoders: Sequence[Encoder], seed: int) -> Comparison:
    """Measure each encoder's mean cosine of random pairs. `texts` has one text for each judgment."""
    count = len(texts) // 2
    if count < FEWEST_PAIRS:
        return Comparison(measure=measure, pairs=count)
    first, second = np.random.default_rng(seed).permutation(len(texts))[: 2 * count].reshape(2, -1)
    embedded = (encoder.encode(texts, "document") for encoder in encoders)
    cosines = [(vectors[first] * vectors[second]).sum(axis=1) for vectors in embedded]
    return Comparison.of(
        measure, count, [each.mean() for each in cosines], bootstrap_interval(cosines[-1] - cosines[0], seed)
    )
