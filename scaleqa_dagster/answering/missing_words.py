"""What a text lacks of a question, and how much that matters."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, WORD, stem, terms
from scaleqa_dagster.retrieval.query.phrases import passages_with
from scaleqa_dagster.retrieval.segmentation import segment_text, segmented_words

SYNONYM_COSINE = 0.65
FEWEST_PASSAGES_OF_A_PHRASE = 3
WORDS_APART = 3  # How far a phrase's two terms may lie from each other, in either order.
MOST_PHRASES = 20


def unmentioned(index: Index, typed: dict[str, str], text: str) -> list[str]:
    """Give the question's terms of which a text has neither the stem nor a near synonym."""
    spelt = segmented_words(text, index.segmentations).split()
    words = sorted(set(spelt) - STOP_WORDS)
    joined = {first + second for first, second in pairwise(spelt)}  # "bread winner"
    stems = set(map(stem, words))
    absent = [term for term, word in typed.items() if term not in stems and word.lower() not in joined]
    if not (absent and words and index.static_encoder):
        return absent
    encode = index.static_encoder.encode_words
    nearest = np.max(encode([typed[term].lower() for term in absent]) @ encode(words).T, axis=1)
    return [term for term, cosine in zip(absent, nearest, strict=True) if cosine < SYNONYM_COSINE]


def set_phrases(index: Index, question: str, asked: Collection[str]) -> list[str]:
    """Give the question's pairs of words that judgments use as a phrase, such as "statutory rape"."""
    pairs = [pair for pair in pairwise(WORD.findall(question)) if all(stem(w.lower()) in asked for w in pair)]
    phrases = list(dict.fromkeys(map(" ".join, pairs)))[:MOST_PHRASES]
    return [each for each in phrases if passages_with(index, each).sum() >= FEWEST_PASSAGES_OF_A_PHRASE]


def unmentioned_phrases(index: Index, phrases: Sequence[str], text: str) -> list[str]:
    """Give the phrases whose two terms the text does not have close together."""
    found = terms(segment_text(text, index.segmentations))
    close = {
        frozenset((term, other))
        for at, term in enumerate(found)
        for other in found[at : at + WORDS_APART + 1]
    }
    return [phrase for phrase in phrases if frozenset(terms(phrase)) not in close]


def occlusion(index: Index, question: str, left_out: Sequence[Collection[str]]) -> np.ndarray | None:
    """Give the cosine distance that the question moves without each set of terms, or None with no encoder.

    So a filler or a synonym counts for little, and the word that the question turns on for much.
    """
    question = segment_text(question, index.segmentations)
    texts = [question, *(_without(question, each) for each in left_out)]
    if index.inter_encoder:
        vectors = index.inter_encoder.encode(texts, "query")
    elif index.static_encoder:
        vectors = index.static_encoder.encode(texts)
    else:
        return None
    return (1 - vectors[1:] @ vectors[0]).clip(0)


def any_of(words: Sequence[str]) -> str:
    """Quote the words for a message, as alternatives."""
    return " or ".join(f"“{word}”" for word in words)


def _without(question: str, left_out: Collection[str]) -> str:
    return WORD.sub(lambda word: "" if stem(word[0].casefold()) in left_out else word[0], question)
