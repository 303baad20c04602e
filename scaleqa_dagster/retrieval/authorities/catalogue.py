"""Finds an authority by its identifier, a report citation, a case number or a name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.clustering import CommonNames
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.name_matching import is_the_state, party_tokens
from scaleqa_dagster.law.field_corrections import FieldCorrection
from scaleqa_dagster.retrieval.authorities.models import Authority

MOST_NAMESAKES = 50
ROWS_KEPT = 4096
_VERSUS = re.compile(r"(?i)\s+(?:vs?\.?|versus|v/s)\s+|\s+vs?\.")
_LETTERS_FOR_A_SLIP = 4  # A shorter word with one letter changed is another word.
_LETTERS_FOR_TWO_SLIPS = 12

Parties = tuple[tuple[str, ...], ...]


class Likeness(IntEnum):
    """How near a name is to one by which an authority is known, the nearest first."""

    same = 0  # But for initials, titles, "and others" and the usual spellings.
    slip = 1  # A letter is wrong.
    shortened = 2  # One gives only some of a party's words.
    reversed = 3  # The parties are the other way round.


class NameMatch(NamedTuple):
    """An authority that a name may mean."""

    authority: Authority
    likeness: Likeness


def name_key_of(name: str) -> str:
    """Give the form in which the table stores a name for look-up."""
    return " v ".join(" ".join(side) for side in party_tokens(name))


class AuthorityTable:
    """The table `authorities` with its look-up indexes. A row is read only when it is asked for."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self.places: dict[str, int] = {id: place for place, id in enumerate(table["id"].to_pylist())}

        self.row = lru_cache(maxsize=ROWS_KEPT)(self._read_row)

    def _read_row(self, place: int) -> Authority:
        return Authority.model_validate(self._table.slice(place, 1).to_pylist()[0])

    def source_keys(self) -> set[str]:
        """List the keys of the judgments that it was made from."""
        return set(self._table["id"].filter(self._table["held"].is_valid()).to_pylist())

    @cached_property
    def by_reference(self) -> dict[str, list[int]]:
        """The rows that have each report citation or case number."""
        return self._inverted("references")

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        """The rows that have each name's key."""
        return self._inverted("name_keys")

    @cached_property
    def names_with(self) -> dict[str, list[str]]:
        """The names' keys that have each word, and each party's words run together."""
        names = defaultdict(list)
        for key in self.by_name:
            for word in _searchable(_parties(key)):
                names[word].append(key)
        return names

    @cached_property
    def common_names(self) -> CommonNames:
        """The names that identify no case."""
        return CommonNames(tuple(map("".join, _parties(key))) for key in self.by_name)

    def _inverted(self, column: str) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, values in enumerate(self._table[column].to_pylist()):
            for value in values:
                places[value].append(place)
        return places


@dataclass(frozen=True)
class Catalogue:
    """The authorities as they stand now: without removed judgments, and with people's corrections."""

    table: AuthorityTable
    hidden: Collection[str] = ()
    corrections_of: Callable[[list[str]], list[FieldCorrection]] | None = None  # Given a judgment's keys.

    def get(self, id: str) -> Authority | None:
        """Give the authority with this identifier, which for a held judgment is its key."""
        return self.at(self.table.places[id]) if id in self.table.places else None

    def at(self, place: int) -> Authority | None:
        """Give the authority in a row, unless it was removed or only removed judgments cite it."""
        authority = self.table.row(place)
        if authority.id in self.hidden:
            return None
        authority = authority.without(self.hidden) if self.hidden else authority
        if (held := authority.held) and self.corrections_of:
            corrections = self.corrections_of([authority.id, *held.other_keys])
            return authority.model_copy(update={"held": held.model_copy(update={"corrections": corrections})})
        return authority if held or authority.citers else None

    def by_reference(self, reference: str) -> list[Authority]:
        """List the authorities ever cited by a canonical report citation or case number, the likeliest first.

        That includes slips: compare `citations` and `citation_uses`.
        """
        found = [
            authority
            for authority in self._rows(self.table.by_reference.get(reference, ()))
            if reference in authority.citations or reference in _members(authority.citation_uses)
        ]
        return sorted(
            found,
            key=lambda each: (
                reference not in each.citations,
                not each.held,
                -each.citation_uses.get(reference, 0),
            ),
        )

    def by_name(self, name: str) -> list[NameMatch]:
        """List the authorities that "A v. B" may mean: the nearest name first, and then the most cited."""
        wanted = party_tokens(name)
        nearest: dict[int, Likeness] = {}
        for key in self._names_near(wanted):
            if (likeness := _likeness(wanted, _parties(key))) is not None:
                for place in self.table.by_name[key]:
                    nearest[place] = min(likeness, nearest.get(place, likeness))
        places = sorted(nearest, key=lambda place: (nearest[place], place))[:MOST_NAMESAKES]
        matches = [NameMatch(each, nearest[place]) for place in places if (each := self.at(place))]
        # A name that only a removed judgment used must find nothing.
        return [match for match in matches if not self.hidden or _is_known_as(match.authority, wanted)]

    def is_common(self, name: str) -> bool:
        """Say whether each party of "A v. B" is in so many cases that the name identifies none."""
        return name in self.table.common_names

    def find(self, typed: str) -> list[Authority] | None:
        """List what a person may mean, the likeliest first, or give None if that is no citation or name."""
        citations = find_citations(typed) or find_citations(typed.upper())
        references = [report for citation in citations for report in citation.reports]
        references += [member for number in find_case_numbers(typed) for member in number.members]
        name = _typed_name(typed, has_reference=bool(references))
        if not (references or name):
            return None
        named = {match.authority.id: match.authority for match in self.by_name(name)} if name else {}
        cited = {each.id: each for reference in references for each in self.by_reference(reference)}
        both = {id: each for id, each in cited.items() if id in named}
        # A name with a citation that nobody gives it may well be another case of that name.
        return list((both | cited | named).values()) if cited or not references else []

    def _rows(self, places: Iterable[int]) -> list[Authority]:
        return [authority for place in places if (authority := self.at(place))]

    def _names_near(self, wanted: Parties) -> set[str]:
        words = self.table.names_with
        return {
            key
            for word in _searchable(wanted)
            for near, *_ in process.extract(
                word, words.keys(), scorer=fuzz.ratio, score_cutoff=75, limit=None
            )
            if _is_slip(word, near)
            for key in words[near]
        }


