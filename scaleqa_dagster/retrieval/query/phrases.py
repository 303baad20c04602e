"""Quoted phrases: reading them out of a query, and finding the passages that have them."""

import re

import numpy as np
import pyarrow.compute as pc

from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stems, words
from scaleqa_dagster.retrieval.segmentation import segmented_words

QUOTED = re.compile(r"[\"“”„«»]([^\"“”„«»]*)[\"“”„«»]")
MOST_PHRASES = 10


def quoted_phrases(query: str) -> list[str]:
    """Give the phrases between quotation marks. A mark with no partner is passed over."""
    return list(dict.fromkeys(" ".join(phrase.split()) for phrase in QUOTED.findall(query) if words(phrase)))


def passages_with(index: Index, phrase: str) -> np.ndarray:
    """Say which passages have the phrase word for word, whatever the case and punctuation."""
    wording = segmented_words(phrase, index.segmentations)
    holding = np.ones(len(index.passages), bool)
    for term in set(stems(wording)):
        holding &= index.words.passage_terms.scores([term]) > 0
    candidates = np.flatnonzero(holding)
    found = pc.match_substring(index.passages["wording"].take(candidates), f" {wording} ")
    holding[candidates] = found.to_numpy(zero_copy_only=False)
    return holding
