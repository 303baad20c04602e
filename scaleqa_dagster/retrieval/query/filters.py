"""Narrowing a search by what the records say. A judgment whose field could not be read does not pass."""

from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from scaleqa_dagster.law.models import CaseType, Outcome
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.lexical import words

TITLES = {"justice", "hon", "j", "cj", "pc", "mr", "mrs", "ms", "dr", "the"}


def _as_typed(value: Any) -> Any:
    """Tidy the spaces, and take as None the empty string that a form sends for an unused field."""
    return " ".join(value.split()) or None if isinstance(value, str) else value


def _in_lower_case(value: Any) -> Any:
    return _as_typed(value.lower() if isinstance(value, str) else value)


Name = Annotated[Annotated[str, Field(max_length=300)] | None, BeforeValidator(_as_typed)]
Year = Annotated[Annotated[int, Field(ge=1700, le=2200)] | None, BeforeValidator(_as_typed)]


class Filters(BaseModel, frozen=True, extra="forbid"):
    """Conditions that narrow a search. A judgment must meet all that are given."""

    court: Name = Field(None, description="Its name or a word of it, such as Supreme.")
    from_year: Year = Field(None, description="Decided in this year or later.")
    to_year: Year = Field(None, description="Decided in this year or earlier.")
    judge: Name = Field(None, description="A name on the bench, or the surname alone.")
    case_type: Annotated[CaseType | None, BeforeValidator(_in_lower_case)] = None
    outcome: Annotated[Outcome | None, BeforeValidator(_in_lower_case)] = None
    statute: Name = Field(None, description="A short title that the judgment names, such as Penal Code.")
    section: Name = Field(None, description="A section or Article of that statute, such as 12(1).")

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

    def admit(self, judgment: IndexedJudgment) -> bool:
        """Say whether the judgment passes every filter."""
        year = judgment.decided and judgment.decided.year
        return bool(
            self.case_type in (None, judgment.case_type)
            and self.outcome in (None, judgment.outcome)
            and (not self.from_year or (year and year >= self.from_year))
            and (not self.to_year or (year and year <= self.to_year))
            and (not self.court or _names(self.court, judgment.court or ""))
            and (not self.judge or any(_names(self.judge, judge) for judge in judgment.judges))
            and (not self.statute or self._is_under_the_statute(judgment))
        )

    def _is_under_the_statute(self, judgment: IndexedJudgment) -> bool:
        titles = statute_titles(self.statute or "")
        return any(
            not self.section or sections_within(self.section, statute.sections)
            for statute in judgment.statutes
            if statute.title.casefold() in titles
        )


@lru_cache(maxsize=256)
def statute_titles(typed: str) -> frozenset[str]:
    """Give a title in lower case, as typed and as a record has it, without its number and year."""
    from scaleqa_dagster.law.statutes.extraction import find_statutes

    return frozenset({typed.casefold(), *(found.title.casefold() for found in find_statutes(typed.title()))})


def sections_within(section: str, sections: list[str]) -> list[str]:
    """Give the sections that fall under one. Section 12 covers 12(1)(a), and not 120 or 12A."""
    wanted = "".join(section.casefold().split()).lstrip("abcdefghijklmnopqrstuvwxyz.§0")
    return [each for each in sections if f"{each}(".casefold().startswith(f"{wanted}(")]


@lru_cache(maxsize=20_000)
def _names(typed: str, name: str) -> bool:
    """Say whether the name has every typed word. Initials and titles vary too much to count."""
    wanted = {word for word in words(typed) if len(word) > 1} - TITLES
    return bool(wanted) and wanted <= set(words(name))
