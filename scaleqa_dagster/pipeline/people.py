"""What people decided: corrected texts, removals and restored models. Plain files, kept apart."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.home.files import delete, file_hash, write_bytes, write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.pipeline.rows import Listed, Original
from scaleqa_dagster.retrieval.manifest import InService


class Removal(BaseModel, frozen=True):
    row: Listed
    originals: list[Original]  # So that it can come back after its source has lost it.
    likeness: Signature | None  # To know the judgment again under another name.
    asked_for: str  # The key that the person named. Its duplicates go, and come back, with it.


def correction_file(home: Home, key: str) -> Path:
    return home.people / "corrections" / f"{key}.txt"


def correction_hashes(home: Home) -> dict[str, str]:
    return {file.stem: file_hash(file) for file in (home.people / "corrections").glob("*.txt")}


def store_correction(home: Home, key: str, text: bytes) -> None:
    _keep_a_copy(correction_file(home, key))
    write_bytes(correction_file(home, key), text)


def withdraw_correction(home: Home, key: str) -> bool:
    existed = _keep_a_copy(file := correction_file(home, key))
    delete(file)
    return existed


def _keep_a_copy(correction: Path) -> bool:
    """Somebody typed that text. It is copied, so that it still stands if writing the next one fails."""
    if exists := correction.exists():
        name = f"{correction.stem}.{datetime.now(UTC):%Y%m%dT%H%M%S%f}.txt"
        write_bytes(correction.parent / "earlier" / name, correction.read_bytes())
    return exists


def removal_file(home: Home, key: str) -> Path:
    return home.people / "removed" / f"{key}.json"


def store_removal(home: Home, row: Listed, likeness: Signature | None, asked_for: str) -> Removal:
    originals = read_rows(home.table("raw_judgments", row.key), Original)
    removal = Removal(row=row, originals=originals, likeness=likeness, asked_for=asked_for)
    write_text(removal_file(home, row.key), removal.model_dump_json())
    return removal


def removals(home: Home) -> list[Removal]:
    return [
        Removal.model_validate_json(removal_file(home, key).read_bytes())
        for key in sorted(removed_keys(home))
    ]


def removed_keys(home: Home) -> set[str]:
    return {file.stem for file in (home.people / "removed").glob("*.json")}


def restored_models_file(home: Home) -> Path:
    return home.people / "restored_models.json"


def restored_models(home: Home) -> InService:
    file = restored_models_file(home)
    return InService.model_validate_json(file.read_bytes()) if file.exists() else InService()
