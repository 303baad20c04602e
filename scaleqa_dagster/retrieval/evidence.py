"""What each kind of evidence says of every judgment and passage, and how much it counts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.index import Index, Vectors
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.ungluing import unglue

LEXICAL = ("words", "letters")
WEIGHTS = {"words": 1, "letters": 1, "static": 2, "model": 3}
EMPHASIS = 1.5  # A power, so that one striking match, as of a rare name, outweighs several middling ones.
LEAST_COSINE_SPREAD = 0.03  # Among a few judgments, slight differences must not be blown up into a verdict.
# In a smaller corpus, a line through the scores would mostly fit the right answer.
JUDGMENTS_FOR_A_TREND = 50


class Evidence(NamedTuple):
    """Scores are z-scores over the corpus, so that different kinds can be added."""

    judgments: np.ndarray
    passages: np.ndarray
    found: np.ndarray  # Whether this evidence is reason enough to show a judgment.


def gather(index: Index, query: str, mode: Mode) -> dict[str, Evidence]:
    unglued = unglue(query, index.splits)
    evidence = {}
    if mode is not Mode.dense:
        terms = stems(unglued)
        whole, passages = index.judgment_terms.scores(terms), index.passage_terms.scores(terms)
        evidence["words"] = _at_both_levels(index, whole, passages)._replace(found=whole > 0)
        evidence["letters"] = Evidence(_z(index.letter_runs.scores(unglued)), 0 * passages, whole > 0)
    if mode is not Mode.lexical and index.static:
        evidence["static"] = _by_cosine(index, index.static[1], index.static[0].encode([unglued])[0])
    if mode is not Mode.lexical and index.model:
        evidence["model"] = _by_cosine(index, index.model[1], index.model[0].encode([query], "query")[0])
    if not evidence:
        raise UserError("The index has no model yet, so there is no dense search. `scaleqa run` makes one.")
    return {
        kind: each._replace(judgments=_whatever_the_length(index, each.judgments))
        for kind, each in evidence.items()
    }


def fuse(evidence: Mapping[str, Evidence], kinds: Iterable[str] | None = None) -> Evidence:
    chosen = [(WEIGHTS[kind], evidence[kind]) for kind in kinds or evidence]
    return Evidence(
        np.sum(
            [weight * np.sign(each.judgments) * abs(each.judgments) ** EMPHASIS for weight, each in chosen],
            axis=0,
        ),
        np.sum([weight * each.passages for weight, each in chosen], axis=0),
        np.any([each.found for _, each in chosen], axis=0),
    )


def _by_cosine(index: Index, vectors: Vectors, query: np.ndarray) -> Evidence:
    return _at_both_levels(index, vectors.judgments @ query, vectors.passages @ query, LEAST_COSINE_SPREAD)


def _at_both_levels(index: Index, whole: np.ndarray, passages: np.ndarray, spread: float = 0) -> Evidence:
    best = np.maximum.reduceat(passages, index.starts)
    return Evidence(
        (_z(whole, spread) + _z(best, spread)) / 2, _z(passages, spread), np.ones(len(whole), bool)
    )


def _whatever_the_length(index: Index, scores: np.ndarray) -> np.ndarray:
    """A long judgment has more chances to match any query, so the scores' trend with length is taken out."""
    lengths = _z(np.log(np.diff(index.starts, append=len(index.passages))))
    slope = max(scores @ lengths, 0) / (len(lengths) + JUDGMENTS_FOR_A_TREND)
    return scores - slope * lengths


def _z(scores: np.ndarray, least_spread: float = 0) -> np.ndarray:
    return (scores - scores.mean()) / (max(scores.std(), least_spread) or 1)
