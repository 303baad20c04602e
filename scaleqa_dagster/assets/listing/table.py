"""A listing's table."""

from collections.abc import Iterable

from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows

LISTING = JUDGMENT.listing


def read_listing(home: Home, kind: DocumentKind = JUDGMENT) -> dict[str, Listed]:
    """Read the listed documents by key, in the order in which the home first saw them, less the removed."""
    removed = removed_keys(home, kind)
    return {row.key: row for row in read_rows(home.table(kind.listing), Listed) if row.key not in removed}


def write_listing(home: Home, rows: Iterable[Listed], kind: DocumentKind = JUDGMENT) -> None:
    """Write the listing, less the removed documents."""
    removed = removed_keys(home, kind)
    write_rows(home.table(kind.listing), Listed, [row for row in rows if row.key not in removed])
