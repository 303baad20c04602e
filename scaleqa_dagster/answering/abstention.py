"""Whether the collection answers a question at all. Search always has a best result, however poor."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import content_words
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.retrieval.evidence.dense import TransformerVectors
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import WORD, stem
from scaleqa_dagster.retrieval.segmentation import segment_text
from scaleqa_dagster.training.bm25 import idf

TOP_JUDGMENTS = 3
RARE = 0.05  # The share of judgments that a word may be in, and still be worth naming.
MOST_WORDS_NAMED = 3
# The weights and thresholds were chosen on the development questions of docs/results.md.
LOGIT_WEIGHT = 0.01  # On the cross-encoder's logit, beside a cosine.
UNKNOWN_WEIGHT = 2  # On the words that the whole collection lacks.
LEAST_SUPPORT = 0.23
# With no transformer in service, the logit and the words' coverage decide.
COVERAGE_WEIGHT = 6  # What it is worth, in logits, for a judgment to have all of the question's words.
LEAST_LEXICAL_SUPPORT = 0.25
UNREAD_LOGIT = -3  # Stands in where there is no cross-encoder.


class Support(NamedTuple):
    """How well the leading judgments bear on a question."""

    margin: float  # By how much they pass the threshold. Below zero, the question is declined.
    unknown: list[str]  # The question's words that no judgment has, as typed.
    missing: list[str]  # Its rarer words that the best of the leading judgments lacks, rarest first.


def weigh_support(index: Index, question: str, candidates: Sequence[Candidate]) -> Support:
    """Weigh the best sentence's likeness to the question against what the judgments lack of it.

    A missing word counts by occlusion: by how far the question's vector moves when the word is taken out.
    So a synonym costs little, and the word that the question turns on costs much.
    """
    typed = content_words(index, question)
    if not typed:
        return Support(-1, [], [])
    terms = np.array(list(typed))
    held = np.array([index.words.judgment_terms.scores([term]) > 0 for term in terms])
    unknown = terms[~held.any(axis=1)]
    if not candidates:
        return Support(-1, [typed[term] for term in unknown][:MOST_WORDS_NAMED], [])
    leading = list(dict.fromkeys(each.case.judgment for each in candidates))[:TOP_JUDGMENTS]
    logit = max(each.logit for each in candidates) if index.reranker else UNREAD_LOGIT
    weights = idf(held.sum(axis=1), len(index.judgments))
    if index.inter_encoder:
        likeness = max(each.cosine for each in candidates)
        lacking = [unknown, *(terms[~held[:, judgment]] for judgment in leading)]
        likeness, (beyond_all, *beyond_each) = _occlude(index, question, likeness, lacking)
        lost = UNKNOWN_WEIGHT * beyond_all + min(beyond_each)
        margin = likeness + LOGIT_WEIGHT * logit - lost - LEAST_SUPPORT
    else:
        coverage = (weights @ held[:, leading]).max() / weights.sum()
        margin = (logit + COVERAGE_WEIGHT * coverage - LEAST_LEXICAL_SUPPORT) / COVERAGE_WEIGHT
    rarest = np.argsort(-weights, kind="stable")
    missing = [terms[at] for at in rarest if 0 < held[at].mean() <= RARE and not held[at, leading].any()]
    absent, lacked = ([typed[term] for term in some][:MOST_WORDS_NAMED] for some in (unknown, missing))
    return Support(float(margin), absent, lacked)


def _occlude(
    index: Index, question: str, cosine: float, lacking: Sequence[Collection[str]]
) -> tuple[float, list[float]]:
    """Give the cosine, and how far the question moves without each set of terms.

    Both are scaled by the question's cosine with the average passage, since encoders differ in anisotropy.
    """
    vectors = index.evidence[TransformerVectors.name]
    assert index.inter_encoder and isinstance(vectors, TransformerVectors)
    question = segment_text(question, index.segmentations)
    texts = [question, *(_without(question, terms) for terms in lacking)]
    whole, *occluded = index.inter_encoder.encode(texts, "query")
    baseline = float(vectors.vectors.centroid @ whole)
    return (cosine - baseline) / (1 - baseline), [(1 - each @ whole) / (1 - baseline) for each in occluded]


def _without(question: str, terms: Collection[str]) -> str:
    return WORD.sub(lambda word: "" if stem(word[0].casefold()) in terms else word[0], question)
