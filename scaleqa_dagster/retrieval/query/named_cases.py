"""The judgments that a query names, by case number, report citation or party, and those that are missing."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from rapidfuzz import fuzz

from scaleqa_dagster.law.citations.case_names import find_case_names
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.citations.name_matching import name_key, party_tokens, same_case_name
from scaleqa_dagster.retrieval.exact.expressions import Near, Or, Phrase
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import Heading, IndexedJudgment
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, words
from scaleqa_dagster.retrieval.query.typed_numbers import (
    Fit,
    TypedNumber,
    best_fits,
    by_nearness,
    caption_fits,
    figures_of,
    printed_fits,
    typed_numbers,
)

# In a longer query, a citation or a name is part of the question and not the thing looked for.
MOST_WORDS_OF_A_LOOK_UP = 14
MOST_WORDS_OF_A_QUESTION = 60  # A longer text is pasted, and nobody asked whether its cases are here.
MOST_NAMED = 12
MOST_NEAREST = 3
LEAST_LIKENESS_OF_NAMES = 70
WORDS_AROUND_VERSUS = 6
VERSUS = re.compile(r"\s(?:v|vs|versus)\b\.?\s", re.IGNORECASE)
FEWEST_FOR_A_SUBJECT = 40
LEAST_SHARE_OF_PARTIES = 0.1
AS_SHOWN, ITSELF, BY_NAME, CITES_IT = 4, 3, 2, 1


class MissingCase(BaseModel, frozen=True):
    """A case that a query names, and that the results cannot have."""

    name: str  # As it was typed.
    why: Literal["absent", "filtered"]
    nearest: list[Heading]  # Those with a like number or name, or the case itself if a filter hides it.
    cited_in: int  # How many of the judgments that may be shown cite it.

    @property
    def statement(self) -> str:
        """What became of the case, in a sentence or two."""
        if self.why == "filtered":
            return f"“{self.name}” is in the collection, but the filters leave it out."
        citing = f" It is cited in {self.cited_in} judgment{'s' * (self.cited_in > 1)}." * bool(self.cited_in)
        return f"“{self.name}” was not found in the collection.{citing}"

    def __str__(self) -> str:
        offered = "; ".join(each.citation for each in self.nearest)
        return self.statement + f" {'See' if self.why == 'filtered' else 'Nearest:'} {offered}." * bool(
            offered
        )


class NamedCases(NamedTuple):
    """How each judgment stands to the cases that a query names."""

    tiers: np.ndarray  # A judgment of a higher tier comes first, whatever its score.
    passages: dict[int, int]  # The passage in which a judgment cites what was named.
    missing: list[MissingCase]
    notes: list[str]
    only: np.ndarray | None = (
        None  # For a query that is just a missing reference, those that have its figures.
    )


class _Named(NamedTuple):
    """One number, citation or name of a query, with what answers to it."""

    written: str
    tiers: dict[int, int]  # Of the judgments that are that case.
    citing: dict[int, int]  # The judgments that cite it, each with its citing passage.
    nearest: Iterable[int] = ()
    note: str = ""


def find_named_cases(index: Index, query: str, listed: np.ndarray, allowed: np.ndarray) -> NamedCases:
    """Find the judgments that the query names, and those that cite what it names.

    `listed` says which judgments have not been removed, and `allowed` which of those pass the filters.
    """
    query = " ".join(query.split())
    length, tiers = len(words(query)), np.zeros(len(index.judgments), int)
    is_look_up, is_question = length <= MOST_WORDS_OF_A_LOOK_UP, length <= MOST_WORDS_OF_A_QUESTION
    numbers = list(_by_number(index, query, listed, is_look_up, is_question))
    reports = list(_by_report(index, query, listed)) if is_question else []
    names = list(_by_title(index, query, listed, is_look_up)) if is_question else []
    if is_look_up and not VERSUS.search(query):
        tiers[_by_party(index, query)] = BY_NAME
    passages: dict[int, int] = {}
    for named in numbers + (reports + names) * is_look_up:
        # Those that speak of "A v. B" may mean another pair, so they only stand in for a case that is absent.
        citing = named.citing if is_look_up and not (named in names and named.tiers) else {}
        for place, tier in (dict.fromkeys(citing, CITES_IT) | named.tiers).items():
            tiers[place] = max(tiers[place], tier)
        passages |= {place: passage for place, passage in citing.items() if place not in named.tiers}
    # A case that is here under one of its references is not missing for the lack of another.
    is_found = any(each.tiers for each in numbers + reports + names)
    asked = numbers + [each for each in reports + names if each.tiers or not is_found]
    missing = [
        _missing(index, each, listed, allowed)
        for each in asked
        if is_question and not allowed[list(each.tiers)].any()
    ]
    notes = [each.note for each in numbers if each.note and allowed[list(each.tiers)].any()]
    passages = {place: passage for place, passage in passages.items() if tiers[place] < ITSELF}
    only = None
    if missing and any(words(each.written) == words(query) for each in numbers + reports):
        only = index.matcher().judgments(Phrase(figures_of(query)))
    return NamedCases(tiers, passages, missing, [*notes, *map(str, missing)], only)


def _missing(index: Index, named: _Named, listed: np.ndarray, allowed: np.ndarray) -> MissingCase:
    offered = islice((place for place in named.tiers or named.nearest if listed[place]), MOST_NEAREST)
    return MissingCase(
        name=named.written,
        why="filtered" if named.tiers else "absent",
        nearest=[index.judgments[place].heading() for place in offered],
        cited_in=allowed[list(named.citing)].sum(),
    )


def _by_number(
    index: Index, query: str, listed: np.ndarray, is_look_up: bool, loosely: bool
) -> Iterator[_Named]:
    typed = list(dict.fromkeys(typed_numbers(query)))[:MOST_NAMED]
    printed = printed_fits(query, index.judgments) if is_look_up else {}
    if is_look_up and "/" in query and not (printed or typed):
        printed = caption_fits(query, index)
    printed = {place: fit for place, fit in printed.items() if listed[place]}
    if printed and len(typed) != 1:
        yield _numbered(index, query, printed, None)
        return
    for number in typed:
        fits = best_fits(number, index.judgments)
        if Fit.main not in fits.values():  # By their words alone, 2,3/2020 and 2-3/2020 are alike.
            fits |= {place: max(fit, fits.get(place, fit)) for place, fit in printed.items()}
        fits = fits or caption_fits(number.written, index)
        kept = {place: fit for place, fit in fits.items() if listed[place] and (loosely or fit >= Fit.exact)}
        yield _numbered(index, number.written, kept, number)


def _numbered(index: Index, written: str, fits: dict[int, Fit], number: TypedNumber | None) -> _Named:
    """Keep the judgments that fit best, and say so where that is short of exactly."""
    best = max(fits.values(), default=Fit.none)
    tiers = {
        place: AS_SHOWN if fit is Fit.main else ITSELF
        for place, fit in fits.items()
        if fit >= min(best, Fit.exact)
    }
    shown = list(
        dict.fromkeys(index.judgments[place].case_number or index.judgments[place].title for place in tiers)
    )
    listing = "; ".join(shown[:MOST_NAMED]) + "; and more" * (len(shown) > MOST_NAMED)
    notes = {
        Fit.loose: f"“{written}” "
        + (f"fits several: {listing}." if shown[1:] else f"was taken as {listing}."),
        Fit.in_caption: f"“{written}” stands in the caption of {listing}.",
        Fit.below: f"“{written}” is the lower court's number in {listing}.",
    }
    references = {each for found in find_case_numbers(written) for each in (found.canonical, *found.members)}
    nearest = by_nearness(number, index.judgments) if number else ()
    return _Named(written, tiers, _citing(index, references), nearest, notes.get(best, ""))


def _by_report(index: Index, query: str, listed: np.ndarray) -> Iterator[_Named]:
    spellings = (query.title(), query.upper(), query)
    found = {
        each.canonical: query[each.start : each.end] for spelt in spellings for each in find_reports(spelt)
    }
    for reference, written in islice(found.items(), MOST_NAMED):
        holders = [
            place
            for place, each in enumerate(index.judgments)
            if (reference in each.reports or reference in each.cited_as) and listed[place]
        ]
        yield _Named(
            written,
            dict.fromkeys(holders, ITSELF),
            _citing(index, {reference}),
            _near_report(index, reference),
        )


def _near_report(index: Index, reference: str) -> Iterator[int]:
    """Give the cases of the same volume by how closely they start before the page: it may be a pinpoint."""
    volume, _, page = reference.rpartition(" ")
    pages = [
        (int(page) - int(first), place)
        for place, each in enumerate(index.judgments if page.isdigit() else [])
        for same, _, first in (report.rpartition(" ") for report in each.reports)
        if same == volume and first.isdigit()
    ]
    yield from (place for _, place in sorted(pages, key=lambda pair: (pair[0] < 0, abs(pair[0]))))


def _citing(index: Index, references: set[str]) -> dict[int, int]:
    return {
        place: index.passage_at(
            place, min(judgment.cited[each] for each in references & judgment.cited.keys())
        )
        for place, judgment in enumerate(index.judgments if references else [])
        if not judgment.cited.keys().isdisjoint(references)
    }


def _by_title(index: Index, query: str, listed: np.ndarray, is_look_up: bool) -> Iterator[_Named]:
    if not VERSUS.search(query):
        return
    names = [(each.value, query[each.start : each.end]) for each in find_case_names(query, [])][:MOST_NAMED]
    whole = None
    if is_look_up and len(sides := VERSUS.split(query)) == 2:
        whole = f"{sides[0]} v. {re.split(r'[(,0-9[]', sides[1])[0]}".strip()
    for name, written in names or ([(whole, whole)] if whole else []):
        holders = [
            place
            for place, each in enumerate(index.judgments)
            if listed[place]
            and any(same_case_name(one, _as_a_name(each.title)) for one in {name, whole} if one)
        ]
        # "murder vs culpable homicide" names no case.
        if holders or names or re.search(r"(?i) v\.? ", query):
            yield _Named(
                written, dict.fromkeys(holders, BY_NAME), _naming(index, name), _near_title(index, name)
            )


@lru_cache(maxsize=50_000)
def _as_a_name(title: str) -> str:
    """Put "v." into a law report's title of the form "A, Appellant, and B, Respondent"."""
    return (
        title if " v. " in title else re.sub(r"(?i)(?:appellant|petitioner)s?,? and ", "v. ", title, count=1)
    )


