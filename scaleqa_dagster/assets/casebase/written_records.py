"""The records that a language model wrote along with the casebase."""

from scaleqa_dagster.casebase.models import WrittenRecord
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.law.models import CaseRecord

WRITTEN_RECORDS = "written_records"


class StoredRecord(WrittenRecord, frozen=True):
    """A language model's record, as its table holds it."""

    written_from: str | None = None  # The data version of the rules' record that the model started from.


def best_record(home: Home, key: str) -> WrittenRecord | None:
    """Read the language model's record if it was written from today's text, and else the rules' own."""
    for read in read_rows(home.table("case_records", key), CaseRecord):
        for written in read_rows(home.table(WRITTEN_RECORDS, key), StoredRecord):
            if written.written_from == fingerprint([read]):
                return WrittenRecord(**dict(written))
        return WrittenRecord(**dict(read))
    return None
