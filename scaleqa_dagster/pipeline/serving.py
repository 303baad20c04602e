"""serving_models: a tuned model serves only if it beats its base beyond doubt, or a person restored it."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.metrics import bootstrap_interval
from scaleqa_dagster.evaluation.validation import ValidationSet
from scaleqa_dagster.home.files import delete, file_hash, write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.models import cached_encoder, published_model
from scaleqa_dagster.pipeline.people import restored_models, restored_models_file
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.recipes import INTER, INTRA
from scaleqa_dagster.pipeline.static_model import STATIC
from scaleqa_dagster.pipeline.validation import own_queries_file, validation_set
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.manifest import InService, read_manifest
from scaleqa_dagster.sources.keys import make_key

SERVING = "serving_models"
KINDS = {"static": STATIC, "model": INTER, "intra": INTRA}
FEWEST_QUERIES = 10
FEWEST_GENERATED = 30  # They come several to a judgment, and so say less.


class Decision(NamedTuple):
    model: str
    serves: str | None  # In words.
    folder: str | None
    why: str
    lost: bool = False  # It was measured, and did not beat its base.


def serving_inputs(project: Project) -> object:
    file, settings = own_queries_file(project), project.settings
    queries = file and file.is_file() and file_hash(file)
    return settings.models, settings.serving, queries, restored_models(project.home)


def choose_models(project: Project) -> Built:
    validation, restored = cache(partial(validation_set, project)), restored_models(project.home)
    static, transformer, intra = (
        _decide(project, asset, getattr(restored, kind), validation) for kind, asset in KINDS.items()
    )
    try:
        reranker, problem = _reranker(project), None
    except UserError as error:
        reranker, problem = None, f"results are not re-ranked. {error}"
    models = InService(static=static.folder, model=transformer.folder, intra=intra.folder, reranker=reranker)
    names = ["words", static.serves, transformer.serves, reranker and project.settings.serving.reranker]
    facts = {
        "model": ", ".join(filter(None, names)),
        "why": transformer.why,
        "decisions": [static._asdict(), transformer._asdict(), intra._asdict()],
        "reranker folder": reranker,
        "problem": problem,
    }
    return Built(fingerprint(models), facts, [], complete=not problem)


def chosen_models(project: Project) -> InService:
    facts = project.ledger.facts(SERVING)
    folders = (decision["folder"] for decision in facts["decisions"])
    return InService(**dict(zip(KINDS, folders, strict=True)), reranker=facts["reranker folder"])


def restorable(home: Home) -> dict[str, str]:
    """Of each kind, the model that served before today's."""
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
    if not restored_models_file(home).exists():
        raise UserError("No model has been restored.")
    delete(restored_models_file(home))


def _decide(
    project: Project, asset: str, restored: str | None, validation: Callable[[bool], ValidationSet]
) -> Decision:
    models, work = project.home.models, project.ledger.whole(asset)
    if restored and (models / restored).exists():
        return Decision(asset, restored, restored, "it was restored, until `scaleqa restore --undo`")
    is_gone = (
        work
        and work.version
        and not all((models / work.facts[n]).exists() for n in ("folder", "base folder"))
    )
    if work is None or is_gone or (work.version is None and asset == STATIC):
        return Decision(asset, None, None, "none has been trained yet")
    if work.version is None:
        base = published_model(project).name
        return Decision(asset, project.settings.models.base, base, "there is no tuned model")
    base_name = "untuned token vectors" if asset == STATIC else work.facts["base"]
    folders = work.facts["base folder"], work.version
    trial = validation(asset == INTRA)
    about = f"{len(trial.queries)} {trial.kind}"
    if len(trial.queries) < (FEWEST_QUERIES if own_queries_file(project) else FEWEST_GENERATED):
        return Decision(asset, base_name, folders[0], f"{about} are too few to trust the tuned model")
    before, after = (
        trial.ndcg(
            StaticEncoder(models / name) if asset == STATIC else cached_encoder(project, models / name)
        )
        for name in folders
    )
    gain = bootstrap_interval(after - before, project.settings.seed)
    evidence = (
        f"tuning moved nDCG@10 from {before.mean():.3f} to {after.mean():.3f} on {about} "
        f"(95% interval of the gain: {gain.low:+.3f} to {gain.high:+.3f})"
    )
    if gain.low > 0:
        return Decision(asset, asset, work.version, evidence)
    return Decision(asset, base_name, folders[0], evidence, lost=True)


def _reranker(project: Project) -> str | None:
    if not (name := project.settings.serving.reranker):
        return None
    folder = project.home.models / f"reranker-{make_key(Path(name).name, name)}"
    if not (folder / ONNX_FOLDER).exists():
        from scaleqa_dagster.retrieval.encoders.onnx_export import export_reranker

        export_reranker(name, folder)
    return folder.name
