"""What is kept of a judgment that a person removed."""

from pydantic import BaseModel

from scaleqa_dagster.assets.rows import Listed, Original
from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.home.people import removal_file, removed_keys
from scaleqa_dagster.home.store import Home


class Removal(BaseModel, frozen=True):
    """One removed judgment."""

    row: Listed
    originals: list[Original]  # So that it can come back after its source has lost it.
    likeness: Signature | None  # To know the judgment again under another name.
    asked_for: str  # The key that the person named. Its duplicates go, and come back, with it.


def read_removals(home: Home) -> list[Removal]:
    """Read every removal, in the order of the keys."""
    files = (removal_file(home, key) for key in sorted(removed_keys(home)))
    return [Removal.model_validate_json(file.read_bytes()) for file in files]
