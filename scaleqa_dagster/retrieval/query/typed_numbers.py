"""Case numbers as people type them: joined, bare, without their series, or without a serial's letter."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from scaleqa_dagster.law.citations.case_numbers import SERIAL_AND_YEAR, CaseNumber, find_case_numbers
from scaleqa_dagster.law.citations.registries import COURTS, canonical_code, split_registry_words
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.lexical import stem, words
from scaleqa_dagster.retrieval.query.phrases import passages_with

CANONICAL = re.compile(
    r"(?P<label>(?:[A-Z]+/)*)(?P<serials>\d[\dA-Z,-]*)(?:/(?P<year>(?:19|20)\d\d))?(?:/(?P<suffix>[A-Z]+))?"
)
# In a sentence, "3/2017" is as often a circular or an Act. These words make it a case.
LEADS_TO_A_NUMBER = re.compile(r"(?i)\b(?:in|(?:case|appeal|application)(?: no\.?| number)?) $")
BARE_FIGURES = re.compile(r"\d+[A-Za-z]?/(?:19|20)\d\d")
LONGEST_LABEL = 60
MOST_PASSAGES_TRIED = 1000


class Fit(IntEnum):
    """How well a typed number fits one of a judgment's."""

    none = 0
    in_caption = 1  # Its caption has it, though the rules could not read it as a number.
    below = 2  # It is the number that the case had in a lower court.
    loose = 3  # It leaves out the court, the series or a serial's letter, or adds one.
    exact = 4
    main = 5  # It is the very number under which the judgment is shown.


class Docket(NamedTuple):
    """A case number in parts, of which a typed one may lack some."""

    court: str | None
    series: frozenset[str]
    serials: frozenset[str]
    year: int | None

    @classmethod
    def of(cls, number: CaseNumber) -> "Docket":
        """Take a number apart, and a joined one into its cases."""
        serials = (member.split("/")[len(number.series) + 1] for member in number.members)
        series = frozenset(filter(None, [*number.series, number.suffix]))
        return cls(number.court, series, frozenset(serials), number.year)

    def fit(self, held: "Docket") -> Fit:
        """Say how this typed number fits one that a judgment has."""
        if self.year != held.year or self.court not in (None, held.court):
            return Fit.none
        if (self.court, self.series) == (held.court, held.series) and self.serials & held.serials:
            return Fit.exact
        has_serial = self.serials & (held.serials | held.figures) or self.figures & held.serials
        has_series = self.series <= held.series or held.series <= self.series
        return Fit.loose if has_serial and has_series else Fit.none

    @property
    def figures(self) -> frozenset[str]:
        """The serials without their letters."""
        return frozenset(serial.rstrip(ascii_uppercase + "-") for serial in self.serials)

    def distance(self, held: "Docket") -> int:
        """Count the slips that would make one number of the other: a digit, or the court or series."""
        serial = min(OSA.distance(one, other) for one in self.figures for other in held.figures)
        is_elsewhere = self.court not in (None, held.court) or not self.series <= held.series
        return 2 * (serial + OSA.distance(str(self.year), str(held.year))) + is_elsewhere


class TypedNumber(NamedTuple):
    """A case number in a query."""

    written: str
    docket: Docket
    canonical: str | None = None  # If it names its court.


def typed_numbers(query: str) -> list[TypedNumber]:
    """Find a query's case numbers, with those bare figures that can only be one."""
    whole = find_case_numbers(query)
    found = [TypedNumber(query[each.start : each.end], Docket.of(each), each.canonical) for each in whole]
    for figures in SERIAL_AND_YEAR.finditer(query):
        if not figures["year"] or any(each.start <= figures.start() < each.end for each in whole):
            continue
        if not (numbers := find_case_numbers(f"CA {figures[0]}")):
            continue
        docket, before = Docket.of(numbers[0])._replace(court=None), query[: figures.start()]
        if (codes := _registry_codes(before)) is not None and not words(query[figures.end() :]):
            court = next((code for code in codes if code in COURTS), None)
            found.append(TypedNumber(query, docket._replace(court=court, series=frozenset(codes) - COURTS)))
        elif BARE_FIGURES.fullmatch(figures[0]) and (not before or LEADS_TO_A_NUMBER.search(before[-20:])):
            found.append(TypedNumber(figures[0], docket))
    return found


