"""Resolves a cited case to a judgment in the corpus, or declines to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rapidfuzz import fuzz

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import is_sri_lankan, years_of_volume
from scaleqa_dagster.law.citations.name_matching import (
    party_keys,
    party_tokens,
    same_case_name,
    share_a_party,
)
from scaleqa_dagster.law.models import CaseRecord, CitedCase, MatchedBy

# A surname in this share of the titles is as good as no name: there is a "Silva v. Perera" every year.
_COMMON_SHARE = 0.01
_COMMON_AT_LEAST = 8
_LARGEST_BLOCK = 200  # A name that this many judgments of one year share identifies none of them.


class Resolution(NamedTuple):
    """The key of the judgment that a citation means, and what matched it."""

    key: str
    by: MatchedBy


class CitationResolver:
    """An index of a corpus's judgments by case number, report citation, name and year."""

    def __init__(self, records: Mapping[str, CaseRecord]) -> None:
        self.records = records
        self._original: dict[str, str] = {}
        self._by_number: dict[str, list[str]] = defaultdict(list)
        self._by_report: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._party_counts: Counter[str] = Counter()
        self._loose_years = {key: _years_of_loose_footnotes(record) for key, record in records.items()}
        seen: dict[object, str] = {}
        for key, record in sorted(records.items()):
            label = record.case_number or record.title
            self._original[key] = seen.setdefault(
                (label, record.decided) if label and record.decided else key, key
            )
            if self._original[key] == key:
                self._add(key, record)

    def _add(self, key: str, record: CaseRecord) -> None:
        for number in _members([record.case_number or "", *record.joined_case_numbers]):
            self._by_number[number].append(key)
        for report in record.reported_as:
            self._by_report[report].append(key)
        if record.title:
            self._party_counts.update(set(party_keys(record.title)))
            for block in _blocking_keys(record.title) if record.decided else ():
                self._by_name[record.decided.year if record.decided else 0, block].append(key)

    def resolve(self, source: str, case: CitedCase) -> Resolution | None:
        """The one judgment that `source` means by a cited case, or None if none or several fit."""
        if key := self._unique_target(
            source, (k for report in case.reports for k in self._by_report.get(report, ()))
        ):
            return Resolution(key, "report citation")
        if case.case_numbers:
            key = self._unique_target(
                source, (k for k in self._numbered(case.case_numbers) if self._is_consistent(k, case))
            )
            return Resolution(key, "case number") if key else None
        key = self._unique_target(
            source, (k for year in self._years(source, case) for k in self._named(case, year))
        )
        return Resolution(key, "names and year") if key else None

    def decision_below(self, source: str, number: str) -> str | None:
        """The key of the judgment with this lower-court number, if the corpus has exactly one."""
        return self._unique_target(source, self._numbered([number]))

    def may_cite(self, source: str, target: str) -> bool:
        """Whether `source` can cite `target`: not itself, a copy of itself or a later judgment."""
        citing, cited = self.records[source].decided, self.records[target].decided
        return self._original[source] != target and not (citing and cited and cited > citing)

    def is_common(self, name: str) -> bool:
        """Whether each party of the name is in too many titles to identify a case."""
        floor = max(len(self.records) * _COMMON_SHARE, _COMMON_AT_LEAST)
        return all(self._party_counts[party] >= floor for party in party_keys(name))

    def _years(self, source: str, case: CitedCase) -> list[int]:
        if case.year or case.reports:
            return years_of(case)
        # A case that went to the Privy Council is reported twice under one name.
        return [] if names_the_privy_council(case) else self._loose_years[source]

    def _unique_target(self, source: str, keys: Iterable[str]) -> str | None:
        possible = {key for key in keys if self.may_cite(source, key)}
        return possible.pop() if len(possible) == 1 else None

    def _numbered(self, numbers: list[str]) -> list[str]:
        return [key for number in _members(numbers) for key in self._by_number.get(number, ())]

    def _is_consistent(self, key: str, case: CitedCase) -> bool:
        """One number covers every order in a case and is easily mistyped, so date and name must not clash."""
        record = self.records[key]
        if case.decided and record.decided:
            return case.decided == record.decided
        names = [party.name for party in record.parties]
        if not case.name or not names:
            return True
        return any(share_a_party(case.name, name) for name in names)

    def _named(self, case: CitedCase, year: int) -> list[str]:
        if not case.name or not all(map(is_sri_lankan, case.reports)):
            return []
        blocks = (self._by_name.get((year, block), []) for block in _blocking_keys(case.name))
        candidates = {key: self.records[key] for keys in blocks if len(keys) < _LARGEST_BLOCK for key in keys}
        if case.decided:
            dated = (key for key, record in candidates.items() if record.decided == case.decided)
            return [key for key in dated if same_case_name(case.name, candidates[key].title or "")]
        if self.is_common(case.name):
            return []
        return [
            key
            for key, record in candidates.items()
            if _spelt_alike(case.name, record.title or "") and not (case.reports and record.reported_as)
        ]


def years_of(case: CitedCase) -> list[int]:
    """The years in which a cited case may have been decided or reported, as far as its citation tells."""
    return [case.year] if case.year else [year for report in case.reports for year in years_of_volume(report)]


def names_the_privy_council(case: CitedCase) -> bool:
    """Whether a passage that cites the case speaks of the Privy Council."""
    return any(re.search(r"Privy\s?Council", mention.text) for mention in case.mentions)


def _years_of_loose_footnotes(record: CaseRecord) -> list[int]:
    """OCR loses footnote marks, so a bare name's year is one of those in the citations that have no name."""
    loose = (
        case for case in record.cases_cited if case.name is None and any(map(is_sri_lankan, case.reports))
    )
    return list({case.year for case in loose if case.year})


def _members(numbers: list[str]) -> set[str]:
    return {
        member for written in numbers for number in find_case_numbers(written) for member in number.members
    }


def _blocking_keys(name: str) -> set[str]:
    """Each party's last word: a slip in one party's name leaves the other to find it by."""
    return {side[-1] for side in party_tokens(name) if side}


def _spelt_alike(one: str, other: str) -> bool:
    first, second = party_keys(one), party_keys(other)
    return len(first) == len(second) and all(
        a and fuzz.ratio(a, b) >= 85 for a, b in zip(first, second, strict=True)
    )
