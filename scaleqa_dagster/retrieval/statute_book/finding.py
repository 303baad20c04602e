"""The sections that a query names, or that bear on a question. None is shown for being only the nearest."""

import re
from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.statutes.extraction import locate_titles
from scaleqa_dagster.law.statutes.sections import A_NUMBERED_SECTION, canonical_section, whole_section
from scaleqa_dagster.retrieval.encoders.onnx_model import OnnxModel
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.extracts import Passage
from scaleqa_dagster.retrieval.statute_book.models import SectionQuote
from scaleqa_dagster.retrieval.statute_book.named_sections import NamedSection, law_named, named_sections
from scaleqa_dagster.retrieval.statute_book.quoting import quote_named, quote_passage
from scaleqa_dagster.retrieval.statute_book.ranking import Candidate, SectionRanker, asked_terms

MOST_READ = 8  # Passages, by the cross-encoder.
MOST_SHOWN = 3
MOST_KEYWORDS = 2
MOST_WORDS = 60  # A longer query is a pasted passage, which no one section answers.
# The weights and thresholds were chosen on the development questions of docs/results.md.
COVERAGE_WEIGHT, COSINE_WEIGHT = 3, 10  # Beside the cross-encoder's logit.
# On the sum of those two and the heading's share, so that most searches never wait for the cross-encoder.
WORTH_READING, MOST_BEHIND_TO_READ, HEADING_WEIGHT = 1.05, 0.35, 0.2
UNREAD_LOGIT = 1.5  # Stands in where there is no cross-encoder, so that nearly every word must be there.
BEARS = 11
LEAST_COVERAGE = 0.35  # For a part of a named section to be what the query asks about.
MOST_BEHIND = 2.5  # How far behind the best another section may be.

_AROUND_A_TITLE = re.compile(r"(?i)\b(?:under|in|of) the\s(?=\W|$)|\bNo\.? ?\d+ of \d{4}")
_ASKS_FOR_THE_TEXT = re.compile(
    r"(?i)\b(?:says?|states?|provides?|reads?|text|wording|show|quote|under|about|mean)\b"
)


class Scored(NamedTuple):
    """A section's words, with how well they answer a question."""

    quote: SectionQuote
    score: float
    coverage: float


class SectionFinder(NamedTuple):
    """Finds sections with the models of the search index."""

    book: StatuteBook
    ranker: SectionRanker | None
    encoder: StaticEncoder | None
    reranker: OnnxModel | None
    hidden: Collection[str]

    def named(self, query: str) -> tuple[list[Scored], list[str]]:
        """Quote the sections that a query names, and give a note for each that its law's copy lacks."""
        named, rest = named_sections(self.book, query)
        quotes, notes = [], []
        for each in named:
            passage, coverage = self._passage_for(each, _ASKS_FOR_THE_TEXT.sub(" ", rest))
            if quote := quote_named(self.book, each, None if "(" in each.cited else passage, self.hidden):
                cautions = [*filter(None, [each.doubt]), *quote.cautions]
                quotes.append(Scored(quote.model_copy(update={"cautions": cautions}), inf, coverage))
            elif each.law.editions:
                lacked = f"{each.law.unit} {whole_section(each.cited)}"
                notes.append(f"No {lacked} was found in the copy held of the {each.law.name}.")
        return quotes, notes

    def for_search(
        self, query: str, filters: Filters | None, is_plain: bool
    ) -> tuple[list[SectionQuote], list[str]]:
        """Give the sections that a query names, or else for a plain one those that bear on it, and notes."""
        found, notes = self.named(query)
        if is_plain and not (found or notes):
            found = self.bearing_on(query, filters)
        return [each.quote for each in found], notes

    def bearing_on(self, question: str, filters: Filters | None = None) -> list[Scored]:
        """Quote the sections that bear on a question, the best first."""
        named = locate_titles(question, None)
        titles = [filters.statute] if filters and filters.statute else [each.value for each in named]
        laws = [law.name for title in titles if (law := law_named(self.book, title))]
        is_of_another = (titles and not laws) or A_NUMBERED_SECTION.search(question)
        if not self.ranker or len(question.split()) > MOST_WORDS or is_of_another:
            return []
        numbers = [whole_section(canonical_section(filters.section))] if filters and filters.section else []
        question = _without_titles(question, named)
        least, asked = WORTH_READING - HEADING_WEIGHT, set(asked_terms(question))
        found = self.ranker.candidates(question, self.encoder, MOST_READ, laws, numbers, least)
        promise = [_promise(each, asked) for each in found]
        least = max(WORTH_READING, max(promise, default=0) - MOST_BEHIND_TO_READ)
        found = [each for each, own in zip(found, promise, strict=True) if own >= least]
        # A word or two is in many sections, but is the subject of few.
        if len(asked) <= MOST_KEYWORDS and "?" not in question:
            found = [each for each in found if asked <= set(terms(each.heading))]
        scored = sorted(zip(self._scores(question, found), found, strict=True), reverse=True)
        best: dict[tuple[str, str], Scored] = {}
        for score, each in scored:
            is_wanted = score >= max(BEARS, scored[0][0] - MOST_BEHIND) and len(best) < MOST_SHOWN
            place = each.law, each.number
            if (
                is_wanted
                and place not in best
                and (quote := quote_passage(self.book, *place, each.passage, asked, self.hidden))
            ):
                best[place] = Scored(quote, score, each.coverage)
        return list(best.values())

    def _scores(self, question: str, found: Sequence[Candidate]) -> list[float]:
        logits = [UNREAD_LOGIT] * len(found)
        if self.reranker and found:
            pairs = [(question, f"{each.law}. {each.heading} {each.text}") for each in found]
            logits = self.reranker.run(pairs)[:, 0].tolist()
        return [logit + _likeness(each) for logit, each in zip(logits, found, strict=True)]

    def _passage_for(self, named: NamedSection, rest: str) -> tuple[Passage | None, float]:
        """The part of a named section that the query's other words ask about, and how many of them it has."""
        if not asked_terms(rest):
            return None, 1
        only = [named.law.name], [whole_section(named.cited)]
        found = self.ranker.candidates(rest, self.encoder, 1, *only) if self.ranker else []
        return next(
            ((each.passage, each.coverage) for each in found if each.coverage >= LEAST_COVERAGE), (None, 0)
        )


def _likeness(passage: Candidate) -> float:
    return COVERAGE_WEIGHT * passage.coverage + COSINE_WEIGHT * passage.cosine


def _promise(passage: Candidate, asked: set[str]) -> float:
    """Guess how well the cross-encoder will rate a passage."""
    heading = asked_terms(passage.heading)
    share = len(asked.intersection(heading)) / max(len(heading), 1)
    return passage.coverage + passage.cosine + HEADING_WEIGHT * share


def _without_titles(question: str, titles: Sequence[Located[str]]) -> str:
    """Every section of a statute would answer to its title."""
    for title in reversed(titles):
        question = question[: title.start] + question[title.end :]
    return _AROUND_A_TITLE.sub(" ", question)