def best_fits(typed: TypedNumber, judgments: Sequence[IndexedJudgment]) -> dict[int, Fit]:
    """Give the judgments that a typed number fits, by their places, each with its best fit."""
    fits: dict[int, Fit] = {}
    year = f"/{typed.docket.year or ''}"
    for place, judgment in enumerate(judgments):
        for number in [*own_numbers(judgment), *judgment.lower_court_numbers]:
            if year in number and (held := stored_docket(number)) and (fit := typed.docket.fit(held)):
                if number not in own_numbers(judgment):
                    fit = Fit.below if fit is Fit.exact or not typed.docket.court else Fit.none
                elif typed.canonical and typed.canonical == judgment.case_number:
                    fit = Fit.main
                fits[place] = max(fit, fits.get(place, fit))
    return {place: fit for place, fit in fits.items() if fit}


def printed_fits(query: str, judgments: Sequence[IndexedJudgment]) -> dict[int, Fit]:
    """Give the judgments that show the whole query as a number, which finds one of any odd form."""
    spelling, fits = _spelling(query), {}
    if len(spelling) < 2 or not (digits := max(filter(str.isdigit, spelling), key=len, default="")):
        return {}
    for place, judgment in enumerate(judgments):
        for fit, numbers in [
            (Fit.below, judgment.lower_court_numbers),
            (Fit.exact, judgment.joined_case_numbers),
            (Fit.main, [judgment.case_number or ""]),
        ]:
            if any(digits in number and _spelling(number) == spelling for number in numbers):
                fits[place] = fit
    return fits


def caption_fits(written: str, index: Index) -> dict[int, Fit]:
    """Give the judgments whose caption has a number as typed, or its figures if they show no number."""
    if len(words(figures := figures_of(written))) < 2:
        return {}
    fits = {}
    for phrase in {written, figures}:
        holding = np.flatnonzero(passages_with(index, phrase))[:MOST_PASSAGES_TRIED]
        for passage, place in zip(holding, np.searchsorted(index.bounds, holding, "right") - 1, strict=True):
            is_telling = phrase != figures or not index.judgments[place].case_number
            if is_telling and index.passages["part"][passage].as_py() == "caption":
                fits[int(place)] = Fit.in_caption
    return fits


def figures_of(written: str) -> str:
    """Give a number or a citation from its first digit on."""
    return re.sub(r"^\D*", "", written)


def by_nearness(typed: TypedNumber, judgments: Sequence[IndexedJudgment]) -> Iterator[int]:
    """Give the places of the judgments whose number is one slip away from a typed one, nearest first."""
    distances = (
        (typed.docket.distance(held), place)
        for place, judgment in enumerate(judgments)
        if (held := stored_docket(judgment.case_number or ""))
    )
    yield from (place for distance, place in sorted(distances) if distance <= 2)


def own_numbers(judgment: IndexedJudgment) -> list[str]:
    """Give all the numbers that a judgment has in its own court."""
    return [judgment.case_number or "", *judgment.joined_case_numbers, *judgment.numbers]


@lru_cache(maxsize=100_000)
def stored_docket(number: str) -> Docket | None:
    """Take apart a number as a record has it, or give None if it has no usual form."""
    parts = CANONICAL.fullmatch(number)
    if parts and parts["label"] and parts["year"]:
        court, *series = parts["label"].split("/")[:-1]
        read = CaseNumber(court, tuple(series), parts["serials"], int(parts["year"]), parts["suffix"], 0, 0)
        return Docket.of(read)
    return next(map(Docket.of, find_case_numbers(number)), None)


def _registry_codes(label: str) -> list[str] | None:
    letters = "".join(words(label)).upper()
    spellings = split_registry_words(letters) if len(letters) <= LONGEST_LABEL else None
    return None if spellings is None else list(filter(None, map(canonical_code, spellings)))


def _spelling(number: str) -> list[str]:
    return [stem(word) if word.isdigit() else word for word in words(number[: 2 * LONGEST_LABEL])]
