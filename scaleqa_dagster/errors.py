"""Errors whose message is written for the user, and shown with no traceback."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any


class UserError(Exception):
    """The command cannot go on: a bad setting, source or home."""


class UnknownName(UserError):
    """No judgment, statute or retained answer has the name that the user gave."""


class OriginalWithheld(UserError):
    """A judgment's file has words that are kept out of its text, so it is not given out."""


class NoIndex(UserError):
    """Nothing can be searched yet."""


class DocumentError(Exception):
    """One judgment cannot be read. The others go on, and it is left alone until it changes."""


class Unavailable(DocumentError):
    """One judgment cannot be had just now, so the next run tries again."""


class Withheld(DocumentError):
    """One judgment is kept out, as a copy of one that a person removed."""


class TooLittleData(Exception):
    """The corpus is too small for an asset, which is skipped with this reason."""


class SwitchedOff(TooLittleData):
    """A setting leaves an asset out. It is skipped with this reason, and with no warning."""


def first_line(error: Exception) -> str:
    """Give the first line of an error's message."""
    return str(error).strip().partition("\n")[0]


def storage_fault(error: BaseException | None) -> str | None:
    """Describe the database failure behind an error, if there is one. Dagster wraps it deeply."""
    while error and not isinstance(error, sqlite3.OperationalError):
        error = error.__cause__ or error.__context__
    return f"A database of the home failed: {error}. Is its disk full or read-only?" if error else None


def describe_invalid(problems: Sequence[Mapping[str, Any]]) -> str:
    """Give pydantic's first complaint as a sentence, without the input, which may be huge."""
    names = [str(part)[:40] for part in problems[0]["loc"] if part not in ("query", "body", "path")]
    reason = problems[0]["msg"].removeprefix("Value error, ")
    return f"{' '.join(names)}: {reason}." if names else f"{reason[0].upper()}{reason[1:]}."
