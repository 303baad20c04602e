"""A value together with the place in the text that it was read from."""

from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T", covariant=True)


class Located(NamedTuple, Generic[T]):
    """A value with the start and end offsets of the text that it was read from."""

    value: T
    start: int
    end: int


def one_line(text: str) -> str:
    """The text with each run of white space replaced by one space."""
    return " ".join(text.split())
