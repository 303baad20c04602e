"""The home's models folder: copies of published models, and each training with its record."""

from collections.abc import Sequence
from pathlib import Path

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.people import restored_models_file
from scaleqa_dagster.home.results import read_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.prompts import card_prompts
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder, vector_cache
from scaleqa_dagster.retrieval.manifest import InService, read_manifest
from scaleqa_dagster.settings import Models, Section, Settings
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.training.models import TrainingRecord

# These enter a folder's name only when they are changed, so that a home made without them finds its models.
NAMED_IF_CHANGED = ("query_prefix", "passage_prefix", "seed", "base_share")
NEVER_NAMED = ("intra", "citations")  # They say which models are trained, and not how.


def cached_encoder(project: Project, folder: Path) -> CachedEncoder:
    """Open a model for embedding, with the home's cache of its vectors."""
    return CachedEncoder(folder, project.settings, project.home.cache)


def published_model(project: Project, which: Models | None = None) -> Path:
    """Copy a published model into the home, where it cannot change or vanish under an index."""
    which = which or project.settings.models
    folder = (
        project.home.models
        / f"published-{make_key(Path(which.base).name, fingerprint(_naming_value(which)))}"
    )
    if not folder.exists():
        from scaleqa_dagster.retrieval.encoders.pretrained import load_published

        with atomic_path(folder) as temporary:
            load_published(which).save(str(temporary), create_model_card=False)
    return folder


def model_family(asset: str, settings: Settings, names: Sequence[str]) -> str:
    """Give the start of the folder's name that all trainings with these values of the settings share."""
    picked = zip(names, settings.pick(names), strict=True)
    values = [_naming_value(value) for name, value in picked if (name, value) != ("training.seed", 0)]
    return f"{asset}-{fingerprint(values)[:8]}"


def trainings(project: Project, asset: str, settings: Sequence[str]) -> list[Path]:
    """List the folders of the models that have today's values of these settings, oldest first."""
    return sorted(project.home.models.glob(f"{model_family(asset, project.settings, settings)}-*"))


def _naming_value(value: object) -> object:
    if not isinstance(value, Section):
        return value
    unchanged = set(NAMED_IF_CHANGED) - set(value.model_dump(exclude_defaults=True))
    from_the_card = card_prompts(value.base) if isinstance(value, Models) else {}
    return value.model_dump(mode="json", exclude={*unchanged, *NEVER_NAMED}) | from_the_card


def untuned_folder(folder: Path) -> Path:
    """Name the folder of the token vectors as they were before the training that made `folder`."""
    return folder.with_name(f"untuned-{folder.name}")


def checkpoint_file(home: Home, folder: Path) -> Path:
    """Name the checkpoint that all trainings with this model's settings share."""
    return home.cache / "checkpoints" / f"{folder.name.rpartition('-')[0]}.safetensors"


def read_training_record(folder: Path) -> TrainingRecord:
    """Read how a model was trained."""
    return TrainingRecord.model_validate_json((folder / "training.json").read_bytes())


def restored_models(home: Home) -> InService:
    """Read which models a person put back in service."""
    return read_result(restored_models_file(home), InService) or InService()


def prune_models(home: Home, old: list[Path]) -> None:
    """Delete old models and their vectors, except any that serves, served last or was restored."""
    manifest = read_manifest(home)
    wanted = [restored_models(home), *([manifest.models, manifest.previous] if manifest else [])]
    kept = {name for models in wanted for _, name in models}
    for folder in old:
        if kept.isdisjoint([folder.name, untuned_folder(folder).name]):
            for model in (untuned_folder(folder), folder):
                delete(vector_cache(home.cache, model))
                delete(model)
