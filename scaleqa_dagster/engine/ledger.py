"""The ledger: what each asset was made from, and how it went. It is a cache, and can be deleted."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import Any, NamedTuple

from scaleqa_dagster.home.store import Home

UNPARTITIONED = ""  # The key of an asset that has no partitions.
SCHEMA = """CREATE TABLE IF NOT EXISTS records (
    asset TEXT, key TEXT, inputs TEXT, version TEXT, reason TEXT, seconds REAL, metadata TEXT,
    files TEXT, warnings TEXT, withheld INTEGER, PRIMARY KEY (asset, key)
)"""

Metadata = dict[str, Any]  # For people to read in Dagster. No code looks inside.


class Record(NamedTuple):
    """The last attempt at one asset, or at one of its partitions."""

    asset: str
    key: str
    inputs: str | None  # A fingerprint of content, settings and code. None: try again next time.
    version: str | None  # A fingerprint of the output. None: there is none.
    reason: str | None = None  # Why it failed or was skipped.
    seconds: float = 0
    metadata_json: str = "{}"
    files: tuple[str, ...] = ()  # A corpus asset's outputs, relative to the home.
    warnings: tuple[str, ...] = ()
    withheld: bool = False  # It did not fail: a person removed its judgment, or switched the asset off.


class Update(NamedTuple):
    """What bringing an asset or a partition up to date came to."""

    record: Record
    redone: bool


def metadata_json(metadata: Metadata) -> str:
    """Write metadata as a record keeps it."""
    return json.dumps(metadata, default=str)


class Ledger:
    """The records of one home."""

    def __init__(self, home: Home) -> None:
        self._file = home.ledger

    def records(self, asset: str) -> dict[str, Record]:
        """Read an asset's records, by partition key."""
        return {record.key: record for record in self._select("WHERE asset = ? ORDER BY key", asset)}

    def recorded_keys(self, asset: str) -> set[str]:
        """Read the keys of an asset's records."""
        with self._connection() as database:
            return {key for (key,) in database.execute("SELECT key FROM records WHERE asset = ?", [asset])}

    def unpartitioned_record(self, asset: str) -> Record | None:
        """Read the record of an asset that has no partitions."""
        return next(iter(self._select("WHERE asset = ? AND key = ?", asset, UNPARTITIONED)), None)

    def troubled_records(self) -> list[Record]:
        """Read every record that has a failure, a reason for skipping or a warning, oldest first."""
        return self._select("WHERE reason NOT NULL OR warnings NOT NULL ORDER BY rowid")

    def versions(self, asset: str) -> dict[str, str]:
        """Read the data version of each of an asset's partitions that has an output."""
        with self._connection() as database:
            query = "SELECT key, version FROM records WHERE asset = ? AND version NOT NULL ORDER BY key"
            return dict(database.execute(query, [asset]))

    def seconds(self) -> dict[str, float | None]:
        """Sum the seconds that each asset took. A skipped one has None."""
        with self._connection() as database:
            total = "sum(seconds) FILTER (WHERE version NOT NULL)"
            return dict(
                database.execute(f"SELECT asset, {total} FROM records GROUP BY 1 ORDER BY min(rowid)")
            )

    def save(self, records: Iterable[Record]) -> None:
        """Store records in place of any earlier ones."""
        rows = (
            (*record[:-3], _pack(record.files), _pack(record.warnings), record.withheld) for record in records
        )
        with self._connection() as database:
            database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    @contextmanager
    def batched_saving(self) -> Iterator[Callable[[Record], None]]:
        """Give a function that saves records about once a second, so that a crash costs a second's work."""
        waiting: list[Record] = []
        last_write = time.monotonic()

        def add(record: Record) -> None:
            nonlocal last_write
            waiting.append(record)
            if time.monotonic() - last_write > 1:
                self.save(waiting)
                waiting.clear()
                last_write = time.monotonic()

        yield add
        self.save(waiting)

    def invalidate(self, asset: str, keys: Iterable[str]) -> None:
        """Mark outputs as out of date before overwriting them, so that a crash cannot leave them current."""
        self._for_each("UPDATE records SET inputs = NULL WHERE asset = ? AND key = ?", asset, keys)

    def forget(self, asset: str, keys: Iterable[str]) -> None:
        """Delete the records of these partitions."""
        self._for_each("DELETE FROM records WHERE asset = ? AND key = ?", asset, keys)

    def clear(self) -> None:
        """Delete every record."""
        with self._connection() as database:
            database.execute("DELETE FROM records")

    def _select(self, clauses: str, *values: str) -> list[Record]:
        with self._connection() as database:
            rows = database.execute(f"SELECT * FROM records {clauses}", values)
            return [
                Record._make([*fields, _unpack(files), _unpack(warnings), bool(withheld)])
                for *fields, files, warnings, withheld in rows
            ]

    def _for_each(self, statement: str, asset: str, keys: Iterable[str]) -> None:
        with self._connection() as database:
            database.executemany(statement, ((asset, key) for key in keys))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._file, timeout=60)) as database, database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(SCHEMA)
            yield database


class LedgerSnapshot(Ledger):
    """A ledger that reads each asset's records once, for code that only looks."""

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._records, self._versions = cache(super().records), cache(super().versions)

    def records(self, asset: str) -> dict[str, Record]:
        """Give an asset's records as they were when first asked for."""
        return self._records(asset)

    def unpartitioned_record(self, asset: str) -> Record | None:
        """Give the record of an asset that has no partitions."""
        return self._records(asset).get(UNPARTITIONED)

    def versions(self, asset: str) -> dict[str, str]:
        """Give the data version of each of an asset's partitions that has an output."""
        return self._versions(asset)


def _pack(items: tuple[str, ...]) -> str | None:
    return json.dumps(items) if items else None


def _unpack(packed: str | None) -> tuple[str, ...]:
    return tuple(json.loads(packed)) if packed else ()
