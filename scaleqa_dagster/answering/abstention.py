"""Whether the collection answers a question at all. Search always has a best result, however poor."""

from collections.abc import Sequence

import numpy as np

from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.training.bm25 import idf

TOP_JUDGMENTS = 3
# The weights were chosen on the development questions of docs/results.md.
COVERAGE_WEIGHT = 6  # What it is worth, in logits, for a judgment to have all of the question's words.
LEAST_SUPPORT = 0.25
UNREAD_LOGIT = -3  # Stands in where there is no cross-encoder, so that coverage alone decides.


def is_answered(index: Index, question: str, candidates: Sequence[Candidate]) -> bool:
    """Say whether the best re-ranker logit plus the IDF-weighted term coverage passes the threshold.

    Either alone misleads: a sentence's form can fool the cross-encoder, and a long judgment has most words.
    """
    if not candidates:
        return False
    logit = max(each.logit for each in candidates) if index.reranker else UNREAD_LOGIT
    leading = list(dict.fromkeys(each.case.judgment for each in candidates))[:TOP_JUDGMENTS]
    return logit + COVERAGE_WEIGHT * _term_coverage(index, question, leading) >= LEAST_SUPPORT


def _term_coverage(index: Index, question: str, judgments: list[int]) -> float:
    """Give the IDF-weighted share of the question's terms that the best of these judgments has."""
    if not (terms := sorted(set(stems(segmented_words(question, index.segmentations))) - FUNCTION_WORDS)):
        return 0
    held = np.array([index.words.judgment_terms.scores([term]) > 0 for term in terms])
    weights = idf(held.sum(axis=1), len(index.judgments))
    return (weights @ held[:, judgments]).max() / weights.sum()
