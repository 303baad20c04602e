"""The listing's table."""

from collections.abc import Iterable

from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows

LISTING = "judgment_listing"


def read_listing(home: Home) -> dict[str, Listed]:
    """Read the listed judgments by key, in the order in which the home first saw them, less the removed."""
    removed = removed_keys(home)
    return {row.key: row for row in read_rows(home.table(LISTING), Listed) if row.key not in removed}


def write_listing(home: Home, rows: Iterable[Listed]) -> None:
    """Write the listing, less the removed judgments."""
    removed = removed_keys(home)
    write_rows(home.table(LISTING), Listed, [row for row in rows if row.key not in removed])
