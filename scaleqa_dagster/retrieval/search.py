"""Ranking judgments by words and by meaning, at the level of the passage and of the whole."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.voices.stretches import Stretch, join_voices
from scaleqa_dagster.retrieval.counts import Counts
from scaleqa_dagster.retrieval.evidence.kinds import fuse
from scaleqa_dagster.retrieval.evidence.scores import Scores, best_first
from scaleqa_dagster.retrieval.evidence.words import Words
from scaleqa_dagster.retrieval.exact.matching import Hits
from scaleqa_dagster.retrieval.exact.ranking import hit_scores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.lexical import WORD, terms
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.places import hit_offsets, pages_of, passage_through
from scaleqa_dagster.retrieval.query.demands import meet_demands
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.query.marks import Marks, find_marks
from scaleqa_dagster.retrieval.query.named_cases import ITSELF, MissingCase, NamedCases, find_named_cases
from scaleqa_dagster.retrieval.query.reading import Reading, read_query
from scaleqa_dagster.retrieval.replacements import lift_replacements
from scaleqa_dagster.retrieval.statute_book.models import SectionLink, SectionQuote
from scaleqa_dagster.retrieval.translation.models import Translation

LONGEST_QUERY = 20_000
HOLDING_WEIGHT = 4  # On the share of a passage in which the court states law, beside its fused score.
HOLDING_WEIGHT_AMONG_HITS = 0.3  # Likewise beside BM25 over hits, where a second hit adds 0.17.
BEST = 100  # A ranked query matches everything a little, so only this many are sorted, counted or watched.
BY_MEANING_ALONE = "No judgment has any of these words. These are only the nearest in meaning."


class Result(Heading, frozen=True):
    """One judgment that a search found, with its best passage."""

    page: int | None  # Where the first exact hit starts, or else the passage.
    text: str
    score: float
    start: int
    end: int
    marks: Marks  # Spans of `text` that match the query.
    voices: list[Stretch] = []  # Whose words `text` gives, by offsets into it. Empty if the index has none.
    last_page: int | None = None  # Where the last hit ends, or else the passage, if that is a later page.
    judges: list[str] = []
    times_cited: int | None = None  # By how many judgments of the collection.
    section_links: list[SectionLink] = []  # Where it names a held section, by offsets into the judgment.


class Found(BaseModel, frozen=True):
    """A search's results, and notes on how the query was read."""

    results: list[Result]
    notes: list[str]
    total: int | None = None  # How many judgments meet an exact query or have its phrases.
    read_as: str | None = None  # A query with operators, with all its brackets.
    missing: list[MissingCase] = []  # The cases that it names and that the results cannot have.
    counts: Counts | None = None  # Only if they were asked for.
    translation: Translation | None = None  # What a query with Sinhala or Tamil was searched as.
    sections: list[SectionQuote] = []  # Of statutes: those that the query names, or that bear on it.


class Ranking(NamedTuple):
    """The final score of every judgment and passage for one query, and the evidence behind them."""

    judgments: np.ndarray  # Minus infinity for one that is not to be shown.
    passages: np.ndarray
    demanded: np.ndarray  # For each passage, how many of the query's phrases and named cases it answers to.
    evidence: Mapping[str, Scores]  # Empty where an exact query was ranked by its hits.
    notes: list[str]
    reading: Reading
    hits: list[Hits]
    total: int | None
    named: NamedCases

    def top(self, count: int) -> list[int]:
        """Give the numbers of the best judgments that may be shown, best first."""
        return best_first(self.judgments, count).tolist()

    @property
    def is_about_a_case(self) -> bool:
        """True if the query names a case, whether or not that is here."""
        return bool(self.named.tiers.any() or self.named.missing)

    @property
    def is_by_meaning_alone(self) -> bool:
        """True if judgments are shown though none has any word of the query."""
        words = self.evidence.get(Words.name)
        return bool(words and not words.found.any() and terms(self.reading.text) and self.top(1))

    def matches(self) -> list[int]:
        """Give all that an exact query matches, or the best for a ranked one, best first."""
        return self.top(BEST if self.total is None else self.total)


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
    exact: bool | None = None,
    by_hits: bool = False,
) -> Ranking:
    """Rank the judgments that pass the filters and are not hidden.

    With `by_hits`, an exact query is ranked by its hits, and no model reads it.
    """
    check_query(query)
    reading = read_query(query, exact)
    listed = index.listed(hidden)
    allowed = listed & index.admitted(filters.alone) if filters and filters.chosen else listed
    if by_hits and reading.is_exact:
        ranking = rank_by_scores(index, reading, {}, allowed, listed)
        if ranking.hits or reading.condition:  # Or else its phrases were let go, and their words must rank.
            return ranking
    evidence = index.score(reading.text, mode)
    return rank_by_scores(index, reading, evidence, allowed, listed)


