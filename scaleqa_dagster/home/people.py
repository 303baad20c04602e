"""What people made: corrections, removals, searches and restored models. No asset writes here."""

from datetime import UTC, datetime
from pathlib import Path

from scaleqa_dagster.home.files import delete, file_hash, write_bytes
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.store import Home


def correction_file(home: Home, key: str) -> Path:
    """Name the file that holds a judgment's corrected text."""
    return home.people / "corrections" / f"{key}.txt"


def correction_basis_file(home: Home, key: str) -> Path:
    """Name the file that says what a corrected text replaced."""
    return correction_file(home, key).with_suffix(".json")


def field_correction_file(home: Home, key: str) -> Path:
    """Name the file that lists the corrections to a judgment's record."""
    return home.people / "fields" / f"{key}.json"


def field_correction_files(home: Home) -> dict[str, Path]:
    """Find the files of corrections to records, by key."""
    return {file.stem: file for file in sorted((home.people / "fields").glob("*.json"))}


def correction_hashes(home: Home) -> dict[str, str]:
    """Hash each corrected text, by its judgment's key."""
    return {file.stem: file_hash(file) for file in (home.people / "corrections").glob("*.txt")}


def store_correction(home: Home, key: str, text: bytes) -> None:
    """Store a corrected text, and archive the one that it replaces."""
    _archive(correction_file(home, key))
    write_bytes(correction_file(home, key), text)


def withdraw_correction(home: Home, key: str) -> bool:
    """Move a judgment's correction to the archive, and tell whether it had one."""
    existed = _archive(file := correction_file(home, key))
    delete(file)
    delete(correction_basis_file(home, key))
    return existed


def removal_file(home: Home, key: str, kind: DocumentKind = JUDGMENT) -> Path:
    """Name the file that says that a document was removed."""
    return home.people / kind.removals_folder / f"{key}.json"


def removed_keys(home: Home, kind: DocumentKind = JUDGMENT) -> set[str]:
    """List the keys of the removed documents."""
    return {file.stem for file in (home.people / kind.removals_folder).glob("*.json")}


def restored_models_file(home: Home) -> Path:
    """Name the file that says which models a person put back in service."""
    return home.people / "restored_models.json"


def experiments_file(home: Home) -> Path:
    """Name the file of the named runs that people asked for."""
    return home.people / "experiments.json"


def saved_searches_folder(home: Home) -> Path:
    """Name the folder of the searches that people saved."""
    return home.people / "searches"


def _archive(correction: Path) -> bool:
    """Copy a correction to the archive. It is not moved, so that it stands if writing the next one fails."""
    if exists := correction.exists():
        name = f"{correction.stem}.{datetime.now(UTC):%Y%m%dT%H%M%S%f}.txt"
        write_bytes(correction.parent / "earlier" / name, correction.read_bytes())
    return exists
