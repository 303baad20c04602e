"""The list of the kinds of evidence, and the weighted sum of their scores."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from scaleqa_dagster.retrieval.evidence.character_ngrams import CharacterNgrams
from scaleqa_dagster.retrieval.evidence.dense import StaticVectors, TransformerVectors
from scaleqa_dagster.retrieval.evidence.protocol import Evidence
from scaleqa_dagster.retrieval.evidence.related_words import RelatedWords
from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.evidence.words import Words

# `scaleqa evaluate` adds them in this order. Older indexes lack a new kind's files, so raise LAYOUT with it.
# Their weights and EMPHASIS were chosen on the development queries of docs/results.md.
KINDS: list[type[Evidence]] = [
    Words,
    CharacterNgrams,
    StaticVectors,
    RelatedWords,
    TransformerVectors,
]
EMPHASIS = 1.5  # A power, so that one striking match, as of a rare name, outweighs several middling ones.


def fuse(scores: Mapping[str, Scores]) -> Scores:
    """Add up the weighted scores of the kinds of evidence, which are given by name."""
    given = [(kind, scores[kind.name]) for kind in KINDS if kind.name in scores]
    judgments = [kind.weight * np.sign(own.judgments) * abs(own.judgments) ** EMPHASIS for kind, own in given]
    weighted = [kind.passage_weight * own.passages for kind, own in given if kind.passage_weight]
    return Scores(
        np.sum(judgments, axis=0),
        reduce(np.add, weighted) if weighted else given[0][1].passages,
        np.any([own.found for _, own in given], axis=0),
    )
