"""How likely each sentence of the retrieved cases is to be the court's answer to the question."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import judgment_coverage, term_alignment
from scaleqa_dagster.answering.case_retrieval import RetrievedCase
from scaleqa_dagster.answering.periods import period_asked_for
from scaleqa_dagster.answering.precedence import court_rank
from scaleqa_dagster.answering.sentences import Spoken, sentences_of, text_at
from scaleqa_dagster.law.voices.lead_ins import is_left_open
from scaleqa_dagster.retrieval.excerpts import Excerpt, excerpts, quick_similarity, reranker_logits
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import Ranking
from scaleqa_dagster.retrieval.segmentation import segment_text
from scaleqa_dagster.text.line_patterns import LIST_ITEM

SENTENCES_READ, SENTENCES_ENCODED = 26, 16
# The weights make a log-odds, and were chosen on the development questions of docs/results.md.
CASE_WEIGHT, HOLDING_WEIGHT = 0.5, 0.7
SIMILARITY_WEIGHT = 3
PASSAGE_SIMILARITY_PENALTY = 0.2  # So that a sentence counts by how far it stands out from its passage.
ALIGNMENT_WEIGHT, COVERAGE_WEIGHT = 2.6, 2
RERANKER_WEIGHT, COSINE_WEIGHT = 0.15, 2.2
DISSENT_PENALTY, DOUBTED_PENALTY = 1.2, 0.9
COURT_WEIGHT = 0.3  # For each step up the hierarchy.
PERIOD_BONUS = 2.4  # For a length of time, where the question asks for one.
LEAD_IN_PENALTY = 0.6  # What it leads in to says more.
QUOTED_PENALTY = 0.2  # The court's own words come first.
UNSOURCED_PENALTY = 0.6  # For a quotation that may not be from a source of law.
LONGEST_STEM = 200  # Characters.
_NAMES_A_SOURCE = re.compile(r"(?:follows|thus|held|states|reads)(?:\sthat)?\W*$")


class Candidate(NamedTuple):
    """A sentence that may stand in an answer, with its case and its scores."""

    case: RetrievedCase
    sentence: Excerpt
    score: float  # A log of odds.
    logit: float  # The cross-encoder's logit. Minus infinity where it did not read the sentence.
    cosine: float  # With the question, by the transformer. Likewise.
    coverage: float  # The share of the question's words that its judgment has.


def score_sentences(
    index: Index, question: str, ranking: Ranking, cases: Sequence[RetrievedCase]
) -> list[Candidate]:
    """Score the sentences of the retrieved cases that may stand for the law, and give them best first."""
    usable = [(case, *each) for case in cases for each in _authoritative(index, case)]
    if not usable:
        return []
    texts = [_as_read(index, case, spoken) for case, _, spoken in usable]
    scores = SIMILARITY_WEIGHT * quick_similarity(index, question, texts) + [
        _prior(index, case, spoken) for case, _, spoken in usable
    ]
    scores += ALIGNMENT_WEIGHT * term_alignment(index, question, [sentence for _, sentence, _ in usable])
    coverage = judgment_coverage(index, question)[[case.judgment for case, *_ in usable]]
    scores += COVERAGE_WEIGHT * coverage
    if period := period_asked_for(question):
        scores += PERIOD_BONUS * np.array([bool(re.search(period, text.lower())) for text in texts])
    if static := ranking.evidence.get("static"):
        scores -= PASSAGE_SIMILARITY_PENALTY * static.passages[[case.passage for case, *_ in usable]]
    logits, cosines = np.full((2, len(usable)), -np.inf)
    if index.reranker:
        read = np.argsort(-scores, kind="stable")[:SENTENCES_READ]
        logits[read] = reranker_logits(index, question, [texts[place] for place in read])
        scores[read] += RERANKER_WEIGHT * (logits[read] - logits[read].min())
    if index.inter_encoder:
        read = np.argsort(-scores, kind="stable")[:SENTENCES_ENCODED]
        vectors = index.inter_encoder.encode(
            [segment_text(texts[place], index.segmentations) for place in read], "document"
        )
        cosines[read] = vectors @ ranking.evidence["model"].query
        scores[read] += COSINE_WEIGHT * (cosines[read] - cosines[read].min())
    weighed = [
        Candidate(case, sentence, scores[at], logits[at], cosines[at], coverage[at])
        for at, (case, sentence, _) in enumerate(usable)
    ]
    return sorted(weighed, key=lambda each: -each.score)


def _as_read(index: Index, case: RetrievedCase, sentence: Spoken) -> str:
    """Give an item after the words that it completes, such as "A court shall not suspend a sentence if"."""
    lead_in = sentence.voice.lead_in
    if not (lead_in and LIST_ITEM.match(sentence.text)):
        return sentence.text
    stem = text_at(index, case.judgment, lead_in)
    return sentence.text if _NAMES_A_SOURCE.search(stem) else f"{stem[-LONGEST_STEM:]} {sentence.text}"


def _prior(index: Index, case: RetrievedCase, sentence: Spoken) -> float:
    judgment, voice = index.judgments[case.judgment], sentence.voice
    is_doubted = judgment.later_history is not None
    return (
        CASE_WEIGHT * case.score
        + HOLDING_WEIGHT * voice.holding
        + COURT_WEIGHT * court_rank(judgment.court)
        - DISSENT_PENALTY * judgment.in_dissent(voice.start, voice.end)
        - DOUBTED_PENALTY * is_doubted
        - LEAD_IN_PENALTY * is_left_open(sentence.text)
        - QUOTED_PENALTY * (voice.voice == "quoted")
        - UNSOURCED_PENALTY * (voice.voice == "quoted" and not voice.quoted_kind)
    )


def _authoritative(index: Index, case: RetrievedCase) -> Iterator[tuple[Excerpt, Spoken]]:
    spoken = {each.voice.start: each for each in sentences_of(index, case.passage, case.passage + 1)}
    for sentence in excerpts(index, [case.passage]):
        if (each := spoken.get(sentence.start)) and each.voice.is_authority:
            yield sentence, each