def is_only_a_citation(typed: str) -> bool:
    """Say whether a query just names a case, and does not put a point of law."""
    cited = (
        find_citations(typed)
        or find_citations(_VERSUS.sub(" v. ", typed.title()))
        or find_citations(typed.upper())
    )
    spans = [(each.start, each.end) for each in cited] or [
        (each.start, each.end) for each in find_case_numbers(typed)
    ]
    return sum(end - start for start, end in spans) > len(typed.strip()) * 0.7


def _typed_name(typed: str, has_reference: bool) -> str | None:
    """Read a name in any letter case. What a person types has no prose around it."""
    if not has_reference and len(sides := _VERSUS.split(typed.strip(), maxsplit=1)) == 2:
        return " v. ".join(re.sub(r"\(\d{4}\)|\[\d{4}\]", "", side).strip() for side in sides)
    found = (*find_citations(typed), *find_citations(_VERSUS.sub(" v. ", typed.title())))
    return next((citation.name for citation in found if citation.name), None)


def _members(references: Iterable[str]) -> set[str]:
    return {member for each in references for member in reference_members(each)}


def reference_members(reference: str) -> list[str]:
    """Give a canonical reference, and if it is the number of joined cases the number of each."""
    joined = "/" in reference and bool(re.search(r"\d\w?[-,]\d", reference))
    return [
        reference,
        *(each for number in find_case_numbers(reference) for each in number.members if joined),
    ]


def _parties(key: str) -> Parties:
    return tuple(tuple(side.split()) for side in key.split(" v "))


def _searchable(parties: Parties) -> set[str]:
    words = {word for side in parties for word in (*side, "".join(side)) if word}
    return {word for word in words if not is_the_state(word)}


def _is_known_as(authority: Authority, wanted: Parties) -> bool:
    names = filter(None, [authority.name, *authority.names])
    return any(_likeness(wanted, party_tokens(name)) is not None for name in names)


def _likeness(wanted: Parties, known: Parties) -> Likeness | None:
    if len(wanted) != len(known):
        return None
    sides = [_party_likeness(*pair) for pair in zip(wanted, known, strict=True)]
    if None not in sides:
        return max(side for side in sides if side is not None)
    turned = (_party_likeness(*pair) for pair in zip(wanted, reversed(known), strict=True))
    return Likeness.reversed if all(side in (Likeness.same, Likeness.slip) for side in turned) else None


def _party_likeness(one: tuple[str, ...], other: tuple[str, ...]) -> Likeness | None:
    if "".join(one) == "".join(other):
        return Likeness.same
    if _is_slip("".join(one), "".join(other)):
        return Likeness.slip
    short, long = sorted((one, other), key=len)
    is_part = short and all(any(_is_slip(word, each) for each in long) for word in short)
    return Likeness.shortened if is_part else None


def _is_slip(one: str, other: str) -> bool:
    length = max(len(one), len(other))
    allowed = (length >= _LETTERS_FOR_A_SLIP) + (length >= _LETTERS_FOR_TWO_SLIPS)
    return OSA.distance(one, other, score_cutoff=allowed) <= allowed
