"""Groups the spellings of judges' names across a corpus, so that each judge is one person."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rapidfuzz import fuzz, process

from scaleqa_dagster.law.citations.name_matching import phonetic_key

_HONORIFICS = re.compile(r"(?i)\b(?:the|hon|honou?rable|chief|justice|judge|dr|mrs?|ms)\b")
_OFFICES = re.compile(r"(?i)(?<=[a-z]{3})(?:[ ,.]{1,3}(?:[pqk]\.? ?c|a?\.?c?\.?j)\b){1,2}\W{0,3}$")
# The old reports print judges in small capitals, which OCR confuses: "Bonseb", "Db Sampayo".
_OCR_CONFUSIONS = str.maketrans("bkexo", "rrrnc")
# Similarities out of 100, chosen by reading the groups of about 1,400 judgments.
_SAME_WORD = 84
_SAME_SPELLING = 90
_LONGEST_ABSENCE = 5  # Years between the judgments under two spellings that are only compatible.


class Bench(NamedTuple):
    """The judges of one judgment, and the year in which it was decided."""

    judges: Sequence[str]
    year: int | None


@dataclass
class Judge:
    """One person, with every spelling of the name. The most frequent comes first."""

    spellings: list[str]
    judgments: int = 0
    years: set[int] = field(default_factory=set)

    @property
    def name(self) -> str:
        """The most frequent spelling."""
        return self.spellings[0]


class _Name(NamedTuple):
    given: tuple[str, ...]  # Initials and forenames, in order.
    surname: str
    letters: str


def identify_judges(benches: Iterable[Bench]) -> list[Judge]:
    """The people behind the names on the benches, those with the most judgments first.

    A spelling joins a person only if it fits exactly one, and never one whom it sat beside.
    """
    counts: Counter[str] = Counter()
    years: dict[str, set[int]] = defaultdict(set)
    colleagues: set[frozenset[str]] = set()
    for names, year in benches:
        counts.update(names)
        colleagues.update(map(frozenset, combinations(names, 2)))
        for name in names:
            years[name].update([year] if year else [])
    people: list[Judge] = []
    leading: list[str] = []
    # Bare surnames go last, when it is known how many judges bear each.
    for name in sorted(counts, key=lambda name: (not _parse(name).given, -counts[name], name)):
        alike = process.extract(
            _parse(name).letters, leading, scorer=fuzz.partial_ratio, score_cutoff=55, limit=None
        )
        strangers = [
            people[at]
            for _, _, at in alike
            if all(frozenset((name, other)) not in colleagues for other in people[at].spellings)
        ]
        fitting = [
            person for person in strangers if any(_is_respelling(name, other) for other in person.spellings)
        ] or [
            person
            for person in strangers
            if _are_contemporary(years[name], person.years) and _fits(name, person)
        ]
        if len(fitting) != 1:
            people.append(Judge([]))
            leading.append(_parse(name).surname)
        person = fitting[0] if len(fitting) == 1 else people[-1]
        person.spellings.append(name)
        person.judgments += counts[name]
        person.years |= years[name]
    for person in people:
        person.spellings.sort(key=lambda name: -counts[name])
    return sorted(people, key=lambda person: (-person.judgments, person.name))


def find_judges(typed: str, people: Sequence[Judge]) -> list[Judge]:
    """The people whom a typed name may mean. A surname alone means all who bear it."""
    name = _parse(typed)
    if not name.letters:
        return []
    wanted = {*name.given, name.surname}
    tests = [
        lambda person: name.given and any(_is_respelling(typed, other) for other in person.spellings),
        lambda person: _fits(typed, person) and (not name.given or _parse(person.name).given),
        # A forename alone, or the first word of a surname of two.
        lambda person: any(wanted <= set(_parse(other).given) for other in person.spellings),
        lambda person: _fits(typed, person),
    ]
    return next((found for test in tests if (found := [person for person in people if test(person)])), [])


@lru_cache(maxsize=16384)
def _parse(written: str) -> _Name:
    words = re.findall(r"[^\W\d_]+", _OFFICES.sub("", _HONORIFICS.sub(" ", written)))
    # "JAN de Silva" has three initials.
    runs = [
        [*word] if word.isupper() and len(word) < 5 and not words[-1].isupper() else [word] for word in words
    ]
    keys = [
        word if len(word) == 1 else phonetic_key(word)
        for run in runs
        for word in map(str.lower, run)
        if word != "de"
    ]
    return _Name(tuple(keys[:-1]), keys[-1], "".join(keys)) if keys else _Name((), "", "")


def _is_similar(one: str, other: str) -> bool:
    return one == other or (min(len(one), len(other)) > 4 and fuzz.ratio(one, other) >= _SAME_WORD)


def _is_respelling(one: str, other: str) -> bool:
    """Whether two names differ only by spacing or a slip, and not by an initial."""
    first, second = _parse(one), _parse(other)
    initials = [[word for word in name.given if len(word) == 1] for name in (first, second)]
    if (
        not any(initials)
        and len(one) > 4
        and one.lower().translate(_OCR_CONFUSIONS) == other.lower().translate(_OCR_CONFUSIONS)
    ):
        return True
    if initials[0] != initials[1] or min(len(first.letters), len(second.letters)) < 11:
        return first == second
    return fuzz.ratio(first.letters, second.letters) >= _SAME_SPELLING


def _fits(written: str, person: Judge) -> bool:
    """Whether the surname is the person's, and the initials and forenames agree with a spelling's."""
    name = _parse(written)
    spellings = [_parse(other) for other in person.spellings]
    if not any(_is_similar(name.surname, other.surname) for other in spellings):
        return False
    full = [other.given for other in spellings if other.given]
    if not full or _given_names_agree(name.given, full[0]):
        return True
    return (
        len("".join(name.given)) > 1
        and any(_given_names_agree(name.given, other) for other in full)
        and not any(_forenames_clash(name.given, other) for other in full)
    )


def _forenames_clash(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    first, second = ([word for word in given if len(word) > 1] for given in (one, other))
    return bool(first and second) and not any(_is_similar(a, b) for a in first for b in second)


def _given_names_agree(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether the shorter is a subsequence of the longer, where an initial stands for a forename."""
    short, long = sorted((one, other), key=len)
    rest = iter(long)
    return not _forenames_clash(one, other) and all(
        any(word[0] == each[0] if 1 in (len(word), len(each)) else _is_similar(word, each) for each in rest)
        for word in short
    )


def _are_contemporary(one: set[int], other: set[int]) -> bool:
    return not one or not other or max(min(one) - max(other), min(other) - max(one)) <= _LONGEST_ABSENCE
