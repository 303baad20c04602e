"""Partition keys: readable, distinct, stable, and safe as file names and in the Dagster UI."""

import re
import unicodedata
from pathlib import PurePosixPath

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind

READABLE_LENGTH = 60


def make_key(file: str, identity: str, kind: DocumentKind = JUDGMENT) -> str:
    """Return a document's partition key: a slug of its file's name, then a hash of its identity."""
    stem = unicodedata.normalize("NFKD", PurePosixPath(file).stem).encode("ascii", "ignore").decode()
    readable = "-".join(re.findall(r"[a-z0-9]+", stem.lower()))[:READABLE_LENGTH].rstrip("-")
    return f"{readable or kind.noun}-{fingerprint(kind.key_salt + identity)[:8]}"
