"""Dagster's SQLite storage, placed in the home. A home's dagster.yaml names this module."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from dagster import EventLogEntry
from dagster._core.storage.event_log import SqliteEventLogStorage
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
        self._initdb(engine)
        return engine
