"""A value together with the place in the text that it was read from."""

from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T", covariant=True)


class Located(NamedTuple, Generic[T]):
    value: T
    start: int
    end: int


def one_line(text: str) -> str:
    return " ".join(text.split())
