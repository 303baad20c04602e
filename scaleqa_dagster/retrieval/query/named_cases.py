"""The judgments that a query names, by case number, report citation or party."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, words

# In a longer query, a citation or a name is part of the question and not the thing looked for.
MOST_WORDS_OF_A_LOOK_UP = 14
VERSUS = re.compile(r"\s(?:v|vs|versus)\b\.?\s", re.IGNORECASE)
FEWEST_FOR_A_SUBJECT = 40
LEAST_SHARE_OF_PARTIES = 0.1
ITSELF, BY_NAME, CITES_IT = 3, 2, 1


class NamedCases(NamedTuple):
    """How each judgment stands to the cases that a query names."""

    tiers: np.ndarray  # A judgment of a higher tier comes first, whatever its score.
    places: dict[int, int]  # Where a judgment cites what was named.


def find_named_cases(index: Index, query: str) -> NamedCases:
    """Find the judgments that the query names, and those that cite what it names."""
    query = " ".join(query.split())
    tiers, places = np.zeros(len(index.judgments), int), {}
    references = {number.canonical for number in find_case_numbers(query)}
    if is_look_up := len(words(query)) <= MOST_WORDS_OF_A_LOOK_UP:
        spellings = (query, query.upper(), query.title())
        references |= {report.canonical for spelling in spellings for report in find_reports(spelling)}
        tiers[_by_name(index, query)] = BY_NAME
    for place, judgment in enumerate(index.judgments if references else []):
        if not references.isdisjoint(judgment.numbers + judgment.reports + judgment.cited_as):
            tiers[place] = ITSELF
        elif is_look_up and (cited := references & judgment.cited.keys()):
            tiers[place] = max(tiers[place], CITES_IT)
            places[place] = min(judgment.cited[reference] for reference in cited)
    return NamedCases(tiers, places)


def _by_name(index: Index, query: str) -> list[int]:
    if len(sides := VERSUS.split(query)) == 2:
        name = f"{sides[0]} v. {re.split(r'[(,0-9[]', sides[1])[0]}"
        return [
            place for place, judgment in enumerate(index.judgments) if same_case_name(name, judgment.title)
        ]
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
