"""The words that a question turns on, and whether a quote speaks of them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from scaleqa_dagster.answering.alignment import content_words
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, WORD, stem
from scaleqa_dagster.retrieval.segmentation import segment_text, segmented_words

MOST_TERMS_WEIGHED = 12  # In a longer question no one word decides.
LEAST_SHARE = 0.15  # Of the salience of all the question's words.
SYNONYM_COSINE = 0.65


def find_key_terms(index: Index, question: str) -> dict[str, str]:
    """Give the terms whose occlusion moves the question's vector most, each with its word as typed."""
    typed, encoder = content_words(index, question), index.inter_encoder
    if not (encoder and 1 < len(typed) <= MOST_TERMS_WEIGHED):
        return {}
    question, terms = segment_text(question, index.segmentations), list(typed)
    whole, *occluded = encoder.encode([question, *(without(question, [term]) for term in terms)], "query")
    salience = 1 - np.array(occluded) @ whole
    salient = (terms[at] for at in np.argsort(-salience) if salience[at] >= LEAST_SHARE * salience.sum())
    return {term: typed[term] for term in salient}


def unmentioned(index: Index, key_terms: dict[str, str], text: str) -> list[str]:
    """Give the key words, as typed, of which a text has neither the stem nor a near synonym."""
    spelt = segmented_words(text, index.segmentations).split()
    words = list(set(spelt) - STOP_WORDS)
    stems = set(map(stem, words))
    stems |= {stem(first + second) for first, second in pairwise(spelt)}  # "bread winner"
    absent = [typed for term, typed in key_terms.items() if term not in stems]
    if not (absent and words and index.static_encoder):
        return absent
    encode = index.static_encoder.encode
    nearest = (encode([word.lower() for word in absent]) @ encode(words).T).max(axis=1)
    return [word for word, cosine in zip(absent, nearest, strict=True) if cosine < SYNONYM_COSINE]


def without(question: str, terms: Collection[str]) -> str:
    """Take the words with these stems out of a question."""
    return WORD.sub(lambda word: "" if stem(word[0].casefold()) in terms else word[0], question)


def any_of(words: Sequence[str]) -> str:
    """Quote the words for a message, as alternatives."""
    return " or ".join(f"“{word}”" for word in words)
