"""Parquet tables whose rows are pydantic models, and DuckDB views over them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, TypeAdapter

from scaleqa_dagster.home.files import atomic_path
from scaleqa_dagster.home.store import Home

Row = TypeVar("Row", bound=BaseModel)

SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("s", tz="UTC"),
}


def arrow_table(model: type[Row], rows: Sequence[Row]) -> pa.Table:
    """Make an Arrow table of the rows, with the model's schema."""
    return pa.Table.from_pylist(_list_of(model).dump_python(list(rows)), pa.schema(_arrow_type(model)))


def write_rows(path: Path, model: type[Row], rows: Sequence[Row], **constants: str) -> None:
    """Write a table atomically, with one more column for each constant."""
    table = arrow_table(model, rows)
    for name, value in constants.items():
        table = table.add_column(0, name, pa.array([value] * len(rows), pa.string()))
    with atomic_path(path) as temporary:
        # Most tables hold one judgment's rows, and are read whole.
        pq.write_table(table, temporary, compression="zstd", use_dictionary=False, write_statistics=False)


def read_rows(path: Path, model: type[Row]) -> list[Row]:
    """Read a table. One that was never written has no rows."""
    if not path.exists():
        return []
    with pq.ParquetFile(path, pre_buffer=False) as file:
        return _list_of(model).validate_python(file.read(use_threads=False).to_pylist())


@contextmanager
def views(
    home: Home, *names: str, keys: Collection[str] | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a private DuckDB database with a view of each table, so that readers never lock writers out.

    With `keys`, a per-document table has only those documents.
    """
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        for name in names:
            whole = home.table(name)
            if whole.exists():
                table = database.read_parquet(str(whole), hive_partitioning=False)
            elif keys is not None and (stored := sorted(home.stored_keys(name).intersection(keys))):
                files = [f"{whole.with_suffix('')}/{key}.parquet" for key in stored]
                table = database.read_parquet(files, hive_partitioning=False)
            else:
                table = database.read_parquet(f"{whole.with_suffix('')}/*.parquet", hive_partitioning=False)
                table = table if keys is None else table.limit(0)
            table.create_view(name)
        yield database


def query(home: Home, sql: str, *names: str, keys: Collection[str] | None = None) -> Iterator[dict[str, Any]]:
    """Yield the rows of a query over the named tables."""
    with views(home, *names, keys=keys) as database:
        for batch in database.sql(sql).to_arrow_reader(4096):
            yield from batch.to_pylist()


@cache
def _list_of(model: Any) -> TypeAdapter:
    return TypeAdapter(list[model])


@cache
def _arrow_type(annotation: Any) -> pa.DataType:
    """Map a field's type to Arrow's. Inferring it would give a column of nulls another type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        (present,) = (argument for argument in arguments if argument is not NoneType)
        return _arrow_type(present)
    if origin is Literal:
        return pa.string()
    if origin is list:
        return pa.list_(_arrow_type(arguments[0]))
    if issubclass(annotation, BaseModel):
        return pa.struct({name: _arrow_type(f.annotation) for name, f in annotation.model_fields.items()})
    return SCALARS[annotation]
