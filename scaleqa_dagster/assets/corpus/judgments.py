"""distinct_judgments: the judgments that were read, each once, with their split."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.assets.corpus.versions import find_versions
from scaleqa_dagster.assets.listing.sources import SAMPLE
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Judgment, Listed, Split
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint, fraction
from scaleqa_dagster.engine.ledger import Metadata
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, write_rows
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.law.field_corrections import FieldCorrection, RecordFields, apply_corrections
from scaleqa_dagster.settings import Splits

JUDGMENTS = "distinct_judgments"
# Joins a per-document table to the judgments that count, in SQL.
DISTINCT = f"(SELECT key, file, split FROM {JUDGMENTS} WHERE duplicate_of IS NULL)"
HEADINGS = """
SELECT key, title, court, case_number, joined_case_numbers, decided, outcome, reported_as FROM case_records"""


def judgments_with_duplicates(home: Home) -> dict[str, Judgment]:
    """Read every row of distinct_judgments, by key."""
    return {row.key: row for row in read_rows(home.table(JUDGMENTS), Judgment)}


def read_judgments(home: Home) -> list[Judgment]:
    """Read the judgments that count: the copy of each that serves."""
    return [row for row in judgments_with_duplicates(home).values() if not row.duplicate_of]


def keys_by_name(home: Home) -> defaultdict[str, set[str]]:
    """Map each case-folded key, file and file stem to the keys of the serving judgments that it may mean."""
    keys = defaultdict(set)
    for judgment in judgments_with_duplicates(home).values():
        file = PurePosixPath(judgment.file)
        for name in (judgment.key, judgment.file, file.name, file.stem):
            keys[name.casefold()].add(judgment.duplicate_of or judgment.key)
    return keys


def known_details(row: Listed, read: dict[str, Any]) -> dict[str, Any]:
    """Merge what was listed with what was read. A judgments.csv wins, and a site only fills gaps."""
    return {
        name: (read[name] or listed) if row.remote else (listed or read[name]) for name, listed in row.details
    }


def split_of(key: str, shares: Splits) -> Split:
    """Assign a judgment to a split by the hash of its key."""
    place = fraction("split", key)
    return "test" if place < shares.test else "validation" if place >= 1 - shares.validation else "train"


def other_keys(judgments: Iterable[Judgment]) -> dict[str, list[str]]:
    """List, for each judgment that counts, the keys of its other copies and versions."""
    others = defaultdict(list)
    for judgment in judgments:
        if judgment.duplicate_of:
            others[judgment.duplicate_of].append(judgment.key)
    return others


def build_judgments(project: Project) -> Built:
    """Choose the copy of each judgment that serves, apply people's corrections, and give it its split."""
    home, listed = project.home, read_listing(project.home)
    if not (found := find_versions(home, listed)):
        raise TooLittleData("no judgment has been read")
    read = {heading["key"]: heading for heading in query(home, HEADINGS, "case_records")}
    histories = read_field_histories(home)
    judgments: dict[str, Judgment] = {}
    for versions in found:
        keys = [copy.row.key for copy in versions.copies]
        corrections = corrections_of(histories, keys)
        # Like texts share a split, or a model would be tested on what it was trained on.
        relative = judgments.get(versions.relative or "")
        split = relative.split if relative else split_of(keys[0], project.settings.splits)
        for copy in versions.copies:
            duplicate_of = None if copy is versions.serving else versions.serving.row.key
            judgment = judgment_of(copy.row, read[copy.row.key], corrections, split)
            judgments[judgment.key] = judgment.model_copy(
                update={"duplicate_of": duplicate_of, "superseded": versions.is_superseded(copy)}
            )
    rows = [judgments[key] for key in listed if key in judgments]
    write_rows(home.table(JUDGMENTS), Judgment, rows)
    doubts = [doubt for versions in found for doubt in versions.doubts()]
    return Built(fingerprint(rows), _describe(rows), [home.table(JUDGMENTS)], doubts)


def judgment_of(
    row: Listed, heading: dict[str, Any], corrections: list[FieldCorrection], split: Split
) -> Judgment:
    """Make the row of a file that is no copy of another, from its listing and its row of HEADINGS."""
    details = known_details(row, heading)
    as_read = RecordFields.model_validate(heading | details)
    return Judgment(
        key=row.key,
        file=row.file,
        court=heading["court"],
        case_number=details["case_number"],
        **apply_corrections(as_read, corrections).model_dump(include={"title", "decided"}),
        numbers=_numbers(row, heading),
        split=split,
        duplicate_of=None,
        fictional=row.source == SAMPLE,
        as_read=as_read,
        corrections=corrections,
    )


def _numbers(row: Listed, read: dict[str, Any]) -> list[str]:
    written = filter(None, [row.details.case_number, read["case_number"], *read["joined_case_numbers"]])
    return sorted(case_numbers_in(" ; ".join(written)))


def _describe(judgments: list[Judgment]) -> Metadata:
    copies = [row for row in judgments if row.duplicate_of]
    return {
        "judgments": len(judgments) - len(copies),
        "duplicates": sum(not row.superseded for row in copies),
        "superseded": sum(row.superseded for row in copies),
        **Counter(str(row.split) for row in judgments if not row.duplicate_of),
        "preview of duplicates": [
            row.model_dump(include={"key", "duplicate_of", "superseded"}) for row in copies[:20]
        ],
    }
