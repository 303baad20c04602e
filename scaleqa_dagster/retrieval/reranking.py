"""A cross-encoder reads the query beside each leading judgment's most telling sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.segmentation import segment_text, segmented_words

RERANK_DEPTH = 20
LOGIT_WEIGHT = 1.5  # On a logit, beside the fused score.
DIGEST_PASSAGES = 6
DIGEST_WORDS = 150
# The cross-encoder reads only the start of a longer query, and then ranks worse than fusion alone.
MOST_QUERY_WORDS = 160


class Excerpt(NamedTuple):
    """A sentence of running text that lies within one passage."""

    text: str
    page: int | None
    start: int
    end: int
    passage: int


def rerank(index: Index, query: str, top: Sequence[int], passage_scores: np.ndarray) -> np.ndarray:
    """Give what the cross-encoder adds to each top judgment's score.

    It is never negative, so that none falls behind a judgment that was not read.
    """
    if not index.reranker or not len(top) or len(query.split()) > MOST_QUERY_WORDS:
        return np.zeros(len(top))
    digests = [_digest(index, query, index.best_passages(i, passage_scores, DIGEST_PASSAGES)) for i in top]
    logits = reranker_logits(index, query, digests)
    return LOGIT_WEIGHT * (logits - logits.min())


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


def _digest(index: Index, query: str, passages: np.ndarray) -> str:
    """Join the sentences of these passages that are most similar to the query.

    A judgment's answer is spread over its pages. One passage alone re-ranked no better than fusion.
    """
    texts = [excerpt.text for excerpt in excerpts(index, passages)]
    if not texts:
        return index.passages["text"][passages[0]].as_py()
    chosen, length = [], 0
    for place in np.argsort(-quick_similarity(index, query, texts), kind="stable"):
        chosen.append(texts[place])
        if (length := length + len(texts[place].split())) > DIGEST_WORDS:
            break
    return " ".join(chosen)
