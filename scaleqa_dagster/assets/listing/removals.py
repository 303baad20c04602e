"""What is kept of a document that a person removed, and keeping its copies out."""

from collections.abc import Callable

from pydantic import BaseModel

from scaleqa_dagster.assets.rows import Listed, Original
from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.errors import Withheld
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.people import removal_file, removed_keys
from scaleqa_dagster.home.store import Home


class Removal(BaseModel, frozen=True):
    """One removed document."""

    row: Listed
    originals: list[Original]  # So that it can come back after its source has lost it.
    likeness: Signature | None  # To know the judgment again under another name.
    asked_for: str  # The key that the person named. Its duplicates go, and come back, with it.


def read_removals(home: Home, kind: DocumentKind = JUDGMENT) -> list[Removal]:
    """Read every removal, in the order of the keys."""
    files = (removal_file(home, key, kind) for key in sorted(removed_keys(home, kind)))
    return [Removal.model_validate_json(file.read_bytes()) for file in files]


def withhold_if_removed(
    home: Home, kind: DocumentKind, sha256: str, resembles: Callable[[Signature], bool] = lambda _: False
) -> None:
    """Raise Withheld for a file that has the bytes of a removed document, or that `resembles` one."""
    for removal in read_removals(home, kind):
        has_its_bytes = removal.originals and removal.originals[-1].sha256 == sha256
        if has_its_bytes or (removal.likeness and resembles(removal.likeness)):
            raise Withheld(f"it is a copy of {removal.row.file}, which was removed")
