"""Keeping or training a model, and the result that names its folder."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel

from scaleqa_dagster.assets.models.folders import (
    checkpoint_file,
    model_family,
    prune_models,
    published_model,
    read_training_record,
    trainings,
    untuned_folder,
)
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.training.card import model_card
from scaleqa_dagster.training.models import TrainingRecord

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

STATIC, INTRA, INTER, CITATION = "static_model", "intra_model", "inter_model", "citation_model"
KEPT_TRAININGS = 2
MADE_FROM = "made_from.json"
NEW_DATA = "its judgments have changed since it was trained"

Trained = tuple["SentenceTransformer", TrainingRecord]


class MadeFrom(BaseModel, frozen=True):
    """The versions of the data and the code that a model was trained with. It lies in the model's folder."""

    data: str
    code: str


class TrainingRequest(NamedTuple):
    """When to train, and today's versions."""

    when: Literal["missing", "stale", "always"]
    versions: MadeFrom


class TrainedModel(BaseModel, frozen=True):
    """A model asset's result. The folders lie under the home's models."""

    folder: str
    base_folder: str
    stale: str | None = None  # Why training again would have given another model, when this was written.


def read_trained_model(home: Home, asset: str) -> TrainedModel | None:
    """Read a model asset's result, unless it has none or its folders are gone."""
    model = read_result(home.result(asset), TrainedModel)
    return (
        model
        if model and all((home.models / n).exists() for n in (model.folder, model.base_folder))
        else None
    )


def keep_or_train(
    project: Project,
    asset: str,
    settings: Sequence[str],
    request: TrainingRequest,
    train: Callable[[Path], Trained],
    shortfall: Callable[[TrainingRecord], str | None] = lambda _: None,
) -> Built:
    """Take the newest model that has these settings, or train one if the request or a checkpoint says so.

    `shortfall` says why this machine would train a better model from the same data.
    """
    from scaleqa_dagster.evaluation.figures import draw_losses

    def why_stale(folder: Path) -> str | None:
        return shortfall(read_training_record(folder)) or _what_changed(folder, request.versions)

    def is_due(folder: Path) -> bool:
        return request.when == "always" or (request.when == "stale" and bool(why_stale(folder)))

    home, figure = project.home, project.home.figure(f"{asset}_loss")
    folder, is_new = newest_training(project, asset, settings, request.versions, train, is_due)
    record = read_training_record(folder)
    note = f"{asset}: {record.base} on {record.examples} examples ({record.device})."
    draw_losses(figure, record.losses, note, record.validation)
    base = untuned_folder(folder) if untuned_folder(folder).exists() else published_model(project)
    model = TrainedModel(folder=folder.name, base_folder=base.name, stale=why_stale(folder))
    write_result(home.result(asset), model)
    metadata = record.model_dump(exclude={"asset", "settings", "losses", "validation"}) | {
        "steps": len(record.losses),
        "validation": [
            {"steps done": steps, "validation loss": round(loss, 3)}
            for steps, loss in record.validation.items()
        ],
        "stale because": model.stale,
    }
    advice = f"{asset} is stale: {model.stale}. `scaleqa run --retrain` trains it again"
    files = [folder, base, figure, home.result(asset)]
    return Built(folder.name, metadata, files, [advice] if shortfall(record) else [], reused=not is_new)


def newest_training(
    project: Project,
    asset: str,
    settings: Sequence[str],
    versions: MadeFrom,
    train: Callable[[Path], Trained],
    is_due: Callable[[Path], bool],
) -> tuple[Path, bool]:
    """Give the folder of the newest model that has these settings, and whether it was trained just now.

    One is trained if there is none, if `is_due` says so of the newest, or if a training was cut short.
    """
    home, family = project.home, model_family(asset, project.settings, settings)
    folders = trainings(project, asset, settings)
    new = home.models / f"{family}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    if not folders or is_due(folders[-1]) or checkpoint_file(home, new).exists():
        _save(new, *train(new), versions)
        delete(checkpoint_file(home, new))
        folders.append(new)
    prune_models(home, folders[:-KEPT_TRAININGS])
    return folders[-1], folders[-1] == new


def _what_changed(folder: Path, now: MadeFrom) -> str | None:
    then = read_result(folder / MADE_FROM, MadeFrom)
    if then and then.data != now.data:
        return NEW_DATA
    return None if then == now else "other code trained it"


def _save(folder: Path, model: "SentenceTransformer", record: TrainingRecord, versions: MadeFrom) -> None:
    with atomic_path(folder) as temporary:
        model.save(str(temporary), create_model_card=False)
        write_result(temporary / "training.json", record)
        write_result(temporary / MADE_FROM, versions)
        (temporary / "README.md").write_text(model_card(record, model.prompts), encoding="utf-8")