def _naming(index: Index, name: str) -> dict[int, int]:
    """Find the judgments that have a telling word of each party on either side of a "v."."""
    sides = [[word for word in words(side) if party_tokens(word)[0]] for side in name.split(" v. ", 1)]
    if len(sides) < 2 or not all(sides):
        return {}
    versus = Or(
        tuple(
            Phrase(f"{sides[0][-1]} {each}")
            for each in ("v", "vs", "versus", "and others v", "and another v")
        )
    )
    matcher, bounds = index.matcher(), index.concordance
    hits = matcher.hits(Near(versus, WORDS_AROUND_VERSUS, Phrase(sides[1][0])))
    places = np.flatnonzero(hits.counts(bounds.judgments))
    firsts = hits.starts[np.searchsorted(hits.starts, bounds.judgments[places])]
    return dict(
        zip(places.tolist(), (np.searchsorted(bounds.passages, firsts, "right") - 1).tolist(), strict=True)
    )


def _near_title(index: Index, name: str) -> Iterator[int]:
    wanted = name_key(name)
    likeness = [fuzz.ratio(wanted, name_key(_as_a_name(each.title))) for each in index.judgments]
    for place in np.argsort(np.negative(likeness), kind="stable"):
        if likeness[place] >= LEAST_LIKENESS_OF_NAMES:
            yield int(place)


def _by_party(index: Index, query: str) -> list[int]:
    wanted = set(words(query)) - STOP_WORDS
    if not wanted:
        return []
    holders = np.flatnonzero(
        np.all([index.words.judgment_terms.scores([stem(word)]) > 0 for word in wanted], axis=0)
    )
    parties = [int(place) for place in holders if _has_party(index.judgments[place], wanted)]
    # "Mortgage" is in a bank's name, but the judgments that have the word show it to be a subject.
    is_a_subject = len(holders) > max(FEWEST_FOR_A_SUBJECT, len(parties) / LEAST_SHARE_OF_PARTIES)
    return [] if is_a_subject else parties


def _has_party(judgment: IndexedJudgment, wanted: set[str]) -> bool:
    return any(wanted <= name for name in _party_words(judgment.title, *judgment.parties))


@lru_cache(maxsize=50_000)
def _party_words(title: str, *parties: str) -> list[frozenset[str]]:
    return [frozenset(words(name)) for name in [*title.split(" v. "), *parties]]
