"""A ledger record as Dagster metadata. Text from a judgment is never given as Markdown."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from scaleqa_dagster.engine.ledger import Update


def describe(update: Update, files: Sequence[Path] = ()) -> dict[str, dg.MetadataValue]:
    """Show what a record says, with its figures inline and the paths of its files."""
    record = update.record
    if record.reason:
        return {"empty because": dg.MetadataValue.text(record.reason)}
    values = json.loads(record.metadata_json) | {"redone": update.redone, "seconds": record.seconds}
    metadata = {path.stem.replace("_", " "): _figure(path) for path in files if path.suffix == ".png"}
    metadata |= {name: _value(value) for name, value in values.items() if value not in (None, "", [])}
    return metadata | {f"path of {path.name}": dg.MetadataValue.path(path) for path in files}


def _value(value: object) -> dg.MetadataValue:
    if isinstance(value, list):
        return dg.MetadataValue.table(
            [
                dg.TableRecord({name: "" if cell is None else str(cell) for name, cell in row.items()})
                for row in value
            ],
            dg.TableSchema([dg.TableColumn(name) for name in value[0]]),
        )
    if isinstance(value, bool):
        return dg.MetadataValue.bool(value)
    if isinstance(value, int):
        return dg.MetadataValue.int(value)
    return dg.MetadataValue.float(value) if isinstance(value, float) else dg.MetadataValue.text(str(value))


def _figure(path: Path) -> dg.MetadataValue:
    return dg.MetadataValue.md(
        f"![{path.stem}](data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()})"
    )
