"""The home's models folder: copies of published models, and each training with its record."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.people import restored_models
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder, vector_cache
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.settings import Models
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.training.card import model_card
from scaleqa_dagster.training.models import TrainingRecord

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

KEPT_TRAININGS = 2


def cached_encoder(project: Project, folder: Path) -> CachedEncoder:
    return CachedEncoder(folder, project.settings, project.home.cache)


def published_model(project: Project, which: Models | None = None) -> Path:
    """A copy in the home, so that the model that built an index cannot change or vanish under it."""
    which = which or project.settings.models
    folder = project.home.models / f"published-{make_key(Path(which.base).name, fingerprint(which))}"
    if not folder.exists():
        from scaleqa_dagster.retrieval.encoders.pretrained import load_published

        with atomic_path(folder) as temporary:
            load_published(which).save(str(temporary), create_model_card=False)
    return folder


def untuned(folder: Path) -> Path:
    """Where the token vectors lie as they were before the training that made `folder`."""
    return folder.with_name(f"untuned-{folder.name}")


def checkpoint_file(home: Home, folder: Path) -> Path:
    return home.cache / "checkpoints" / f"{folder.name.rpartition('-')[0]}.safetensors"


def keep_or_train(project: Project, asset: str, settings: object, train: Callable[[Path], None]) -> Built:
    """Train, unless a model was trained before under these same settings and no later one was cut short."""
    from scaleqa_dagster.evaluation.figures import draw_losses

    home = project.home
    family = f"{asset}-{fingerprint(settings)[:8]}"
    folders = sorted(home.models.glob(f"{family}-*"))
    new = home.models / f"{family}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    if project.retrain or not folders or checkpoint_file(home, new).exists():
        train(new)
        delete(checkpoint_file(home, new))
        folders.append(new)
    _prune(home, folders[:-KEPT_TRAININGS])

    folder, figure = folders[-1], home.figure(f"{asset}_loss")
    record = read_record(folder)
    draw_losses(
        figure, record.losses, f"{asset}: {record.base} on {record.examples} examples ({record.device})."
    )
    base = untuned(folder) if untuned(folder).exists() else published_model(project)
    facts = record.model_dump(exclude={"asset", "settings", "losses"}) | {
        "steps": len(record.losses),
        "folder": folder.name,
        "base folder": base.name,
    }
    return Built(folder.name, facts, [folder, figure])


def read_record(folder: Path) -> TrainingRecord:
    return TrainingRecord.model_validate_json((folder / "training.json").read_bytes())


def save_model(model: "SentenceTransformer", record: TrainingRecord, folder: Path) -> None:
    with atomic_path(folder) as temporary:
        model.save(str(temporary), create_model_card=False)
        (temporary / "training.json").write_text(record.model_dump_json(indent=2), encoding="utf-8")
        (temporary / "README.md").write_text(model_card(record), encoding="utf-8")


def _prune(home: Home, old: list[Path]) -> None:
    manifest = read_manifest(home)
    wanted = [restored_models(home), *([manifest.models, manifest.previous] if manifest else [])]
    kept = {name for models in wanted for _, name in models}
    for folder in old:
        if kept.isdisjoint([folder.name, untuned(folder).name]):
            for model in (untuned(folder), folder):
                delete(vector_cache(home.cache, model))
                delete(model)
