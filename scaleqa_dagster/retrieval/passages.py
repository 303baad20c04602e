"""Ranking passages whichever judgment they are in, with the best for each part of a question in turn."""

import re
from collections.abc import Mapping

import numpy as np

from scaleqa_dagster.retrieval.evidence.scores import Scores, best_first, z_scores
from scaleqa_dagster.retrieval.excerpts import reranker_logits
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.search import Found, Ranking, passage_result, top_results

# Between two clauses, or two sentences. An abbreviation is too short to end one.
BETWEEN_PARTS = re.compile(
    r"[,;]\s+(?:and|or|but|whereas|(?:as )?compared (?:with|to))\s+"
    r"|;\s+|(?<=\?)\s+|(?<=[a-z]{4}\.)\s+(?=[A-Z])"
)
FEWEST_PART_WORDS = 5
MOST_PARTS = 3  # More is a pasted passage, which is ranked as a whole.
# The weights were chosen on half the development questions of docs/results.md.
EVIDENCE_WEIGHTS = {"words": 1.5, "static": 1, "model": 3}  # Token vectors tell judgments apart better.
WHOLE_WEIGHT = 1  # On the whole question's z-score, beside a part's. A part often leaves out the subject.
LOGIT_WEIGHT = 0.6
PASSAGES_READ = 32  # By the cross-encoder, for all the parts together.


def question_parts(query: str) -> list[str]:
    """Split a question that asks two or three things. Any other is its own only part."""
    parts: list[str] = []
    for piece in BETWEEN_PARTS.split(query.strip()):
        if parts and min(len(words(parts[-1])), len(words(piece))) < FEWEST_PART_WORDS:
            parts[-1] += f" {piece}"
        else:
            parts.append(piece)
    return parts if 1 < len(parts) <= MOST_PARTS else [query]


def rank_passages(
    index: Index, ranking: Ranking, mode: Mode = Mode.hybrid, reranked: bool = True
) -> np.ndarray:
    """Score every passage by its reciprocal rank, or as minus infinity if it is not to be shown.

    The parts of a question take turns, so that one with many answers does not crowd out the other.
    """
    shown = np.repeat(np.isfinite(ranking.judgments), np.diff(index.bounds))
    if ranking.demanded[shown].any() or not ranking.evidence:  # It has phrases or operators, or names a case.
        if ranking.reading.is_exact and ranking.hits:
            shown &= ranking.demanded > 0
        return _reciprocal_ranks([ranking.passages], ranking.passages, shown)
    whole, parts, each_part = _fused(ranking.evidence), question_parts(ranking.reading.text), []
    for part in parts:
        own = _fused(index.score(part, mode)) if len(parts) > 1 else whole
        scores = own + WHOLE_WEIGHT * whole
        top = best_first(np.where(shown, scores, -np.inf), PASSAGES_READ // len(parts))
        if reranked and mode is Mode.hybrid and index.reranker and len(top):
            logits = reranker_logits(index, part, index.passages["text"].take(top).to_pylist())
            scores[top] += LOGIT_WEIGHT * (logits - logits.min())
        each_part.append(scores)
    return _reciprocal_ranks(each_part, np.max(each_part, axis=0), shown)


def top_passages(index: Index, ranking: Ranking, scores: np.ndarray, count: int, skip: int = 0) -> Found:
    """Give the passages with the best of `rank_passages`' scores as results."""
    numbers = best_first(scores, skip + count)[skip:]
    places = np.searchsorted(index.bounds, numbers, "right") - 1
    results = [
        passage_result(index, ranking, int(place), int(number)).model_copy(
            update={"score": round(float(scores[number]), 4)}
        )
        for place, number in zip(places, numbers, strict=True)
    ]
    return top_results(index, ranking, 0).model_copy(update={"results": results})


def _fused(evidence: Mapping[str, Scores]) -> np.ndarray:
    weighted = [
        weight * evidence[name].passages for name, weight in EVIDENCE_WEIGHTS.items() if name in evidence
    ]
    return z_scores(np.sum(weighted, axis=0))


def _reciprocal_ranks(each_part: list[np.ndarray], tie_break: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """Order the passages by their best rank for any part."""
    best = np.full(len(shown), np.inf)
    for scores in each_part:
        order = best_first(np.where(shown, scores, -np.inf), len(scores))
        best[order] = np.minimum(best[order], np.arange(len(order)))
    return np.where(shown, 1 / (1 + np.argsort(np.lexsort((-tie_break, best)))), -np.inf)
