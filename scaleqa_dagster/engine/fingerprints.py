"""Stable hashes of values and of code."""

import hashlib
from functools import cache
from pathlib import Path

from pydantic_core import to_json

PACKAGE = Path(__file__).parents[1]


def fingerprint(*values: object) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:20]


def fraction(*values: object) -> float:
    """A number from 0 up to 1 that depends on nothing but the values."""
    return int(fingerprint(*values)[:12], 16) / 16**12


@cache
def code_version(*patterns: str) -> str:
    """Hashing the source means that nobody has to remember to raise a version number."""
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern))
    return fingerprint([file.read_text(encoding="utf-8") for file in files])
