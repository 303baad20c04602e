"""Ranking judgments by words and by meaning, at the level of the passage and of the whole."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.voices.stretches import Stretch, join_voices
from scaleqa_dagster.retrieval.evidence.kinds import fuse
from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.lexical import WORD, words
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.query.marks import Marks, find_marks
from scaleqa_dagster.retrieval.query.named_cases import ITSELF, find_named_cases
from scaleqa_dagster.retrieval.query.phrases import MOST_PHRASES, QUOTED, passages_with, quoted_phrases
from scaleqa_dagster.retrieval.reranking import RERANK_DEPTH, rerank

LONGEST_QUERY = 20_000
# A pasted paragraph has quotation marks of its own, which its writer did not mean as a demand.
MOST_WORDS_BESIDE_A_PHRASE = 25
HOLDING_WEIGHT = 4  # On the share of a passage in which the court states law, beside its fused score.


class Result(Heading, frozen=True):
    """One judgment that a search found, with its best passage."""

    page: int | None
    text: str
    score: float
    start: int
    end: int
    marks: Marks  # Spans of `text` that match the query.
    voices: list[Stretch] = []  # Whose words `text` gives, by offsets into it. Empty if the index has none.


class Found(BaseModel, frozen=True):
    """A search's results, and notes on how the query was read."""

    results: list[Result]
    notes: list[str]


class Ranking(NamedTuple):
    """The final score of every judgment and passage for one query, and the evidence behind them."""

    judgments: np.ndarray  # Minus infinity for one that is not to be shown.
    passages: np.ndarray
    demanded: np.ndarray  # For each passage, how many of the query's phrases and named cases it answers to.
    evidence: Mapping[str, Scores]
    notes: list[str]

    def top(self, count: int) -> list[int]:
        """Give the numbers of the best judgments that may be shown, best first."""
        order = np.argsort(-self.judgments, kind="stable")[:count]
        return [int(place) for place in order if np.isfinite(self.judgments[place])]


def check_query(query: str) -> None:
    """Raise UserError if the query is too long, has no words, or is not text."""
    if len(query) > LONGEST_QUERY:
        raise UserError(f"The query has {len(query):,} characters, over the limit of {LONGEST_QUERY:,}.")
    if not WORD.search(query):
        raise UserError("The query has no words.")
    if query.encode(errors="ignore").decode() != query:
        raise UserError("The query has bytes that are not text.")


def rank(
    index: Index,
    query: str,
    mode: Mode = Mode.hybrid,
    filters: Filters | None = None,
    hidden: Collection[str] = (),
    reranked: bool = True,
) -> Ranking:
    """Rank the judgments that pass the filters and are not hidden."""
    check_query(query)
    allowed = np.ones(len(index.judgments), bool)
    if filters and filters.chosen:
        allowed[:] = filters.admit(index.judgments)
    allowed[[index.places[key] for key in hidden if key in index.places]] = False
    return rank_by_scores(index, query, index.score(query, mode), allowed, reranked and mode is Mode.hybrid)


def rank_by_scores(
    index: Index, query: str, evidence: Mapping[str, Scores], allowed: np.ndarray, reranked: bool
) -> Ranking:
    """Fuse the evidence, require quoted phrases, re-rank, and put the named cases first."""
    fused, named, notes = fuse(evidence), find_named_cases(index, query), []
    found, demanded = (
        fused.found | (named.tiers > 0),
        np.repeat(named.tiers == ITSELF, np.diff(index.bounds)).astype(np.int8),
    )
    for phrase in _phrases(query):
        holding = passages_with(index, phrase)
        holders = np.logical_or.reduceat(holding, index.bounds[:-1])
        if (holders & allowed).any():
            allowed, found = allowed & (holders | (named.tiers == ITSELF)), found | holders
            demanded += holding
        else:
            notes.append(f"No judgment has “{phrase}” word for word, so the results do without it.")
    for place, offset in named.places.items():
        demanded[index.passage_at(place, offset)] += 1
    scores = np.where(allowed & found, fused.judgments, -np.inf)
    ranking = Ranking(
        scores, fused.passages + demanded * (np.ptp(fused.passages) + 1), demanded, evidence, notes
    )
    if reranked and not named.tiers.any():
        top = ranking.top(RERANK_DEPTH)
        scores[top] += rerank(index, query, top, ranking.passages)
    if (shown := scores[np.isfinite(scores)]).size:
        scores += named.tiers * (np.ptp(shown) + 1)
    return ranking


def top_results(index: Index, query: str, ranking: Ranking, count: int, skip: int = 0) -> Found:
    """Give the best judgments, each with its best passage: a holding rather than a recital."""
    results, phrases = [], _phrases(query)
    scores = ranking.passages
    if index.voices and not ranking.demanded.any():
        scores = scores + HOLDING_WEIGHT * index.voices.holding_shares
    for place in ranking.top(skip + count)[skip:]:
        passage = index.passage(index.best_passages(place, scores, 1)[0])
        results.append(
            Result(
                **dict(index.judgments[place].heading(passage["start"], passage["end"])),
                **passage,
                score=round(float(ranking.judgments[place]), 4),
                marks=find_marks(passage["text"], query, phrases, index.segmentations),
                voices=join_voices(
                    index.voices_within(place, passage["start"], passage["end"]),
                    passage["start"],
                    passage["end"],
                ),
            )
        )
    return Found(results=results, notes=ranking.notes)


def _phrases(query: str) -> list[str]:
    is_pasted = len(words(QUOTED.sub(" ", query))) > MOST_WORDS_BESIDE_A_PHRASE
    return [] if is_pasted else quoted_phrases(query)[:MOST_PHRASES]
