"""Builds regular expressions from small pieces. Repeats are bounded, so matching takes linear time."""

import re

from scaleqa_dagster.law.first_letters import with_first_letters

LETTER = r"[^\W\d_]"


def either(*patterns: str) -> str:
    """A non-capturing group that matches any of the patterns."""
    return f"(?:{'|'.join(patterns)})"


def phrases(*lists: str) -> str:
    """A pattern for any phrase of comma-separated lists. A space also matches a line break."""
    return either(*(r"\s{1,3}".join(phrase.split()) for phrase in ",".join(lists).split(",")))


def glued(*lists: str) -> str:
    """A pattern like `phrases`, for text whose words an old OCR may have run together."""
    return either(*(r"\s{0,2}".join(phrase.split()) for phrase in ",".join(lists).split(",")))


def words(most: int) -> str:
    """A pattern for up to `most` words, each with the space after it."""
    return rf"(?:\w{{1,15}}\s){{0,{most}}}"


def clause(most: int) -> str:
    """A lazy pattern for up to `most` characters that stops short of a semicolon."""
    return rf"[^;]{{0,{most}}}?"


def any_case(*patterns: str) -> re.Pattern[str]:
    """Compiles the alternatives into one case-insensitive pattern."""
    return re.compile(with_first_letters(either(*patterns)), re.IGNORECASE)


def word_set(*lists: str) -> frozenset[str]:
    """The set of words in space-separated lists."""
    return frozenset(" ".join(lists).split())
