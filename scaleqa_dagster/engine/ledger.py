"""The record of work done: what each asset was made from, and how it went."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from scaleqa_dagster.home.store import Home

WHOLE = ""  # The key of an asset that has no partitions.

Facts = dict[str, Any]


class Work(NamedTuple):
    asset: str
    key: str
    inputs: str | None  # A fingerprint of content, settings and code. None: try again next time.
    version: str | None  # A fingerprint of the output. None: there is none.
    reason: str | None = None  # Why it failed or was skipped.
    seconds: float = 0
    facts_json: str = "{}"

    @classmethod
    def of(
        cls, asset: str, key: str, inputs: str | None, version: str, facts: Facts, seconds: float = 0
    ) -> "Work":
        return cls(asset, key, inputs, version, None, round(seconds, 3), json.dumps(facts, default=str))

    @property
    def facts(self) -> Facts:
        return json.loads(self.facts_json)


class Ledger:
    def __init__(self, home: Home) -> None:
        self._file = home.root / "ledger.sqlite"

    def of(self, asset: str) -> dict[str, Work]:
        with self._connection() as database:
            rows = database.execute("SELECT * FROM work WHERE asset = ? ORDER BY key", [asset])
            return {row[1]: Work(*row) for row in rows}

    def whole(self, asset: str) -> Work | None:
        return self.of(asset).get(WHOLE)

    def facts(self, asset: str) -> Facts:
        work = self.whole(asset)
        return work.facts if work else {}

    def versions(self, asset: str) -> dict[str, str]:
        with self._connection() as database:
            query = "SELECT key, version FROM work WHERE asset = ? AND version NOT NULL ORDER BY key"
            return dict(database.execute(query, [asset]))

    def record(self, works: Iterable[Work]) -> None:
        with self._connection() as database:
            database.executemany("INSERT OR REPLACE INTO work VALUES (?, ?, ?, ?, ?, ?, ?)", works)

    @contextmanager
    def recording(self) -> Iterator[Callable[[Work], None]]:
        """Record many works, about once a second: a crash costs that second's work and no more."""
        waiting: list[Work] = []
        last_write = time.monotonic()

        def add(work: Work) -> None:
            nonlocal last_write
            waiting.append(work)
            if time.monotonic() - last_write > 1:
                self.record(waiting)
                waiting.clear()
                last_write = time.monotonic()

        yield add
        self.record(waiting)

    def expire(self, asset: str, keys: Iterable[str]) -> None:
        """Call before overwriting an output, so that a crash cannot leave it passing for the old one."""
        self._for_each("UPDATE work SET inputs = NULL WHERE asset = ? AND key = ?", asset, keys)

    def forget(self, asset: str, keys: Iterable[str]) -> None:
        self._for_each("DELETE FROM work WHERE asset = ? AND key = ?", asset, keys)

    def clear(self) -> None:
        with self._connection() as database:
            database.execute("DELETE FROM work")

    def _for_each(self, statement: str, asset: str, keys: Iterable[str]) -> None:
        with self._connection() as database:
            database.executemany(statement, ((asset, key) for key in keys))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._file, timeout=60)) as database, database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS work (asset TEXT, key TEXT, inputs TEXT, version TEXT, "
                "reason TEXT, seconds REAL, facts TEXT, PRIMARY KEY (asset, key))"
            )
            yield database
