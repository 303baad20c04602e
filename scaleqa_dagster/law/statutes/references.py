"""Finds each place at which a text names a section, with all that it says of which statute is meant."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.statutes.extraction import (
    CONSTITUTION,
    NUMBERED,
    Provisions,
    locate_provisions,
    locate_titles,
)
from scaleqa_dagster.law.statutes.sections import locate_sections, section_order, whole_section

ActNumber = tuple[int, int]  # Its number and its year.

_AMENDING_TAIL = re.compile(r"(?i)\s{0,2}\(?\s?amend(?:ment|ing|ed)\s?\)?\s{0,2}act\b")
_AMENDING = re.compile(r"(?i)amend(?:ment|ing|ed\s?\))")
_OF = re.compile(r"(?i),?\s{0,2}(?:of|in|under|to|there(?:of|in))\b")
_OF_A_NUMBERED_ACT = re.compile(r"(?i)\s{0,2}of\s(?:the\s)?(?:said\s)?(?:\(?amend\w{2,4}\)?\s)?(?:act|law)\b")
_OF_THE_SAME = re.compile(
    r"(?i)\s{0,2}of\s(?:the|(?P<this>this))\s(?:said\s|principal\s)?(?:act|ordinance|code|law|enactment)\b"
)
_TITLE_REACH = 130
_COMMON_NUMBERS = 12  # Every statute has these sections, so a bare one must be of the last statute named.


class NamedStatute(NamedTuple):
    """A statute as one place names it."""

    title: str | None  # An amending Act goes by the title of the statute that it amends.
    number: ActNumber | None = None
    is_amending: bool = False


class SectionReference(NamedTuple):
    """One place that names a section."""

    statute: NamedStatute
    section: str  # Canonical, with any subsection: 83(2).
    start: int
    end: int


class References(NamedTuple):
    """The sections and the titles that a text names, and the numbers that it gives each title anywhere."""

    sections: list[SectionReference]
    numbers: dict[str, set[ActNumber]]
    titles: list[Located[str]]


def find_references(text: str, year: int | None = None) -> References:
    """Find the sections in order. A bare "section 83" goes to the one statute whose section 83 is named."""
    titles = locate_titles(text, year)
    named = [_as_named(text, title) for title in titles]
    found: dict[tuple[int, str], SectionReference] = {}
    bare: list[Provisions] = []
    for provisions in locate_provisions(text, titles):
        if statute := _statute_of(text, provisions, titles, named):
            found |= {(each.start, each.section): each for each in _references(provisions, statute)}
        elif not _OF.match(text, provisions.numbers.end) or _OF_THE_SAME.match(text, provisions.numbers.end):
            bare.append(provisions)
    owners: defaultdict[str, dict[str | None, NamedStatute]] = defaultdict(dict)
    for each in found.values():
        owners[whole_section(each.section)].setdefault(each.statute.title, each.statute)
    for provisions in bare:
        for each in _references(provisions, NamedStatute(None)):
            statutes = list(owners[whole_section(each.section)].values())
            if len(statutes) != 1 or provisions.is_article != (statutes[0].title == CONSTITUTION):
                continue
            at = bisect_left(titles, each.start, key=lambda title: title.end)
            is_common = not provisions.is_article and section_order(each.section)[0] <= _COMMON_NUMBERS
            if not is_common or (at and titles[at - 1].value == statutes[0].title):
                found.setdefault((each.start, each.section), each._replace(statute=statutes[0]))
    numbers: dict[str, set[ActNumber]] = {title.value: set() for title in titles}
    for statute in named:
        if statute.title and statute.number and not statute.is_amending:
            numbers[statute.title].add(statute.number)
    return References([found[place] for place in sorted(found)], numbers, titles)


def _references(provisions: Provisions, statute: NamedStatute) -> list[SectionReference]:
    return [
        SectionReference(statute, section, start if place else provisions.start, end)
        for place, (section, start, end) in enumerate(
            locate_sections(provisions.numbers, statute.title or "")
        )
    ]


def _statute_of(
    text: str, provisions: Provisions, titles: Sequence[Located[str]], named: Sequence[NamedStatute]
) -> NamedStatute | None:
    end, tied = provisions.numbers.end, provisions.statute
    if (untitled := _OF_A_NUMBERED_ACT.match(text, end)) and (number := _number_at(text, untitled.end())):
        return NamedStatute(None, number, bool(_AMENDING.search(untitled[0])))
    # "Of this Act" stands in a quoted statute, which need not be the last one named.
    if not tied or ((same := _OF_THE_SAME.match(text, end)) and same["this"]):
        return None
    is_before = tied.end <= provisions.start
    at = bisect_left(titles, tied.end if is_before else end, key=lambda title: title.end)
    is_written = at < len(titles) and titles[at].value == tied.value
    if is_written and (is_before or titles[at].start - end < _TITLE_REACH):
        between = "" if is_before else text[end : titles[at].start]
        if not re.search(r"(?i)\bamended\b|\.\s", between):
            return named[at]
    return NamedStatute(tied.value)


def _as_named(text: str, title: Located[str]) -> NamedStatute:
    tail = _AMENDING_TAIL.match(text, title.end)
    is_amending = bool(tail or _AMENDING.search(text, title.start, title.end))
    return NamedStatute(title.value, _number_at(text, tail.end() if tail else title.end), is_amending)


def _number_at(text: str, at: int) -> ActNumber | None:
    numbered = NUMBERED.match(text, at)
    return (int(numbered["number"]), int(numbered["year"])) if numbered else None
