"""intra_model and inter_model, and the home's copies of published models."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.files import atomic_path, delete
from scaleqa_dagster.fingerprints import fingerprint
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.retrieval.encoders import CachedEncoder, vector_cache
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.settings import Models, Settings
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster.tables import query
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.card import model_card
from scaleqa_dagster.training.models import TrainingRecord, Triplet

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

FEWEST_TRIPLETS = 200
KEPT_TRAININGS = 2
METHOD = (
    "Tuned without labels on the train judgments, with angle-emb's `AngleLoss`. Each example is a sentence, "
    "its best BM25 match in the same judgment, and one of its five worst. Tuning can make a model worse: "
    "`retrieval_metrics` compares this one with its base."
)
TRAIN_TRIPLETS = (
    f"SELECT * FROM bm25_triplets JOIN {DISTINCT} USING (key) WHERE split = 'train' ORDER BY key, anchor"
)


def cached_encoder(project: Project, folder: Path) -> CachedEncoder:
    return CachedEncoder(folder, project.settings.compute, project.home.cache)


def published_model(project: Project, which: Models | None = None) -> Path:
    """A copy in the home, so that the model that built an index cannot change or vanish under it."""
    which = which or project.settings.models
    folder = project.home.models / f"published-{make_key(Path(which.base).name, fingerprint(which))}"
    if not folder.exists():
        from scaleqa_dagster.retrieval.loading import load_published

        with atomic_path(folder) as temporary:
            load_published(which).save(str(temporary), create_model_card=False)
    return folder


def training_settings(settings: Settings) -> object:
    return settings.models, settings.training, settings.splits, settings.seed, settings.chunks


def build_model(project: Project, asset: str) -> Built:
    return keep_or_train(project, asset, training_settings(project.settings), partial(_train, project, asset))


def keep_or_train(project: Project, asset: str, settings: object, train: Callable[[Path], None]) -> Built:
    """Train, unless a model was trained before under these same settings."""
    from scaleqa_dagster.evaluation.figures import draw_losses

    home = project.home
    family = f"{asset}-{fingerprint(settings)[:8]}"
    folders = sorted(home.models.glob(f"{family}-*"))
    if project.retrain or not folders:
        folders.append(home.models / f"{family}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
        train(folders[-1])
    serving = read_manifest(home)
    for old in folders[:-KEPT_TRAININGS]:
        if not serving or old.name not in (serving.static, serving.model):
            delete(old)
            delete(vector_cache(home.cache, old))

    folder, figure = folders[-1], home.figure(f"{asset}_loss")
    record = TrainingRecord.model_validate_json((folder / "training.json").read_bytes())
    draw_losses(
        figure, record.losses, f"{asset}: {record.base} on {record.examples} examples ({record.device})."
    )
    facts = record.model_dump(exclude={"asset", "settings", "losses"}) | {
        "steps": len(record.losses),
        "folder": folder.name,
        "base folder": published_model(project).name,
    }
    return Built(folder.name, facts, [folder, figure])


def _train(project: Project, asset: str, folder: Path) -> None:
    settings, training = project.settings, project.settings.training
    judgments, triplets = set(), []
    for row in query(project.home, TRAIN_TRIPLETS, "bm25_triplets", JUDGMENTS):
        judgments.add(row["key"])
        triplets.append(Triplet(**row))
    if len(triplets) < FEWEST_TRIPLETS:
        raise TooLittleData(
            f"the train judgments give {len(triplets)} triplets, and {FEWEST_TRIPLETS} are needed"
        )
    device = pick_device(settings.compute)
    bounds = [training.max_steps, training.cpu_steps if device.kind == "cpu" else 0]
    steps = min(filter(None, bounds), default=0)
    batches = plan_batches(triplets, training.batch_size, training.epochs, steps, settings.seed)
    if not batches:
        raise TooLittleData("the train judgments repeat the same few sentences")

    from scaleqa_dagster.retrieval.loading import load_model
    from scaleqa_dagster.training.loop import RETRIEVAL_PROMPT, train

    prompt = RETRIEVAL_PROMPT if asset == "inter_model" else ""
    model = load_model(published_model(project), device.kind)
    started = time.perf_counter()
    losses = train(model, batches, prompt, training, device, settings.seed)
    record = TrainingRecord(
        asset=asset,
        method=METHOD,
        base=settings.models.base,
        prompt=prompt,
        settings=training.model_dump(),
        seed=settings.seed,
        device=str(device),
        judgments=len(judgments),
        examples=sum(map(len, batches)),
        seconds=round(time.perf_counter() - started, 1),
        losses=losses,
    )
    model.prompts = {"query": prompt, "document": prompt}
    save_model(model, record, folder)


def save_model(model: "SentenceTransformer", record: TrainingRecord, folder: Path) -> None:
    with atomic_path(folder) as temporary:
        model.save(str(temporary), create_model_card=False)
        (temporary / "training.json").write_text(record.model_dump_json(indent=2), encoding="utf-8")
        (temporary / "README.md").write_text(model_card(record), encoding="utf-8")
