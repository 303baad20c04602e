"""Dagster's SQLite storage, placed in the home. A home's dagster.yaml names this module."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache
from typing import Any

from dagster import EventLogEntry
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from sqlalchemy import Connection, Engine, create_engine, event

from scaleqa_dagster.home.store import Home


def _folder(name: str) -> str:
    return str(Home.locate().dagster / name)


class _Unconfigured:
    @classmethod
    def config_type(cls) -> Any:
        return {}


class HomeRunStorage(_Unconfigured, SqliteRunStorage):
    """Keeps the runs in the home."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "HomeRunStorage":
        """Open the storage in the home that SCALEQA_HOME names."""
        return cls.from_local(_folder("history"), inst_data)


class HomeScheduleStorage(_Unconfigured, SqliteScheduleStorage):
    """Keeps the schedules' and sensors' state in the home."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Any:
        """Open the storage in the home that SCALEQA_HOME names."""
        return cls.from_local(_folder("schedules"), inst_data)


class HomeEventLogStorage(_Unconfigured, SqliteEventLogStorage):
    """Keeps the events in the home, over open connections. A new one for each event is slow."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "HomeEventLogStorage":
        """Open the storage in the home that SCALEQA_HOME names."""
        return cls(_folder("history/runs"), inst_data)

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engine = lru_cache(maxsize=4)(self._new_engine)
        self._has_table = cache(super().has_table)
        super().__init__(base_dir, inst_data)

    def store_event(self, event: EventLogEntry) -> None:
        """Store an event, and let the UI know of it."""
        super().store_event(event)
        # The UI watches this file for new events, but an open connection writes only to its journal.
        os.utime(self.path_for_shard(event.run_id))

    def has_table(self, table_name: str) -> bool:
        """Tell from a cache whether a table exists. Dagster asks for every event."""
        return self._has_table(table_name)

    def _has_asset_key_index_cols_on_connection(self, conn: Connection) -> bool:
        return True

    @contextmanager
    def _connect(self, shard: str) -> Iterator[Connection]:
        with self._db_lock, self._engine(shard).begin() as connection:
            yield connection

    def _new_engine(self, shard: str) -> Engine:
        engine = create_engine(self.conn_string_for_shard(shard), connect_args={"timeout": 60})
        event.listen(engine, "connect", lambda database, _: database.execute("PRAGMA synchronous = NORMAL"))
        index, own = self.path_for_shard(INDEX_SHARD_NAME), self.path_for_shard(shard)
        if not _is_stamped(index):  # Its making was cut short.
            self._initdb(engine)
        elif not _is_stamped(own):
            _copy_schema(index, own)
        return engine


def _is_stamped(path: str) -> bool:
    """Tell whether a database has its tables and their version."""
    with closing(sqlite3.connect(path, timeout=60)) as database:
        has_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone()
        return bool(has_table and database.execute("SELECT 1 FROM alembic_version").fetchone())


def _copy_schema(index: str, shard: str) -> None:
    """Give a run's database the index's tables and version. Dagster would load every migration, twice."""
    with closing(sqlite3.connect(index, timeout=60)) as source:
        schema = source.execute(
            "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
        ).fetchall()
        versions = source.execute("SELECT * FROM alembic_version").fetchall()
    with closing(sqlite3.connect(shard, timeout=60)) as database, database:
        # SQLite does not wait for this one's lock, and whoever holds that is setting the same.
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
        database.execute("BEGIN IMMEDIATE")  # The webserver may be doing the same.
        present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        for statement in (sql for name, sql in schema if name not in present):
            database.execute(statement)
        database.executemany("INSERT OR IGNORE INTO alembic_version VALUES (?)", versions)
