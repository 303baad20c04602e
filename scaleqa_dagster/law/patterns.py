"""Pieces from which the patterns are built. Every repeat is bounded, so that no text takes quadratic time."""

import re

LETTER = r"[^\W\d_]"


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def phrases(*lists: str) -> str:
    """Any phrase of comma-separated lists. A space in a phrase also matches a line break."""
    return either(*(r"\s{1,3}".join(phrase.split()) for phrase in ",".join(lists).split(",")))


def words(most: int) -> str:
    """Up to so many words, each with the space after it."""
    return rf"(?:\w{{1,15}}\s){{0,{most}}}"


def clause(most: int) -> str:
    """As few characters as will do, up to so many, short of a semicolon."""
    return rf"[^;]{{0,{most}}}?"


def any_case(*patterns: str) -> re.Pattern[str]:
    return re.compile(either(*patterns), re.IGNORECASE)


def word_set(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())
