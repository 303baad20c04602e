"""Partition keys: readable, distinct, stable, and safe as file names and in the Dagster UI."""

import re
import unicodedata
from pathlib import PurePosixPath

from scaleqa_dagster.engine.fingerprints import fingerprint

READABLE_LENGTH = 60


def make_key(file: str, identity: str) -> str:
    """Return a judgment's partition key: a slug of its file's name, then a hash of its identity."""
    stem = unicodedata.normalize("NFKD", PurePosixPath(file).stem).encode("ascii", "ignore").decode()
    readable = "-".join(re.findall(r"[a-z0-9]+", stem.lower()))[:READABLE_LENGTH].rstrip("-")
    return f"{readable or 'judgment'}-{fingerprint(identity)[:8]}"
