"""The sentences of passages, and how well a text matches a query, by a quick model or a careful one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.segmentation import segment_text, segmented_words


class Excerpt(NamedTuple):
    """A sentence of running text that lies within one passage."""

    text: str
    page: int | None
    start: int
    end: int
    passage: int


def reranker_logits(index: Index, query: str, texts: Sequence[str]) -> np.ndarray:
    """Give the cross-encoder's logit for the query with each text."""
    assert index.reranker
    query = segment_text(query, index.segmentations)
    return index.reranker.run([(query, segment_text(text, index.segmentations)) for text in texts])[:, 0]


def excerpts(index: Index, passages: Sequence[int] | np.ndarray) -> list[Excerpt]:
    """Give the whole sentences of running text in these passages."""
    return [
        Excerpt(
            row["text"][span["start"] - row["start"] : span["end"] - row["start"]],
            **span,
            passage=int(number),
        )
        for number in passages
        for row in [index.passage(number)]
        for span in row["sentences"]
        if span["end"] <= row["end"]
    ]


def quick_similarity(index: Index, query: str, texts: Sequence[str]) -> np.ndarray:
    """Give each text's static cosine with the query, or with no static model its share of the terms."""
    asked, *others = (segmented_words(text, index.segmentations) for text in (query, *texts))
    if index.static_encoder:
        vectors = index.static_encoder.encode([asked, *others])
        return vectors[1:] @ vectors[0]
    terms = set(stems(asked))
    return np.array([len(terms.intersection(stems(text))) / max(len(terms), 1) for text in others])