def rank_by_scores(
    index: Index,
    query: str | Reading,
    evidence: Mapping[str, Scores],
    allowed: np.ndarray,
    listed: np.ndarray | None = None,
) -> Ranking:
    """Fuse the evidence, require what the query demands, and put the named cases first."""
    reading = read_query(query) if isinstance(query, str) else query
    listed = allowed if listed is None else listed
    if reading.is_exact and reading.condition:
        named = NamedCases(np.zeros(len(allowed), int), {}, [], [])
    else:
        named = find_named_cases(index, reading.text, listed, allowed)
    is_named = named.tiers >= ITSELF
    demands = meet_demands(index, reading, listed, allowed, is_named)
    fused = fuse(evidence) if evidence else hit_scores(index.concordance, demands.hits)
    demanded = np.zeros(len(fused.passages), np.int8)
    for place in np.flatnonzero(is_named):
        demanded[index.bounds[place] : index.bounds[place + 1]] = 1
    demanded[list(named.passages.values())] += 1
    for own in demands.hits:
        demanded += own.counts(index.concordance.passages) > 0
    found = fused.found if named.only is None else named.only
    found = found | (named.tiers > 0) | bool(demands.hits or demands.total)
    scores = np.where(demands.admitted & found, fused.judgments, -np.inf)
    ranking = Ranking(
        judgments=scores,
        passages=fused.passages + demanded * (np.ptp(fused.passages) + 1)
        if demanded.any()
        else fused.passages,
        demanded=demanded,
        evidence=evidence,
        notes=[*reading.notes, *named.notes, *demands.notes],
        reading=reading,
        hits=demands.hits,
        total=demands.total,
        named=named,
    )
    lift_replacements(index.judgments, index.places, scores)
    if (shown := scores[np.isfinite(scores)]).size:
        scores += named.tiers * (np.ptp(shown) + 1)
    return ranking


def top_results(
    index: Index, ranking: Ranking, count: int, skip: int = 0, sort: Sort = Sort.relevance
) -> Found:
    """Give the first judgments in an order, each with its best passage: a holding rather than a recital."""
    order, notes = ranking.top(skip + count), ranking.notes
    if sort is not Sort.relevance:
        order = _sorted(index, ranking.matches(), sort)
        if ranking.total is None and len(order) == BEST:
            notes = [*notes, f"Only the {BEST} best were sorted. An exact query sorts all that it matches."]
    return Found(
        results=results_at(index, ranking, order[skip : skip + count]),
        notes=notes,
        total=ranking.total,
        read_as=str(ranking.reading.condition)
        if ranking.reading.condition and ranking.reading.is_exact
        else None,
        missing=ranking.named.missing,
    )


def results_at(index: Index, ranking: Ranking, places: list[int]) -> list[Result]:
    """Give these judgments as results."""
    weight = HOLDING_WEIGHT * (not ranking.demanded.any()) if ranking.evidence else HOLDING_WEIGHT_AMONG_HITS
    results = []
    for place in places:
        own = slice(*index.bounds[place : place + 2].tolist())
        scores = ranking.passages[own] + (weight * index.voices.holding_shares[own] if index.voices else 0)
        results.append(passage_result(index, ranking, place, own.start + int(scores.argmax())))
    return results


def passage_result(index: Index, ranking: Ranking, place: int, number: int) -> Result:
    """Give a judgment as a result, with this passage of it."""
    judgment, hits = (
        index.judgments[place],
        hit_offsets(index, ranking.hits, number, number + 1) if ranking.hits else [],
    )
    last = max((end for _, end in hits), default=0)
    passage = passage_through(index, number, last)
    text, start, end = passage["text"], passage["start"], passage["end"]
    page, last_page = pages_of(index, place, *((hits[0][0], last) if hits else (start, end)))
    loose = "" if ranking.reading.is_exact and ranking.total else ranking.reading.text
    return Result(
        **dict(index.heading(place, start, end)),
        text=text,
        start=start,
        end=end,
        page=page,
        last_page=last_page,
        score=round(float(ranking.judgments[place]), 4),
        marks=find_marks(text, loose, [(a - start, b - start) for a, b in hits], index.segmentations),
        voices=join_voices(index.voices_within(place, start, end), start, end),
        judges=judgment.judges,
        times_cited=judgment.times_cited,
        section_links=index.section_links(place, start, end),
    )


def _sorted(index: Index, places: list[int], sort: Sort) -> list[int]:
    """Sort judgments that are in order of relevance, which breaks ties. Undated ones come last."""
    if sort is Sort.cited:
        if index.judgments[0].times_cited is None:
            raise UserError("This index has not counted citations. `scaleqa run` adds that.")
        return sorted(places, key=lambda place: -(index.judgments[place].times_cited or 0))
    sign = -1 if sort is Sort.newest else 1
    return sorted(
        places,
        key=lambda place: sign * day.toordinal() if (day := index.judgments[place].decided) else np.inf,
    )
