"""Merging a folder's files into the listing. A key follows its document, and not its file's name."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.documents.originals import latest_original
from scaleqa_dagster.assets.listing.replacements import displaced_keys, readable_hash
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.kinds import DocumentKind
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.sources.models import Entry


@dataclass(frozen=True)
class FolderMerge:
    """The merging of one folder's files into `rows`, which it changes."""

    project: Project
    kind: DocumentKind
    rows: dict[str, Listed]
    source: str
    arrival: int

    def merge(self, entries: list[Entry], limit: int) -> int:
        """Bring the source's rows in line with its entries, and count the rows that are forgotten.

        A document stays when its file is deleted, or is overwritten by another document.
        """
        rows, source, taken = self.rows, self.source, entries[: limit or None]
        own = sorted((row for row in rows.values() if row.source == source), key=lambda row: not row.vanished)
        by_name = {row.identity: row for row in own}
        pairs = [(entry, by_name[entry.identity]) for entry in taken if entry.identity in by_name]
        changed = {row.key: _path(entry) for entry, row in pairs if entry.stamp != row.stamp}
        displaced = displaced_keys(self.project, self.kind, changed)
        for entry, row in pairs:
            if row.key not in displaced:
                is_new_version = row.key in changed and not self._holds(row.key, _path(entry))
                self._list(entry, row.key, self.arrival if is_new_version else row.arrival)

        in_place = {by_name[entry.identity].key for entry in entries if entry.identity in by_name} - displaced
        homeless = {row.key for row in own} - in_place
        unplaced = [e for e in taken if e.identity not in by_name or by_name[e.identity].key in displaced]
        if unplaced:
            elsewhere = (row for row in rows.values() if row.source != source and not row.remote)
            moved = {row.key for row in elsewhere if not _path(row).exists()}
            homeless -= self._place(unplaced, homeless | moved)
        return self._let_go(homeless)

    def _place(self, entries: list[Entry], homeless: set[str]) -> set[str]:
        """Give each entry the key of a renamed or moved file with its bytes, or else a new one."""
        by_hash = defaultdict(list)
        for key in sorted(homeless):
            if original := latest_original(self.project.home, key, self.kind):
                by_hash[original.sha256].append(self.rows[key])
        placed = set()
        for entry in entries:
            if by_hash and (matches := by_hash.get(readable_hash(_path(entry)) or "")):
                row = max(matches, key=lambda each: each.identity == entry.identity)
                matches.remove(row)
                self._list(entry, row.key, row.arrival)
                placed.add(row.key)
            elif new_key := self._new_key(entry):
                self._list(entry, new_key, self.arrival)
        return placed

    def _new_key(self, entry: Entry) -> str | None:
        """Make a key that no row has. A file that another folder holds under the same name needs none."""
        key, rows = make_key(entry.file, entry.identity, self.kind), self.rows
        if key in rows and rows[key].source != self.source and self._holds(key, _path(entry)):
            return None
        identity = f"{self.source}/{entry.identity}"
        while key in rows or self._has_anothers_corrections(key, _path(entry)):
            key, identity = make_key(entry.file, identity, self.kind), f"{identity}/again"
        return key

    def _has_anothers_corrections(self, key: str, path: Path) -> bool:
        """Tell whether people corrected other bytes under this key, in a source since forgotten."""
        basis = read_correction_basis(self.project.home, key)
        return bool(basis and basis.sha256 != readable_hash(path))

    def _let_go(self, keys: set[str]) -> int:
        """Mark rows whose file is gone, but forget any never read: deleting a file clears its failure."""
        if not keys:
            return 0
        home, rows = self.project.home, self.rows
        reading = (self.kind.text, self.kind.read)
        troubled = self.project.ledger.troubled_records()
        failed = {each.key for each in troubled if each.asset in reading and not each.version}
        kept = (home.stored_keys(self.kind.raw) - failed) | removed_keys(home, self.kind)
        forgotten = [key for key in keys if key not in kept and not rows[key].vanished]
        for key in keys:
            rows[key] = rows[key].model_copy(update={"vanished": True})
        for key in forgotten:
            del rows[key]
        return len(forgotten)

    def _holds(self, key: str, path: Path) -> bool:
        original = latest_original(self.project.home, key, self.kind)
        return bool(original and readable_hash(path) == original.sha256)

    def _list(self, entry: Entry, key: str, arrival: int) -> None:
        self.rows[key] = Listed(**dict(entry), key=key, source=self.source, arrival=arrival)


def _path(entry: Entry) -> Path:
    return Path(entry.locations[0])
