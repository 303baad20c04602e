"""serving_models: a tuned model serves only if it beats its base at both levels, or a person restored it."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.assets.models.folders import (
    cached_encoder,
    published_model,
    read_training_record,
    restored_models,
)
from scaleqa_dagster.assets.models.trained import INTER, INTRA, STATIC, TrainedModel, read_trained_model
from scaleqa_dagster.assets.serving.validation import own_queries_file, own_queries_hash, validation_set
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.metrics import Interval, bootstrap_interval
from scaleqa_dagster.evaluation.validation import Level, ValidationSet
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.manifest import InService
from scaleqa_dagster.sources.keys import make_key

SERVING = "serving_models"
KINDS = {"static": STATIC, "model": INTER, "intra": INTRA}  # By their fields in InService.
FEWEST_QUERIES = 10
FEWEST_GENERATED = 30  # They come several to a judgment, and so say less.


class Decision(BaseModel, frozen=True):
    """Which model of one kind serves, and why."""

    model: str  # The asset.
    serves: str | None  # In words.
    folder: str | None
    why: str
    lost: bool = False  # It was measured, and did not beat its base.
    measured_on: str | None = None  # A fingerprint of the models, the user's queries and the code.


class Selection(BaseModel, frozen=True):
    """The result of serving_models."""

    decisions: list[Decision]  # In the order of KINDS.
    reranker: str | None
    description: str

    @property
    def in_service(self) -> InService:
        """The folders of the chosen models."""
        folders = (decision.folder for decision in self.decisions)
        return InService(**dict(zip(KINDS, folders, strict=True)), reranker=self.reranker)


def read_selection(home: Home) -> Selection | None:
    """Read which models were chosen."""
    return read_result(home.result(SERVING), Selection)


def restored_by_people(project: Project) -> InService:
    """Read which models a person put back in service."""
    return restored_models(project.home)


def select_models(project: Project, redo: bool = False) -> Built:
    """Decide between each tuned model and its base, and make the re-ranker ready.

    A measured verdict stands until a model or the user's queries change, or `redo`. Another choice means
    embedding the corpus again, which one new judgment should never cause.
    """
    home, settings = project.home, project.settings
    trained = {asset: read_trained_model(home, asset) for asset in KINDS.values()}
    folders = [model and model.folder for model in trained.values()]
    basis = fingerprint(folders, own_queries_hash(project), settings.compute.precision, code_version(_decide))
    earlier = None if redo else read_selection(home)
    standing = (
        {each.model: each for each in earlier.decisions if each.measured_on == basis} if earlier else {}
    )
    validation, restored = cache(partial(validation_set, project)), restored_models(home)
    static, transformer, _ = decisions = [
        _restored(home, asset, getattr(restored, kind))
        or standing.get(asset)
        or _decide(project, asset, trained[asset], validation, basis)
        for kind, asset in KINDS.items()
    ]
    warnings = [f"{each.model} does not serve: {each.why}" for each in decisions if each.lost]
    try:
        reranker, complete = _reranker(project), True
    except UserError as error:
        reranker, complete = None, False
        warnings.append(f"answers do without the cross-encoder. {error}")
    names = ["words", static.serves, transformer.serves, reranker and settings.serving.reranker]
    selection = Selection(decisions=decisions, reranker=reranker, description=", ".join(filter(None, names)))
    write_result(home.result(SERVING), selection)
    metadata = {
        "model": selection.description,
        "decisions": [each.model_dump(exclude={"measured_on"}) for each in decisions],
    }
    version = fingerprint(selection.in_service, selection.description)
    return Built(version, metadata, [home.result(SERVING)], warnings, complete)


def _restored(home: Home, asset: str, folder: str | None) -> Decision | None:
    if not (folder and (home.models / folder).exists()):
        return None
    return Decision(
        model=asset, serves=folder, folder=folder, why="it was restored, until `scaleqa restore --undo`"
    )


def _decide(
    project: Project,
    asset: str,
    tuned: TrainedModel | None,
    validation: Callable[[Level, bool], ValidationSet],
    basis: str,
) -> Decision:
    models = project.home.models
    if tuned is None:
        # Until a transformer has been tried, the first index does without one, and so comes much sooner.
        record = project.ledger.unpartitioned_record(asset)
        if asset == STATIC or not (record and record.reason):
            return Decision(model=asset, serves=None, folder=None, why="none has been trained yet")
        base = published_model(project).name
        return Decision(
            model=asset, serves=project.settings.models.base, folder=base, why="there is no tuned model"
        )
    base_name = (
        "untuned token vectors" if asset == STATIC else read_training_record(models / tuned.folder).base
    )
    keep_base = partial(Decision, model=asset, serves=base_name, folder=tuned.base_folder)
    judgments, has_own = validation("judgment", asset == INTRA), bool(own_queries_file(project))
    if len(judgments.queries) < (FEWEST_QUERIES if has_own else FEWEST_GENERATED):
        return keep_base(
            why=f"{len(judgments.queries)} {judgments.kind} are too few to trust the tuned model"
        )
    encoders = [
        StaticEncoder(models / name) if asset == STATIC else cached_encoder(project, models / name)
        for name in (tuned.base_folder, tuned.folder)
    ]
    levels = [judgments]
    # The token vectors are tuned to find judgments. Among a judgment's passages they only equal their base.
    if (
        asset != STATIC
        and len((passages := validation("passage", asset == INTRA)).queries) >= FEWEST_GENERATED
    ):
        levels.append(passages)
    gains, findings = zip(*(_measure(queries, *encoders) for queries in levels), strict=True)
    evidence = f"tuning moved nDCG@10 {', and '.join(findings)}"
    # Generated queries flatter a tuned model, so they do not settle what the user's own leave in doubt.
    is_beyond_doubt = any(gain.low > 0 for gain in (gains[:1] if has_own else gains))
    if is_beyond_doubt and all(gain.mean > 0 for gain in gains):
        return Decision(model=asset, serves=asset, folder=tuned.folder, why=evidence, measured_on=basis)
    return keep_base(why=evidence, lost=True, measured_on=basis)


def _measure(
    queries: ValidationSet, base: Encoder | StaticEncoder, tuned: Encoder | StaticEncoder
) -> tuple[Interval, str]:
    """Give the tuned model's gain in nDCG@10, and the same in words."""
    before, after = queries.ndcg(base), queries.ndcg(tuned)
    gain = bootstrap_interval(after - before, queries.seed)
    return gain, (
        f"for {queries.level}s from {before.mean():.3f} to {after.mean():.3f} on {len(queries.queries)} "
        f"{queries.kind} (95% interval of the gain: {gain.low:+.3f} to {gain.high:+.3f})"
    )


def _reranker(project: Project) -> str | None:
    if not (name := project.settings.serving.reranker):
        return None
    folder = project.home.models / f"reranker-{make_key(Path(name).name, name)}"
    if not (folder / ONNX_FOLDER).exists():
        from scaleqa_dagster.retrieval.encoders.onnx_export import export_reranker

        export_reranker(name, folder)
    return folder.name
