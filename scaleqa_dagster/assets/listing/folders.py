"""Merging a folder's files into the listing. A key follows its judgment, and not its file's name."""

from collections import defaultdict
from pathlib import Path

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.documents.originals import RAW, latest_original
from scaleqa_dagster.assets.listing.replacements import displaced_keys, readable_hash
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.sources.models import Entry


def merge_folder(
    project: Project, rows: dict[str, Listed], source: str, entries: list[Entry], limit: int, arrival: int
) -> int:
    """Bring the source's rows in line with its entries, and count the rows that are forgotten.

    A judgment stays when its file is deleted, or is overwritten by another judgment.
    """
    home, taken = project.home, entries[: limit or None]
    own = sorted((row for row in rows.values() if row.source == source), key=lambda row: not row.vanished)
    by_name = {row.identity: row for row in own}
    pairs = [(entry, by_name[entry.identity]) for entry in taken if entry.identity in by_name]
    changed = {row.key: _path(entry) for entry, row in pairs if entry.stamp != row.stamp}
    displaced = displaced_keys(project, changed)
    for entry, row in pairs:
        if row.key not in displaced:
            is_new_version = row.key in changed and not _holds(home, row.key, _path(entry))
            rows[row.key] = _listed(entry, row.key, source, arrival if is_new_version else row.arrival)

    in_place = {by_name[entry.identity].key for entry in entries if entry.identity in by_name} - displaced
    homeless = {row.key for row in own} - in_place
    unplaced = [e for e in taken if e.identity not in by_name or by_name[e.identity].key in displaced]
    if unplaced:
        elsewhere = (row for row in rows.values() if row.source != source and not row.remote)
        moved = {row.key for row in elsewhere if not _path(row).exists()}
        homeless -= _place(home, rows, source, unplaced, homeless | moved, arrival)
    return _let_go(project, rows, homeless)


def _place(
    home: Home, rows: dict[str, Listed], source: str, entries: list[Entry], homeless: set[str], arrival: int
) -> set[str]:
    """Give each entry the key of a renamed or moved file with its bytes, or else a new one."""
    by_hash = defaultdict(list)
    for key in sorted(homeless):
        if original := latest_original(home, key):
            by_hash[original.sha256].append(rows[key])
    placed = set()
    for entry in entries:
        if by_hash and (matches := by_hash.get(readable_hash(_path(entry)) or "")):
            row = max(matches, key=lambda each: each.identity == entry.identity)
            matches.remove(row)
            rows[row.key] = _listed(entry, row.key, source, row.arrival)
            placed.add(row.key)
        elif new_key := _new_key(home, rows, source, entry):
            rows[new_key] = _listed(entry, new_key, source, arrival)
    return placed


def _new_key(home: Home, rows: dict[str, Listed], source: str, entry: Entry) -> str | None:
    """Make a key that no row has. A file that another folder holds under the same name needs none."""
    key = make_key(entry.file, entry.identity)
    if key in rows and rows[key].source != source and _holds(home, key, _path(entry)):
        return None
    identity = f"{source}/{entry.identity}"
    while key in rows or _has_anothers_corrections(home, key, _path(entry)):
        key, identity = make_key(entry.file, identity), f"{identity}/again"
    return key


def _has_anothers_corrections(home: Home, key: str, path: Path) -> bool:
    """Tell whether people corrected other bytes under this key, in a source since forgotten."""
    basis = read_correction_basis(home, key)
    return bool(basis and basis.sha256 != readable_hash(path))


def _let_go(project: Project, rows: dict[str, Listed], keys: set[str]) -> int:
    """Mark rows whose file is gone, but forget any never read: deleting a file clears its failure."""
    if not keys:
        return 0
    home = project.home
    failed = {key for key, record in project.ledger.records("judgment_text").items() if not record.version}
    kept = (home.stored_keys(RAW) - failed) | removed_keys(home)
    forgotten = [key for key in keys if key not in kept and not rows[key].vanished]
    for key in keys:
        rows[key] = rows[key].model_copy(update={"vanished": True})
    for key in forgotten:
        del rows[key]
    return len(forgotten)


def _holds(home: Home, key: str, path: Path) -> bool:
    original = latest_original(home, key)
    return bool(original and readable_hash(path) == original.sha256)


def _listed(entry: Entry, key: str, source: str, arrival: int) -> Listed:
    return Listed(**dict(entry), key=key, source=source, arrival=arrival)


def _path(entry: Entry) -> Path:
    return Path(entry.locations[0])
