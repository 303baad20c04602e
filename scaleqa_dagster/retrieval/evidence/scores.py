"""Raw scores to z-scores without length bias, so that different kinds of evidence can be added."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.evidence.vectors import Vectors

LEAST_COSINE_SPREAD = 0.03  # Among a few judgments, slight differences must not be blown up into a verdict.
# A number of judgments. In a smaller corpus, a line through the scores would mostly fit the right answer.
LENGTH_BIAS_SHRINKAGE = 50


class Scores(NamedTuple):
    """One query's z-score for every judgment and for every passage."""

    judgments: np.ndarray
    passages: np.ndarray
    found: np.ndarray  # Whether this evidence is reason enough to show a judgment.
    query: np.ndarray | None = None  # Its vector, where the evidence is a model's.


def cosine_scores(bounds: np.ndarray, vectors: Vectors, query: np.ndarray) -> Scores:
    """Give the cosine scores of each passage, and of each judgment after whitening and a hubness penalty."""
    whole, parts, passages = vectors.cosines(query)
    return Scores(
        _judgment_scores(bounds, whole, parts, LEAST_COSINE_SPREAD, vectors.hubness),
        z_scores(passages, LEAST_COSINE_SPREAD),
        np.ones(len(whole), bool),
        query,
    )


def two_level_scores(bounds: np.ndarray, whole: np.ndarray, passages: np.ndarray) -> Scores:
    """Give the z-scores of each passage, and of each judgment by its whole text and its best passage."""
    return Scores(_judgment_scores(bounds, whole, passages), z_scores(passages), np.ones(len(whole), bool))


def judgment_level_scores(bounds: np.ndarray, whole: np.ndarray, found: np.ndarray) -> Scores:
    """Score each judgment by its whole text alone, and every passage as zero."""
    return Scores(_remove_length_bias(bounds, z_scores(whole)), np.zeros(bounds[-1], np.float32), found)


def z_scores(scores: np.ndarray, least_spread: float = 0) -> np.ndarray:
    """Standardise the scores, with a floor under their standard deviation."""
    centred = scores - scores.mean()
    centred /= max(sqrt(np.vdot(centred, centred) / scores.size), least_spread) or 1
    return centred


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """Give the places of the highest finite scores, the earlier first among equals. It sorts no others."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least if least > -np.inf else scores > least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _judgment_scores(
    bounds: np.ndarray,
    whole: np.ndarray,
    passages: np.ndarray,
    least_spread: float = 0,
    penalty: np.ndarray | float = 0,
) -> np.ndarray:
    """Score each judgment by the mean of two z-scores: its whole text's and its best passage's."""
    best = np.maximum.reduceat(passages, bounds[:-1])
    scores = (z_scores(whole, least_spread) + z_scores(best, least_spread)) / 2 - penalty
    return _remove_length_bias(bounds, scores)


def _remove_length_bias(bounds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Regress the log of the length out of the scores: a long judgment has more chances to match."""
    lengths = z_scores(np.log(np.diff(bounds)))
    slope = max(scores @ lengths, 0) / (len(lengths) + LENGTH_BIAS_SHRINKAGE)
    return scores - slope * lengths
