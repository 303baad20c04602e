"""distinct_judgments: the judgments that were read, each once, with their split."""

from collections import Counter
from typing import Any

from scaleqa_dagster.casebase.duplicates import Signature, earlier_relatives, is_same_judgment
from scaleqa_dagster.engine.fingerprints import fingerprint, fraction
from scaleqa_dagster.engine.ledger import Facts
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, write_rows
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.pipeline import people
from scaleqa_dagster.pipeline.documents import discard_unlisted
from scaleqa_dagster.pipeline.listing import read_listing, write_listing
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.rows import Judgment, Listed, Split
from scaleqa_dagster.pipeline.sources import SAMPLE
from scaleqa_dagster.pipeline.stages import STAGES
from scaleqa_dagster.settings import Splits

JUDGMENTS = "distinct_judgments"
# Joins a per-document table to the judgments that count, in SQL.
DISTINCT = f"(SELECT key, file, split FROM {JUDGMENTS} WHERE duplicate_of IS NULL)"


def judgments_with_duplicates(home: Home) -> dict[str, Judgment]:
    return {row.key: row for row in read_rows(home.table(JUDGMENTS), Judgment)}


def read_judgments(home: Home) -> list[Judgment]:
    return [row for row in judgments_with_duplicates(home).values() if not row.duplicate_of]


def known_details(row: Listed, read: dict[str, Any]) -> dict[str, Any]:
    """A person's judgments.csv beats what was read. A site's listing only fills gaps: its dates stray."""
    return {
        name: (read[name] or listed) if row.remote else (listed or read[name]) for name, listed in row.details
    }


def split_of(key: str, shares: Splits) -> Split:
    place = fraction("split", key)
    return "test" if place < shares.test else "validation" if place >= 1 - shares.validation else "train"


def build_judgments(project: Project) -> Built:
    home = project.home
    finished = set.intersection(*(set(project.ledger.versions(stage.name)) for stage in STAGES))
    rows = {key: row for key, row in read_listing(home).items() if key in finished}
    if not rows:
        raise TooLittleData("no judgment has been read")
    columns = "key, sketch, title, court, case_number, joined_case_numbers, decided"
    sql = f"SELECT {columns} FROM judgment_text JOIN case_records USING (key)"
    read = {found["key"]: found for found in query(home, sql, "judgment_text", "case_records")}
    removals = {removal.row.key: removal for removal in people.removals(home)}
    likenesses = {key: removal.likeness for key, removal in removals.items() if removal.likeness}
    likenesses |= {key: Signature(**read[key]) for key in rows}

    judgments: dict[str, Judgment] = {}
    for key, relatives in earlier_relatives(likenesses):
        if key in removals:
            continue
        twin = next(
            (other for other in relatives if is_same_judgment(likenesses[key], likenesses[other])), None
        )
        if twin in removals:
            removals[key] = people.store_removal(home, rows[key], likenesses[key], removals[twin].asked_for)
            continue
        # Like texts share a split, or a model would be tested on what it was trained on.
        splits = (judgments[other].split for other in relatives if other in judgments)
        judgments[key] = Judgment(
            key=key,
            file=rows[key].file,
            court=read[key]["court"],
            **known_details(rows[key], read[key]),
            numbers=_numbers(rows[key], read[key]),
            split=next(splits, split_of(key, project.settings.splits)),
            duplicate_of=twin and (judgments[twin].duplicate_of or twin),
            fictional=rows[key].source == SAMPLE,
        )
    if len(judgments) < len(rows):
        forget_removed(project)
    if not judgments:
        raise TooLittleData("no judgment has been read")
    return _save(home, list(judgments.values()))


def forget_removed(project: Project) -> None:
    rows = read_listing(project.home)
    write_listing(project.home, list(rows.values()))
    discard_unlisted(project, rows)


def _numbers(row: Listed, read: dict[str, Any]) -> list[str]:
    written = filter(None, [row.details.case_number, read["case_number"], *read["joined_case_numbers"]])
    return sorted(case_numbers_in(" ; ".join(written)))


def _save(home: Home, judgments: list[Judgment]) -> Built:
    write_rows(home.table(JUDGMENTS), Judgment, judgments)
    duplicates = [{"key": row.key, "duplicate of": row.duplicate_of} for row in judgments if row.duplicate_of]
    facts: Facts = {
        "judgments": len(judgments) - len(duplicates),
        "duplicates": len(duplicates),
        **Counter(str(row.split) for row in judgments if not row.duplicate_of),
        "preview of duplicates": duplicates[:20],
    }
    return Built(fingerprint(judgments), facts, [home.table(JUDGMENTS)])
