"""Speeds up a pattern by putting before it a lookahead for the characters with which a match can start.

`re` tries every alternative at every place of a text, where one set of letters rules most places out.
"""

import re
from re import _parser  # type: ignore[attr-defined, unused-ignore]
from typing import Any

_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")


class _AnyCharacter(Exception):
    """A match can start with a class of characters, such as \\w, that would rule out too little."""


def with_first_letters(pattern: str) -> str:
    """Give a pattern that has the same matches, and finds them faster. It may not set global flags."""
    letters = first_letters(pattern)
    return f"(?=[{letters}])(?:{pattern})" if letters else pattern


def first_letters(pattern: str) -> str | None:
    """List, for use in square brackets, the characters that can start a match. None if nearly any can."""
    try:
        letters, may_be_empty = _first_letters(_parser.parse(pattern))
    except _AnyCharacter:
        return None
    return None if may_be_empty else re.escape("".join(sorted(letters)))


def _first_letters(sequence: Any) -> tuple[set[str], bool]:
    """Give the characters that can start a parsed sequence, and whether it can match without any."""
    letters: set[str] = set()
    for operation, argument in sequence:
        first, may_be_empty = _of_one_item(operation.name, argument)
        letters |= first
        if not may_be_empty:
            return letters, False
    return letters, True


def _of_one_item(operation: str, argument: Any) -> tuple[set[str], bool]:
    match operation:
        case "LITERAL":
            return {chr(argument)}, False
        case "RANGE":
            return set(map(chr, range(argument[0], argument[1] + 1))), False
        case "IN" | "BRANCH":
            choices = [[item] for item in argument] if operation == "IN" else argument[1]
            firsts, may_be_empty = zip(*map(_first_letters, choices), strict=True)
            return set().union(*firsts), any(may_be_empty)
        case "SUBPATTERN":
            letters, is_empty = _first_letters(argument[3])
            return letters | set("".join(letters).swapcase() if argument[1] & re.IGNORECASE else ""), is_empty
        case _ if operation in _REPEATS:
            letters, is_empty = _first_letters(argument[2])
            return letters, is_empty or argument[0] == 0
        case "ASSERT" if argument[0] > 0:  # A lookahead.
            letters, is_empty = _first_letters(argument[1])
            return (set(), True) if is_empty else (letters, False)
        case "AT" | "ASSERT" | "ASSERT_NOT":
            return set(), True
    raise _AnyCharacter
