"""One document's tables, as the functions that make them see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from scaleqa_dagster.assets.rows import Listed, StoredText
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.kinds import JUDGMENT, DocumentKind
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import Row, read_rows, write_rows
from scaleqa_dagster.settings import Settings

PREVIEW_CHARACTERS = 400


@dataclass(frozen=True)
class Document:
    """All that a worker process needs to make one document's table."""

    home: Home
    settings: Settings
    row: Listed
    kind: DocumentKind = JUDGMENT

    def read(self, table: str, model: type[Row]) -> list[Row]:
        """Read this document's rows of a table."""
        return read_rows(self.home.table(table, self.row.key), model)

    def write(self, table: str, model: type[Row], rows: Sequence[Row]) -> str:
        """Write this document's rows of a table, and give their data version."""
        write_rows(self.home.table(table, self.row.key), model, rows, key=self.row.key)
        return fingerprint(rows)

    def text(self) -> StoredText:
        """Read this judgment's clean text."""
        return self.read("judgment_text", StoredText)[0]
