"""Stable hashes of values."""

import hashlib

from pydantic_core import to_json


def fingerprint(*values: object) -> str:
    """Hash anything that pydantic can write as JSON."""
    return hashlib.sha256(to_json(values)).hexdigest()[:20]


def fraction(*values: object) -> float:
    """Map the values to a number from 0 up to 1 that depends on nothing else."""
    return int(fingerprint(*values)[:12], 16) / 16**12
