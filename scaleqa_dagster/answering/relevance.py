"""Whether a finished quote bears on the question, and which of the question's words it lacks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import content_words, term_weights
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem
from scaleqa_dagster.retrieval.reranking import reranker_logits
from scaleqa_dagster.retrieval.segmentation import segmented_words

ANOTHER_POINT = "May be on another point"
# The figures were chosen on model-labelled quotes, as docs/results.md describes.
LACK_WEIGHT = 10  # What it costs, in logits, to lack all of the question's words.
UNREAD_LOGIT = 3  # Stands in where there is no cross-encoder, so that the words alone decide.
SYNONYM_COSINE = 0.65
MOST_WORDS_NAMED = 2


class Relevance(NamedTuple):
    """How well one quote bears on a question."""

    score: float  # The cross-encoder's logit, less the IDF-weighted share of the words that it lacks.
    unmentioned: list[str]  # The rarest of those words, as typed.


def weigh_quotes(index: Index, question: str, quotes: Sequence[str]) -> list[Relevance]:
    """Read each whole quote against the question. A sentence can look apt where its context does not."""
    typed = content_words(index, question)
    weights = dict(zip(typed, term_weights(index, list(typed)), strict=True))
    logits = reranker_logits(index, question, quotes) if index.reranker else [UNREAD_LOGIT] * len(quotes)
    weighed = []
    for quote, logit in zip(quotes, logits, strict=True):
        absent = sorted(_unmentioned(index, typed, quote), key=lambda term: -weights[term])
        score = logit - LACK_WEIGHT * sum(weights[term] for term in absent)
        weighed.append(Relevance(float(score), [typed[term] for term in absent[:MOST_WORDS_NAMED]]))
    return weighed


def any_of(words: Sequence[str]) -> str:
    """Quote the words for a message, as alternatives."""
    return " or ".join(f"“{word}”" for word in words)


def _unmentioned(index: Index, typed: dict[str, str], text: str) -> list[str]:
    """Give the terms of which a text has neither the stem nor a near synonym."""
    spelt = segmented_words(text, index.segmentations).split()
    words = sorted(set(spelt) - STOP_WORDS)
    joined = (first + second for first, second in pairwise(spelt))  # "bread winner"
    stems = {*map(stem, words), *map(stem, joined)}
    absent = [term for term in typed if term not in stems]
    if not (absent and words and index.static_encoder):
        return absent
    encode = index.static_encoder.encode
    nearest = np.max(encode([typed[term].lower() for term in absent]) @ encode(words).T, axis=1)
    return [term for term, cosine in zip(absent, nearest, strict=True) if cosine < SYNONYM_COSINE]
