"""Narrowing a search by what the records say. A judgment whose field could not be read does not pass."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from scaleqa_dagster.law.judges import Bench, Judge, find_judges, identify_judges
from scaleqa_dagster.law.models import CaseType, Outcome, Statute
from scaleqa_dagster.law.statutes.sections import canonical_section
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.lexical import words


def _as_typed(value: Any) -> Any:
    """Tidy the spaces, and take as None the empty string that a form sends for an unused field."""
    return " ".join(value.split()) or None if isinstance(value, str) else value


def _in_lower_case(value: Any) -> Any:
    return _as_typed(value.lower() if isinstance(value, str) else value)


Name = Annotated[Annotated[str, Field(max_length=300)] | None, BeforeValidator(_as_typed)]
Year = Annotated[Annotated[int, Field(ge=1700, le=2200)] | None, BeforeValidator(_as_typed)]


class Filters(BaseModel, frozen=True, extra="forbid"):
    """Conditions that narrow a search. A judgment must meet all that are given."""

    court: Name = Field(default=None, description="Its name or a word of it, such as Supreme.")
    from_year: Year = Field(default=None, description="Decided in this year or later.")
    to_year: Year = Field(default=None, description="Decided in this year or earlier.")
    judge: Name = Field(default=None, description="A judge, however spelt, or a surname for all who bear it.")
    case_type: Annotated[CaseType | None, BeforeValidator(_in_lower_case)] = None
    outcome: Annotated[Outcome | None, BeforeValidator(_in_lower_case)] = None
    statute: Name = Field(
        default=None, description="A short title that the judgment names, such as Penal Code."
    )
    section: Name = Field(default=None, description="A section or Article of that statute, such as 12(1).")

    @model_validator(mode="after")
    def agree_with_each_other(self) -> Self:
        """Refuse years that are out of order, and a section with no statute."""
        if self.from_year and self.to_year and self.from_year > self.to_year:
            raise ValueError("the first year is after the last")
        if self.section and not self.statute:
            raise ValueError("a section needs its statute")
        return self

    @property
    def chosen(self) -> dict[str, Any]:
        """The filters that were given, by name."""
        return {name: value for name in Filters.model_fields if (value := getattr(self, name)) is not None}

    @property
    def alone(self) -> "Filters":
        """The filters without the fields of a subclass, such as a query."""
        return Filters.model_construct(**self.chosen)

    def admit(self, judgments: Sequence[IndexedJudgment]) -> list[bool]:
        """Say of each judgment whether it passes every filter. Together they tell who a judge is."""
        people = find_judges(self.judge, judges_of(judgments)) if self.judge else []
        spellings = {spelling for person in people for spelling in person.spellings}
        return [self._passes(judgment, spellings) for judgment in judgments]

    def _passes(self, judgment: IndexedJudgment, judge_spellings: set[str]) -> bool:
        year = judgment.decided and judgment.decided.year
        return bool(
            self.case_type in (None, judgment.case_type)
            and self.outcome in (None, judgment.outcome)
            and (not self.from_year or (year and year >= self.from_year))
            and (not self.to_year or (year and year <= self.to_year))
            and (not self.court or _names(self.court, judgment.court or ""))
            and (not self.judge or not judge_spellings.isdisjoint(judgment.judges))
            and (not self.statute or self._is_under_the_statute(judgment))
        )

    def _is_under_the_statute(self, judgment: IndexedJudgment) -> bool:
        titles = statute_titles(self.statute or "")
        return any(
            not self.section or sections_within(self.section, statute)
            for statute in judgment.statutes
            if statute.title.casefold() in titles
        )


def judges_of(judgments: Sequence[IndexedJudgment]) -> list[Judge]:
    """Give the people who sat in the judgments, those with the most judgments first."""
    return _identified(
        tuple(Bench(tuple(each.judges), each.decided.year if each.decided else None) for each in judgments)
    )


@lru_cache(maxsize=2)
def _identified(benches: tuple[Bench, ...]) -> list[Judge]:
    return identify_judges(benches)


@lru_cache(maxsize=256)
def statute_titles(typed: str) -> frozenset[str]:
    """Give the titles that a typed name, abbreviation or number may mean, in lower case."""
    from scaleqa_dagster.law.statutes.extraction import titles_meant

    return frozenset(map(str.casefold, titles_meant(typed)))


def sections_within(section: str, statute: Statute) -> list[str]:
    """Give the sections that fall under one. Section 12 covers 12(1)(a), and not 120 or 12A."""
    wanted = canonical_section(section, statute.title).casefold()
    return [each for each in statute.sections if f"{each}(".casefold().startswith(f"{wanted}(")]


@lru_cache(maxsize=20_000)
def _names(typed: str, name: str) -> bool:
    """Say whether a court's name has every typed word."""
    wanted = {word for word in words(typed) if len(word) > 1} - {"the"}
    return bool(wanted) and wanted <= set(words(name))
