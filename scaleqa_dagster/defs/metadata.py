"""A work's facts as Dagster metadata. Text from a judgment is never given as Markdown."""

import base64
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from scaleqa_dagster.pipeline.documents import Update


def describe(update: Update, files: Sequence[Path] = ()) -> dict[str, dg.MetadataValue]:
    facts = update.work.facts | {"redone": update.redone, "seconds": update.work.seconds}
    facts.pop("files", None)
    metadata = {path.stem.replace("_", " "): _figure(path) for path in files if path.suffix == ".png"}
    metadata |= {name: _value(fact) for name, fact in facts.items() if fact not in (None, "", [])}
    return metadata | {f"path of {path.name}": dg.MetadataValue.path(path) for path in files}


def _value(fact: object) -> dg.MetadataValue:
    if isinstance(fact, list):
        return dg.MetadataValue.table(
            [
                dg.TableRecord({name: "" if cell is None else str(cell) for name, cell in row.items()})
                for row in fact
            ],
            dg.TableSchema([dg.TableColumn(name) for name in fact[0]]),
        )
    if isinstance(fact, bool):
        return dg.MetadataValue.bool(fact)
    if isinstance(fact, int):
        return dg.MetadataValue.int(fact)
    return dg.MetadataValue.float(fact) if isinstance(fact, float) else dg.MetadataValue.text(str(fact))


def _figure(path: Path) -> dg.MetadataValue:
    return dg.MetadataValue.md(
        f"![{path.stem}](data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()})"
    )
