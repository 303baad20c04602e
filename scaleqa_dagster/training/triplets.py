"""The paper's triplets: a sentence, its best BM25 match in its judgment, and one of its five worst."""

import re
from collections.abc import Sequence

import numpy as np

from scaleqa_dagster.training.bm25 import all_pairs_scores
from scaleqa_dagster.training.models import Triplet

WORST = 5


def words(text: str) -> tuple[str, ...]:
    """Split a text into case-folded words."""
    return tuple(re.findall(r"\w+", text.casefold()))


def mine_triplets(sentences: Sequence[str], seed: int) -> list[Triplet]:
    """Make a triplet for each distinct sentence of one judgment that matches another."""
    # A repeated sentence would only pick its own copy, which teaches nothing.
    distinct = {words(sentence): sentence for sentence in sentences}
    distinct.pop((), None)
    if len(distinct) < 3:
        return []
    texts = list(distinct.values())
    random = np.random.default_rng(seed)
    triplets = []
    for first, scores in all_pairs_scores(list(distinct)):
        rows = np.arange(len(scores))
        scores[rows, first + rows] = -np.inf
        positives = scores.argmax(axis=1)
        best = scores[rows, positives]
        scores[rows, first + rows] = scores[rows, positives] = np.inf
        negatives = _one_of_the_worst(scores, min(WORST, len(texts) - 2), random)
        worst = scores[rows, negatives]
        triplets += [
            Triplet(
                anchor=texts[first + row],
                positive=texts[positives[row]],
                negative=texts[negatives[row]],
                positive_score=best[row],
                negative_score=worst[row],
            )
            for row in np.flatnonzero(best > np.maximum(worst, 0))
        ]
    return triplets


def _one_of_the_worst(scores: np.ndarray, pool: int, random: np.random.Generator) -> np.ndarray:
    """Draw a place among the lowest scores, then any sentence with that score: most of them tie at 0."""
    lowest = np.sort(np.partition(scores, pool - 1, axis=1)[:, :pool], axis=1)
    drawn = lowest[np.arange(len(scores)), random.integers(pool, size=len(scores))]
    tied = (scores == drawn[:, None]).cumsum(axis=1, dtype=np.int32)
    return (tied > random.integers(tied[:, -1])[:, None]).argmax(axis=1)
