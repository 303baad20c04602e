"""How much of a question a sentence and its neighbours cover, word by word."""

from collections.abc import Sequence

import numpy as np

from scaleqa_dagster.answering.periods import without_asking_words
from scaleqa_dagster.retrieval.excerpts import Excerpt
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, WORD, stem
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.training.bm25 import idf

CHANCE_COSINE = 0.25  # Some word of any sentence comes this near.
MOST_TERMS = 60
LEAST_TOPICALITY = 0.05


def content_words(index: Index, question: str) -> dict[str, str]:
    """Give the question's terms, each with the word as it was typed."""
    return {
        stem(word): typed
        for typed in WORD.findall(without_asking_words(question))
        for word in segmented_words(typed, index.segmentations).split()
        if word not in STOP_WORDS and stem(word) not in FUNCTION_WORDS and len(word) > 1
    }


def term_weights(index: Index, terms: Sequence[str]) -> np.ndarray:
    """Give each term's share of their IDF over the passages."""
    counts = [np.count_nonzero(index.words.passage_terms.scores([term])) for term in terms]
    weights = idf(np.array(counts), len(index.passages))
    return weights / weights.sum()


def topicality(index: Index, terms: Sequence[str]) -> np.ndarray:
    """Give each term's residual IDF: how far it keeps to fewer judgments than chance would put it in.

    A judgment on an alibi says "alibi" again and again, while "rather" is as rare but turns up anywhere.
    """
    shares = np.array([np.mean(index.words.passage_terms.scores([term]) > 0) for term in terms])
    expected = (1 - (1 - shares[:, None]) ** np.diff(index.bounds)).sum(axis=1)
    return np.log((expected + 1) / (judgments_with(index, terms).sum(axis=1) + 1)).clip(LEAST_TOPICALITY)


def judgments_with(index: Index, terms: Sequence[str]) -> np.ndarray:
    """Say for each term which judgments have it."""
    return np.array([index.words.judgment_terms.scores([term]) > 0 for term in terms])


def judgment_coverage(index: Index, question: str) -> np.ndarray:
    """Give each judgment's share of the question's terms, weighted by their IDF and topicality."""
    if not (terms := list(content_words(index, question))[:MOST_TERMS]):
        return np.zeros(len(index.judgments))
    weights = term_weights(index, terms) * topicality(index, terms)
    return weights @ judgments_with(index, terms) / weights.sum()


def term_alignment(index: Index, question: str, sentences: Sequence[Excerpt]) -> np.ndarray:
    """Give each sentence the IDF-weighted mean of each question word's best static cosine in its window.

    This is ColBERT's MaxSim on static vectors. The window is the sentence with the one on either side,
    since a rule often leaves its subject to the sentence before.
    """
    asked = dict(list(content_words(index, question).items())[:MOST_TERMS])
    if not (asked and index.static_encoder):
        return np.zeros(len(sentences))
    vocabulary = {"": 0}
    numbers = [
        [0, *(vocabulary.setdefault(word, len(vocabulary)) for word in words if word not in STOP_WORDS)]
        for words in (segmented_words(each.text, index.segmentations).split() for each in sentences)
    ]
    encode = index.static_encoder.encode_words
    cosines = encode(list(vocabulary)) @ encode([word.lower() for word in asked.values()]).T
    own = np.array([cosines[each].max(axis=0) for each in numbers]).clip(CHANCE_COSINE)
    follows = np.diff([each.passage for each in sentences])[:, None] == 0
    best = own.copy()
    best[1:] = np.maximum(best[1:], own[:-1] * follows)
    best[:-1] = np.maximum(best[:-1], own[1:] * follows)
    return best @ term_weights(index, list(asked))
