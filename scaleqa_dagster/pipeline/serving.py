"""serving_models and search_index."""

from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from scaleqa_dagster.evaluation.metrics import interval, ndcg_at
from scaleqa_dagster.fingerprints import fingerprint
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.models import cached_encoder, published_model
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.static_model import STATIC
from scaleqa_dagster.pipeline.trials import validation_set
from scaleqa_dagster.retrieval.index import IndexedJudgment, build_index
from scaleqa_dagster.retrieval.manifest import MANIFEST
from scaleqa_dagster.retrieval.static import StaticEncoder, plain_tokenizer, whole_words
from scaleqa_dagster.tables import views

SERVING = "serving_models"
FEWEST_VALIDATION_QUESTIONS = 30


class Choice(NamedTuple):
    folder: str | None
    name: str | None
    why: str


def choose_models(project: Project) -> Built:
    static, choice = project.ledger.facts(STATIC).get("folder"), _choose_transformer(project)
    in_service = ", ".join(filter(None, ["words", static and STATIC, choice.name]))
    facts = {"model": in_service, "why": choice.why, "folder": choice.folder, "static folder": static}
    return Built(fingerprint(static, choice.folder), facts, [])


def _choose_transformer(project: Project) -> Choice:
    """A tuned model serves only if it beats its base beyond doubt, on the validation judgments."""
    tuned = project.ledger.whole("inter_model")
    if tuned is None:
        return Choice(None, None, "none has been trained yet")
    if tuned.version is None:
        return Choice(published_model(project).name, project.settings.models.base, "there is no tuned model")
    base_folder, base = tuned.facts["base folder"], tuned.facts["base"]
    trial = validation_set(project)
    if (count := len(trial.questions)) < FEWEST_VALIDATION_QUESTIONS:
        return Choice(base_folder, base, f"{count} validation questions are too few to trust the tuned model")
    before, after = (
        ndcg_at(trial.ranks(trial.snippet_cosines(cached_encoder(project, project.home.models / folder))), 10)
        for folder in (base_folder, tuned.version)
    )
    gain = interval(after - before, project.settings.seed)
    evidence = (
        f"tuning moved nDCG@10 from {before.mean():.3f} to {after.mean():.3f} on {count} generated "
        f"validation questions (95% interval of the gain: {gain.low:+.3f} to {gain.high:+.3f})"
    )
    if gain.low > 0:
        return Choice(tuned.version, f"inter_model, tuned from {base}", evidence)
    return Choice(base_folder, base, evidence)


def build_search_index(project: Project) -> Built:
    home = project.home
    with views(home, "chunks", JUDGMENTS) as database:
        passages = database.sql(
            f'SELECT key, text, page, start, "end", part FROM chunks JOIN {DISTINCT} USING (key) '
            "ORDER BY key, number"
        ).to_arrow_table()
    by_key = {judgment.key: judgment for judgment in read_judgments(home)}
    judgments = []
    for key, count in Counter(passages["key"].to_pylist()).items():
        judgment = by_key[key]
        title = judgment.title or judgment.case_number or PurePosixPath(judgment.file).stem
        added = {"title": title, "passages": count}
        judgments.append(IndexedJudgment.model_validate(dict(judgment) | added))
    serving = project.ledger.facts(SERVING)
    encoder = cached_encoder(project, home.models / serving["folder"]) if serving["folder"] else None
    static = StaticEncoder(home.models / serving["static folder"]) if serving["static folder"] else None
    dictionary = whole_words(plain_tokenizer(published_model(project)))
    manifest = build_index(home, judgments, passages.drop_columns("key"), dictionary, static, encoder)
    facts = {"judgments": manifest.judgments, "passages": manifest.passages, "model": serving["model"]}
    return Built(manifest.folder, facts, [home.index / MANIFEST, home.index / manifest.folder])
