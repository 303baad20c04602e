"""Putting an earlier model back in service."""

from pathlib import Path

from scaleqa_dagster.assets.models.folders import restored_models
from scaleqa_dagster.assets.serving.selection import KINDS
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, write_text
from scaleqa_dagster.home.people import restored_models_file
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.manifest import InService, read_manifest


def restorable(home: Home) -> dict[str, str]:
    """Name, of each kind, the model that served before today's."""
    manifest = read_manifest(home)
    previous = manifest.previous if manifest else InService()
    return {kind: name for kind, name in previous if name and kind in KINDS and (home.models / name).exists()}


def restore(home: Home, name: str | None) -> None:
    """Put the named model in service, or with no name those that served before today's."""
    patterns = {f"*{asset}-*": kind for kind, asset in KINDS.items()} | {"published-*": "model"}
    known = {folder.name: kind for pattern, kind in patterns.items() for folder in home.models.glob(pattern)}
    named = {kind: each for each, kind in known.items() if name and each == Path(name).name}
    if not (wanted := named if name else restorable(home)):
        cause = f"There is no model '{name}'" if name else "No other model has served in this home"
        raise UserError(f"{cause}. These can be named: {', '.join(sorted(known)) or 'none yet'}.")
    write_text(restored_models_file(home), restored_models(home).model_copy(update=wanted).model_dump_json())


def undo_restoring(home: Home) -> None:
    """Let validation choose the models again."""
    if not restored_models_file(home).exists():
        raise UserError("No model has been restored.")
    delete(restored_models_file(home))
