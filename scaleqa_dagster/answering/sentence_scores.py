"""How likely each sentence of the retrieved cases is to be the court's answer to the question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.case_retrieval import RetrievedCase
from scaleqa_dagster.answering.voices import holding_log_odds, is_argument, is_question
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.reranking import Excerpt, excerpts, quick_similarity, reranker_logits
from scaleqa_dagster.retrieval.search import Ranking
from scaleqa_dagster.retrieval.segmentation import segment_text

SENTENCES_READ = 50
# The weights were chosen on the development questions of docs/results.md.
SIMILARITY_WEIGHT = 7
PASSAGE_SIMILARITY_PENALTY = 0.5  # So that a sentence counts by how far it stands out from its passage.
RERANKER_WEIGHT, COSINE_WEIGHT = 0.12, 4
DISSENT_PENALTY, DOUBTED_PENALTY = 2, 1.5


class Candidate(NamedTuple):
    """A sentence that may stand in an answer, with its case and its scores."""

    case: RetrievedCase
    sentence: Excerpt
    score: float  # A log of odds.
    logit: float  # The cross-encoder's logit. Minus infinity where it did not read the sentence.


def score_sentences(
    index: Index, question: str, ranking: Ranking, cases: Sequence[RetrievedCase]
) -> list[Candidate]:
    """Score the court's own sentences in the retrieved cases, and give them best first."""
    usable = [(case, sentence) for case in cases for sentence in _the_courts_sentences(index, case)]
    if not usable:
        return []
    texts = [sentence.text for _, sentence in usable]
    scores = SIMILARITY_WEIGHT * quick_similarity(index, question, texts) + [
        _prior(index, *each) for each in usable
    ]
    if static := ranking.evidence.get("static"):
        scores -= PASSAGE_SIMILARITY_PENALTY * static.passages[[case.passage for case, _ in usable]]
    read = np.argsort(-scores, kind="stable")[:SENTENCES_READ]
    logits, closer = np.full(len(usable), -np.inf), np.zeros(len(read))
    if index.reranker:
        logits[read] = reranker_logits(index, question, [texts[place] for place in read])
        closer += RERANKER_WEIGHT * logits[read]
    if index.inter_encoder:
        vectors = index.inter_encoder.encode(
            [segment_text(texts[place], index.segmentations) for place in read], "document"
        )
        closer += COSINE_WEIGHT * vectors @ ranking.evidence["model"].query
    scores[read] += closer - closer.min()
    weighed = [Candidate(case, sentence, scores[i], logits[i]) for i, (case, sentence) in enumerate(usable)]
    return sorted(weighed, key=lambda each: -each.score)


def _prior(index: Index, case: RetrievedCase, sentence: Excerpt) -> float:
    judgment = index.judgments[case.judgment]
    is_doubted = any(flag.treatment != "distinguished" and not flag.in_dissent for flag in judgment.flags)
    dissenting = judgment.in_dissent(sentence.start, sentence.end)
    return (
        case.score
        + holding_log_odds(sentence.text)
        - DISSENT_PENALTY * dissenting
        - DOUBTED_PENALTY * is_doubted
    )


def _the_courts_sentences(index: Index, case: RetrievedCase) -> Iterator[Excerpt]:
    issues, arguing = index.judgments[case.judgment].issues, False
    for sentence in excerpts(index, [case.passage]):
        arguing = is_argument(sentence.text, arguing)
        is_issue = any(issue.start < sentence.end and sentence.start < issue.end for issue in issues)
        if not (arguing or is_issue or is_question(sentence.text)):
            yield sentence
