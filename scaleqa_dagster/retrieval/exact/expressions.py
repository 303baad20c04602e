"""What an exact query demands, as a tree. Each node prints as a query that means the same."""

from dataclasses import dataclass
from typing import Literal

Reach = int | Literal["s", "p"]  # So many words, the same sentence or the same paragraph.


@dataclass(frozen=True)
class Phrase:
    """One word, or several in a row. A word that ends in * stands for all that start so."""

    text: str
    slop: int | None = None  # With it, the words come in any order, with at most so many others among them.

    def __str__(self) -> str:
        if self.slop is not None:
            return f'"{self.text}"~{self.slop}'
        is_bare = self.text.removesuffix("*").isalnum() and self.text not in ("AND", "OR", "NOT")
        return self.text if is_bare else f'"{self.text}"'


@dataclass(frozen=True)
class Near:
    """Two things within reach of each other, in either order."""

    left: "Expression"
    reach: Reach
    right: "Expression"

    def __str__(self) -> str:
        return f"{_bracketed(self.left)} /{self.reach} {_bracketed(self.right)}"


@dataclass(frozen=True)
class Not:
    """The absence of something from the whole judgment."""

    part: "Expression"

    def __str__(self) -> str:
        return f"NOT {_bracketed(self.part)}"


@dataclass(frozen=True)
class And:
    """All of the parts, anywhere in one judgment."""

    parts: tuple["Expression", ...]

    def __str__(self) -> str:
        return " AND ".join(str(part) if isinstance(part, Not) else _bracketed(part) for part in self.parts)


@dataclass(frozen=True)
class Or:
    """Any of the parts."""

    parts: tuple["Expression", ...]

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.parts))


Expression = Phrase | Near | Not | And | Or


def has_places(expression: Expression) -> bool:
    """Say whether an expression holds at places in a judgment, and not only of the whole."""
    if isinstance(expression, Or):
        return all(map(has_places, expression.parts))
    return isinstance(expression, Phrase | Near)


def sought(expression: Expression, negated: bool = False) -> list[Phrase | Near]:
    """Give the parts whose presence counts for a judgment, which are the ones to mark in it."""
    if isinstance(expression, Phrase | Near):
        return [] if negated else [expression]
    if isinstance(expression, Not):
        return sought(expression.part, not negated)
    return [each for part in expression.parts for each in sought(part, negated)]


def sought_words(expression: Expression) -> str:
    """Give the words of the sought parts, as a plain query."""
    return " ".join(
        each.text if isinstance(each, Phrase) else f"{sought_words(each.left)} {sought_words(each.right)}"
        for each in sought(expression)
    )


def _bracketed(expression: Expression) -> str:
    return str(expression) if isinstance(expression, Phrase) else f"({expression})"
