"""What each kind of evidence says of every judgment and passage, and how much it counts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import segment_text, segmented_words

WEIGHTS = {"words": 0.5, "letters": 0.5, "related": 2, "static": 2, "model": 3.5}
KINDS = {Mode.lexical: ("words", "letters"), Mode.dense: ("static", "model"), Mode.hybrid: tuple(WEIGHTS)}
PASSAGE_WEIGHTS = {"words": 1.5, "static": 2, "model": 3}
EMPHASIS = 1.5  # A power, so that one striking match, as of a rare name, outweighs several middling ones.
LEAST_COSINE_SPREAD = 0.03  # Among a few judgments, slight differences must not be blown up into a verdict.
# In a smaller corpus, a line through the scores would mostly fit the right answer.
JUDGMENTS_FOR_A_TREND = 50


class Scores(NamedTuple):
    """Scores are z-scores over the corpus, so that different kinds can be added."""

    judgments: np.ndarray
    passages: np.ndarray
    found: np.ndarray  # Whether this evidence is reason enough to show a judgment.
    query: np.ndarray | None = None  # Its vector, where the evidence is a model's.


def gather(index: Index, query: str, mode: Mode) -> dict[str, Scores]:
    segmented, bounds, kinds = segmented_words(query, index.segmentations), index.bounds, KINDS[mode]
    evidence = {}
    if "words" in kinds:
        terms = stems(segmented)
        whole, passages = index.judgment_terms.scores(terms), index.passage_terms.scores(terms)
        evidence["words"] = _at_both_levels(bounds, whole, passages)._replace(found=whole > 0)
        evidence["letters"] = _of_wholes(bounds, index.letter_runs.scores(segmented), whole > 0)
    if "static" in kinds and index.static:
        evidence["static"] = cosine_scores(bounds, index.static[1], index.static[0].encode([segmented])[0])
    if "related" in kinds and index.related and index.static:
        scores = index.related.scores(segmented, index.static[0])
        evidence["related"] = _of_wholes(bounds, scores, scores > 0)
    if "model" in kinds and index.model:
        (vector,) = index.model[0].encode([segment_text(query, index.segmentations)], "query")
        evidence["model"] = cosine_scores(bounds, index.model[1], vector)
    if not evidence:
        raise UserError("The index has no model yet, so there is no dense search. `scaleqa run` makes one.")
    return evidence


def fuse(chosen: Mapping[str, Scores]) -> Scores:
    return Scores(
        np.sum(
            [
                WEIGHTS[kind] * np.sign(each.judgments) * abs(each.judgments) ** EMPHASIS
                for kind, each in chosen.items()
            ],
            axis=0,
        ),
        np.sum([PASSAGE_WEIGHTS.get(kind, 0) * each.passages for kind, each in chosen.items()], axis=0),
        np.any([each.found for each in chosen.values()], axis=0),
    )


def cosine_scores(bounds: np.ndarray, vectors: Vectors, query: np.ndarray) -> Scores:
    """A judgment amid many like it comes high for all their queries, which says less."""
    whole, passages = vectors.judgments @ query, vectors.passages @ query
    return _at_both_levels(bounds, whole, passages, LEAST_COSINE_SPREAD, vectors.hubness)._replace(
        query=query
    )


def _at_both_levels(
    bounds: np.ndarray,
    whole: np.ndarray,
    passages: np.ndarray,
    spread: float = 0,
    handicap: np.ndarray | float = 0,
) -> Scores:
    best = np.maximum.reduceat(passages, bounds[:-1])
    scores = (z_scores(whole, spread) + z_scores(best, spread)) / 2 - handicap
    return Scores(_remove_length_bias(bounds, scores), z_scores(passages, spread), np.ones(len(whole), bool))


def _of_wholes(bounds: np.ndarray, scores: np.ndarray, found: np.ndarray) -> Scores:
    return Scores(_remove_length_bias(bounds, z_scores(scores)), np.zeros(bounds[-1], np.float32), found)


def _remove_length_bias(bounds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A long judgment has more chances to match any query, so the scores' trend with length is taken out."""
    lengths = z_scores(np.log(np.diff(bounds)))
    slope = max(scores @ lengths, 0) / (len(lengths) + JUDGMENTS_FOR_A_TREND)
    return scores - slope * lengths


def z_scores(scores: np.ndarray, least_spread: float = 0) -> np.ndarray:
    return (scores - scores.mean()) / (max(scores.std(), least_spread) or 1)
