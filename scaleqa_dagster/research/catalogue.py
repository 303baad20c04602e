"""Opening a home's catalogue of authorities, and following its changes."""

import threading
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.assets.listing.table import LISTING
from scaleqa_dagster.assets.serving.authorities import AUTHORITIES, gather_authorities
from scaleqa_dagster.errors import NoIndex, UserError
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import arrow_table
from scaleqa_dagster.retrieval.authorities.catalogue import AuthorityTable, Catalogue
from scaleqa_dagster.retrieval.authorities.models import Authority


class CatalogueReader:
    """Keeps a home's table of authorities open. It is safe to share between threads."""

    def __init__(self, home: Home) -> None:
        self._home, self._opening = home, threading.Lock()
        self._table: tuple[object, AuthorityTable] | None = None
        self._unlisted: tuple[object, set[str]] | None = None

    def now(self) -> Catalogue:
        """Give the catalogue as it stands, after any run, removal or correction."""
        home = self._home
        with self._opening:
            made = home.table(AUTHORITIES)
            source = made if made.exists() else home.table("citation_graph")
            if not source.exists():
                raise NoIndex("citation_graph is not made yet: use `scaleqa run`.")
            version = file_version(source)
            if not self._table or self._table[0] != version:
                # A run may have stopped at the graph, or be an earlier release's.
                rows = (
                    pq.read_table(made)
                    if source == made
                    else arrow_table(Authority, gather_authorities(home))
                )
                self._table = version, AuthorityTable(rows)
            table, versions = self._table[1], (version, file_version(home.table(LISTING)))
            if not self._unlisted or self._unlisted[0] != versions:
                listed = pq.read_table(home.table(LISTING), columns=["key"])["key"].to_pylist()
                self._unlisted = versions, table.source_keys().difference(listed)
            hidden = self._unlisted[1] | removed_keys(home)
        try:
            return Catalogue(table, hidden, partial(corrections_of, read_field_histories(home)))
        except (
            UserError
        ):  # A damaged file of corrections, of which search warns. Those of the last run stand.
            return Catalogue(table, hidden)


def file_version(file: Path) -> object:
    """Give a value that changes whenever a run replaces the file."""
    status = file.stat()
    return file.name, status.st_ino, status.st_mtime_ns
