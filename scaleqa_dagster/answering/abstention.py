"""Whether the collection answers a question at all. Search always has a best result, however poor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import content_words, judgments_with
from scaleqa_dagster.answering.missing_words import occlusion, unmentioned
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.retrieval.evidence.dense import TransformerVectors
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import stem
from scaleqa_dagster.retrieval.query.thesaurus import find_phrases
from scaleqa_dagster.retrieval.search import Ranking
from scaleqa_dagster.training.bm25 import idf

TOP_JUDGMENTS = 3
RARE = 0.05  # The share of judgments that a word may be in, and still be worth naming.
MOST_WORDS_NAMED = 3
# The weights and thresholds were chosen on the development questions of docs/results.md.
LOGIT_WEIGHT = 0.01  # On the cross-encoder's logit, beside a cosine.
UNKNOWN_WEIGHT = 2  # On the words that the whole collection lacks.
UNREAD_LOGIT = -3  # Stands in where there is no cross-encoder.
LEAST_SUPPORT = 0.22
# With no transformer in service, the logit decides. No one sentence comes close to a long question.
MOST_TERMS_ALLOWED_FOR = 16
LENGTH_WEIGHT, COVERAGE_WEIGHT, UNKNOWN_WORD_PENALTY = 4, 6, 1
LEAST_LOGIT = 9.2
LOGITS_TO_A_COSINE = 12  # So that both margins are on one scale.
LEAST_COVERAGE = 0.54  # With no cross-encoder either, the words alone decide.


class Support(NamedTuple):
    """How well the leading judgments bear on a question."""

    margin: float  # By how much they pass the threshold. Below zero, the question is declined.
    unknown: list[str]  # The question's words that no judgment has, as typed.
    missing: list[str]  # Its rarer words that the leading judgments lack, rarest first.


def weigh_support(index: Index, question: str, ranking: Ranking, candidates: Sequence[Candidate]) -> Support:
    """Weigh the best sentence's likeness to the question against what the leading judgments lack of it."""
    typed = content_words(index, question)
    if not typed:
        return Support(-1, [], [])
    terms = np.array(list(typed))
    held = _judgments_with_or_in_legal_terms(index, question, list(typed))
    is_unknown = ~held.any(axis=1)
    if not candidates:
        return Support(-1, [typed[term] for term in terms[is_unknown]][:MOST_WORDS_NAMED], [])
    leading = list(dict.fromkeys(each.case.judgment for each in candidates))[:TOP_JUDGMENTS]
    lacks = np.array([~held[:, each] & _unmentioned(index, typed, candidates, each) for each in leading])
    is_unknown &= lacks.all(axis=0)
    weights = idf(held.sum(axis=1), len(index.judgments))
    coverage = (~lacks @ weights).max() / weights.sum()
    logit = max(each.logit for each in candidates) if index.reranker else UNREAD_LOGIT
    if index.inter_encoder:
        lacking = [terms[is_unknown], *(terms[each] for each in lacks)]
        likeness = _likeness(index, question, ranking, max(each.cosine for each in candidates), lacking)
        margin = likeness + LOGIT_WEIGHT * logit - LEAST_SUPPORT
    elif index.reranker:
        logit += COVERAGE_WEIGHT * coverage
        logit += LENGTH_WEIGHT * np.log(min(len(terms), MOST_TERMS_ALLOWED_FOR))
        margin = (logit - UNKNOWN_WORD_PENALTY * is_unknown.sum() - LEAST_LOGIT) / LOGITS_TO_A_COSINE
    else:
        margin = coverage - LEAST_COVERAGE
    rarest = np.argsort(-weights, kind="stable")
    missing = [terms[at] for at in rarest if 0 < held[at].mean() <= RARE and lacks[:, at].all()]
    absent, lacked = (
        [typed[term] for term in some][:MOST_WORDS_NAMED] for some in (terms[is_unknown], missing)
    )
    return Support(float(margin), absent, lacked)


def _judgments_with_or_in_legal_terms(index: Index, question: str, terms: list[str]) -> np.ndarray:
    """Say for each term which judgments have it, or half of what the thesaurus gives for it."""
    held = judgments_with(index, terms)
    for phrase, legal in find_phrases(question):
        has_them = judgments_with(index, list(map(stem, legal))).mean(axis=0) >= 0.5
        held[np.isin(terms, list(map(stem, phrase)))] |= has_them
    return held


def _likeness(
    index: Index, question: str, ranking: Ranking, cosine: float, lacking: list[np.ndarray]
) -> float:
    """Give the cosine, less what the collection lacks of the question and what its best judgment does.

    Encoders differ in anisotropy, so it is measured from the question's cosine with the average passage.
    """
    vectors, moved = index.evidence[TransformerVectors.name], occlusion(index, question, lacking)
    assert isinstance(vectors, TransformerVectors) and moved is not None
    baseline = float(vectors.vectors.centroid @ ranking.evidence[vectors.name].query)
    return float(cosine - baseline - UNKNOWN_WEIGHT * moved[0] - moved[1:].min()) / (1 - baseline)


def _unmentioned(
    index: Index, typed: dict[str, str], candidates: Sequence[Candidate], judgment: int
) -> np.ndarray:
    """Say for which terms a judgment's retrieved sentences have not even a synonym."""
    text = " ".join(each.sentence.text for each in candidates if each.case.judgment == judgment)
    return np.isin(list(typed), unmentioned(index, typed, text))
