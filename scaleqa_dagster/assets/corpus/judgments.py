"""distinct_judgments: the judgments that were read, each once, with their split."""

from collections import Counter
from typing import Any

from scaleqa_dagster.assets.listing.sources import SAMPLE
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Judgment, Listed, Split
from scaleqa_dagster.casebase.duplicates import Signature, earlier_relatives, is_same_judgment
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint, fraction
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, write_rows
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.settings import Splits

JUDGMENTS = "distinct_judgments"
# Joins a per-document table to the judgments that count, in SQL.
DISTINCT = f"(SELECT key, file, split FROM {JUDGMENTS} WHERE duplicate_of IS NULL)"


def judgments_with_duplicates(home: Home) -> dict[str, Judgment]:
    """Read every row of distinct_judgments, by key."""
    return {row.key: row for row in read_rows(home.table(JUDGMENTS), Judgment)}


def read_judgments(home: Home) -> list[Judgment]:
    """Read the judgments that count: the first copy of each."""
    return [row for row in judgments_with_duplicates(home).values() if not row.duplicate_of]


def known_details(row: Listed, read: dict[str, Any]) -> dict[str, Any]:
    """Merge what was listed with what was read. A judgments.csv wins, and a site only fills gaps."""
    return {
        name: (read[name] or listed) if row.remote else (listed or read[name]) for name, listed in row.details
    }


def split_of(key: str, shares: Splits) -> Split:
    """Assign a judgment to a split by the hash of its key."""
    place = fraction("split", key)
    return "test" if place < shares.test else "validation" if place >= 1 - shares.validation else "train"


def read_headings(home: Home) -> dict[str, dict[str, Any]]:
    """Read the MinHash sketch and the heading of every judgment that has a record, by key."""
    if not (home.stored_keys("judgment_text") and home.stored_keys("case_records")):
        return {}
    columns = "key, sketch, title, court, case_number, joined_case_numbers, decided"
    sql = f"SELECT {columns} FROM judgment_text JOIN case_records USING (key)"
    return {heading["key"]: heading for heading in query(home, sql, "judgment_text", "case_records")}


def build_judgments(project: Project) -> Built:
    """Mark each later copy of a judgment as a duplicate, and give every judgment its split."""
    home, read = project.home, read_headings(project.home)
    rows = {key: row for key, row in read_listing(home).items() if key in read}
    if not rows:
        raise TooLittleData("no judgment has been read")
    signatures = {key: Signature(**read[key]) for key in rows}
    judgments: dict[str, Judgment] = {}
    for key, relatives in earlier_relatives(signatures):
        twin = next((each for each in relatives if is_same_judgment(signatures[key], signatures[each])), None)
        judgments[key] = Judgment(
            key=key,
            file=rows[key].file,
            court=read[key]["court"],
            **known_details(rows[key], read[key]),
            numbers=_numbers(rows[key], read[key]),
            # Like texts share a split, or a model would be tested on what it was trained on.
            split=judgments[relatives[0]].split if relatives else split_of(key, project.settings.splits),
            duplicate_of=twin and (judgments[twin].duplicate_of or twin),
            fictional=rows[key].source == SAMPLE,
        )
    return _save(home, list(judgments.values()))


def _numbers(row: Listed, read: dict[str, Any]) -> list[str]:
    written = filter(None, [row.details.case_number, read["case_number"], *read["joined_case_numbers"]])
    return sorted(case_numbers_in(" ; ".join(written)))


def _save(home: Home, judgments: list[Judgment]) -> Built:
    write_rows(home.table(JUDGMENTS), Judgment, judgments)
    duplicates = [{"key": row.key, "duplicate of": row.duplicate_of} for row in judgments if row.duplicate_of]
    metadata = {
        "judgments": len(judgments) - len(duplicates),
        "duplicates": len(duplicates),
        **Counter(str(row.split) for row in judgments if not row.duplicate_of),
        "preview of duplicates": duplicates[:20],
    }
    return Built(fingerprint(judgments), metadata, [home.table(JUDGMENTS)])
