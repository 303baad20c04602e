"""How likely a finished quote is to answer the question, and what of the question it lacks."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import content_words, term_weights
from scaleqa_dagster.answering.missing_words import (
    occlusion,
    set_phrases,
    unmentioned,
    unmentioned_phrases,
)
from scaleqa_dagster.retrieval.excerpts import quick_similarity, reranker_logits
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import terms

ANOTHER_POINT = "May be on another point"
# A logistic regression on model-labelled quotes gave these weights, as docs/results.md describes.
INTERCEPT = -3.25
LOGIT_WEIGHT, SIMILARITY_WEIGHT, COVERAGE_WEIGHT, HOLDING_WEIGHT = 0.16, 3.1, 2.8, 0.73
WORDS_PENALTY = 2.5  # For lacking all of the question's words.
PHRASES_PENALTY = 0.8  # For lacking all of its set phrases.
CLAUSE_PENALTY = 0.7  # For lacking two of its words in a row, as in "without an inquiry".
UNREAD_LOGIT = 2  # Stands in where there is no cross-encoder.
MOST_TERMS_WEIGHED = 24
MOST_WORDS_NAMED = 2
_HYPHENATED = re.compile(r"\b\w+(?:-\w+)+")


class Quote(NamedTuple):
    """A quote's words, with what is already known of it."""

    text: str
    holding: float  # The highest of its sentences' log-odds of stating law.
    coverage: float  # The share of the question's words that its judgment has.


class Relevance(NamedTuple):
    """How well one quote bears on a question."""

    score: float  # The log-odds that it answers the question, and is not on another point.
    unmentioned: list[str]  # The weightiest of the question's phrases and words that it lacks, as typed.


def weigh_quotes(index: Index, question: str, quotes: Sequence[Quote]) -> list[Relevance]:
    """Read each whole quote against the question. A sentence can look apt where its context does not."""
    typed = dict(islice(content_words(index, question).items(), MOST_TERMS_WEIGHED))
    weights, phrases = _importance(index, question, list(typed)), set_phrases(index, question, typed)
    compounds = _HYPHENATED.findall(question)
    texts = [quote.text for quote in quotes]
    logits = reranker_logits(index, question, texts) if index.reranker else [UNREAD_LOGIT] * len(texts)
    weighed = []
    for quote, logit, similarity in zip(
        quotes, logits, quick_similarity(index, question, texts), strict=True
    ):
        absent, split = unmentioned(index, typed, quote.text), unmentioned_phrases(index, phrases, quote.text)
        score = (
            INTERCEPT
            + LOGIT_WEIGHT * logit
            + SIMILARITY_WEIGHT * similarity
            + COVERAGE_WEIGHT * quote.coverage
            + HOLDING_WEIGHT * quote.holding
            - WORDS_PENALTY * sum(weights[term] for term in absent)
            - PHRASES_PENALTY * len(split) / max(len(phrases), 1)
            - CLAUSE_PENALTY * any(first in absent and second in absent for first, second in pairwise(typed))
        )
        weighed.append(Relevance(float(score), _named(typed, weights, absent, compounds + split)))
    return weighed


def _importance(index: Index, question: str, asked: list[str]) -> dict[str, float]:
    """Give each term's share of the question's meaning, by occlusion or else by IDF."""
    moved = occlusion(index, question, [[term] for term in asked])
    shares = moved / moved.sum() if moved is not None and np.any(moved) else term_weights(index, asked)
    return dict(zip(asked, shares, strict=True))


def _named(
    typed: dict[str, str], weights: dict[str, float], absent: list[str], phrases: list[str]
) -> list[str]:
    """Name the weightiest words that are absent, each within its set phrase or compound if it has one."""
    names = (
        next((phrase for phrase in phrases if term in terms(phrase)), typed[term])
        for term in sorted(absent, key=lambda term: -weights[term])
    )
    return list(dict.fromkeys(names))[:MOST_WORDS_NAMED]
