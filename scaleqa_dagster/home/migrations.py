"""Bringing a home of an earlier format up to the next. A step that is cut short can be taken again.

Each step spells out the files of its two formats, so that later changes to the code cannot change it.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from scaleqa_dagster.home.files import atomic_path, write_text

LEDGER_1_TO_2 = """
BEGIN;
DELETE FROM work WHERE asset = 'raw_judgments' AND reason IS NULL;
UPDATE work SET inputs = NULL;
ALTER TABLE work RENAME COLUMN facts TO metadata;
ALTER TABLE work ADD COLUMN files TEXT;
ALTER TABLE work ADD COLUMN warnings TEXT;
ALTER TABLE work ADD COLUMN withheld INTEGER;
UPDATE work SET files = json_extract(metadata, '$.files'), metadata = json_remove(metadata, '$.files');
ALTER TABLE work RENAME TO records;
COMMIT;"""


def from_format_1(root: Path) -> None:
    """Move the sources and the assets' results out of the ledger, into files of their own."""
    if not (root / "ledger.sqlite").exists():
        return
    with closing(sqlite3.connect(root / "ledger.sqlite", timeout=60)) as ledger:
        if not ledger.execute("SELECT 1 FROM sqlite_master WHERE name = 'work'").fetchone():
            return
        rows = ledger.execute("SELECT asset, facts FROM work WHERE key = '' AND version NOT NULL")
        for asset, facts in rows.fetchall():
            for name, content in _result_files(asset, json.loads(facts)).items():
                write_text(root / name, json.dumps(content, indent=2))
        for key, facts in ledger.execute("SELECT key, facts FROM work WHERE asset = 'cases'").fetchall():
            _note_source_record(root / "tables" / "written_records" / f"{key}.parquet", json.loads(facts))
        ledger.executescript(LEDGER_1_TO_2)


def _result_files(asset: str, facts: dict[str, Any]) -> dict[str, object]:
    file = f"results/{asset}.json"
    match asset:
        case "judgment_listing":
            return {
                "sources.json": {"scrapes": facts["sources"], "rechecked_up_to": facts["rechecked up to"]}
            }
        case "static_model" | "intra_model" | "inter_model" | "citation_model":
            return {file: {"folder": facts["folder"], "base_folder": facts["base folder"]}}
        case "retrieval_metrics":
            return {file: {"text": facts["about"]}}
        case "serving_models" if "decisions" in facts:
            choice = {"decisions": facts["decisions"], "reranker": facts["reranker folder"]}
            return {file: choice | {"description": facts["model"]}}
        case "search_index":
            return {file: {"judgments": facts["judgments"], "models": facts["model"]}}
    return {}


def _note_source_record(table: Path, facts: dict[str, Any]) -> None:
    """Store, with a language model's record, the version of the rules' record that it was written from."""
    if table.exists() and "record" in facts:
        import pyarrow.parquet as pq

        rows = pq.ParquetFile(table).read()
        if "written_from" not in rows.column_names:
            with atomic_path(table) as temporary:
                pq.write_table(rows.append_column("written_from", [[facts["record"]]]), temporary)


MIGRATIONS: dict[int, Callable[[Path], None]] = {1: from_format_1}
