"""retrieval_metrics, retrieval_heatmaps and similarity_distributions."""

from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.assets.casebase.test_set import stored_test_set
from scaleqa_dagster.assets.models.folders import cached_encoder, published_model
from scaleqa_dagster.assets.models.trained import INTER, INTRA, read_trained_model
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.comparison import SystemMetrics
from scaleqa_dagster.evaluation.hybrid import (
    HybridTestSet,
    Score,
    System,
    question_snippet_cosines,
    score_systems,
)
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder
from scaleqa_dagster.settings import Models

METRICS = "retrieval_metrics"
RANKINGS = "ranking_metrics"
HEADLINE_K = 5


class Caption(BaseModel, frozen=True):
    """What the metrics were measured on, in the words that every figure of them carries."""

    text: str


def build_metrics(project: Project) -> Built:
    """Rank the test set's cases with each model and with BM25, and score the rankings."""
    home, test_set = project.home, stored_test_set(project)
    scores, rankings = score_systems(test_set, _systems(project))
    write_rows(home.table(RANKINGS), SystemMetrics, rankings)
    write_rows(home.table(METRICS), Score, scores)
    k = max(score.k for score in scores if score.k <= HEADLINE_K)
    headline = [
        {
            "model": s.label,
            "recall": round(s.recall, 3),
            "95% interval": f"{s.recall_low:.3f} to {s.recall_high:.3f}",
        }
        for s in scores
        if s.k == k
    ]
    caption = Caption(text=_about(test_set))
    write_result(home.result(METRICS), caption)
    files = [home.table(METRICS), home.table(RANKINGS), home.result(METRICS)]
    return Built(
        fingerprint(scores, rankings, caption), {"about": caption.text, f"recall at {k}": headline}, files
    )


def read_caption(home: Home) -> str:
    """Read the sentence that says what the metrics were measured on."""
    caption = read_result(home.result(METRICS), Caption)
    return caption.text if caption else ""


def build_heat_maps(project: Project) -> Built:
    """Draw Recall@K and F1@K by model and weights."""
    from scaleqa_dagster.evaluation.figures import draw_heat_map

    scores = read_rows(project.home.table(METRICS), Score)
    about = read_caption(project.home)
    figures = {measure: project.home.figure(f"{measure}_heat_map") for measure in ("recall", "f1")}
    for measure, figure in figures.items():
        draw_heat_map(figure, scores, measure, about)
    return Built(
        fingerprint(list(map(file_hash, figures.values()))), {"about": about}, list(figures.values())
    )


def build_similarities(project: Project) -> Built:
    """Draw each model's cosines of a question with its own snippet, and with another."""
    from scaleqa_dagster.evaluation.figures import draw_similarities

    test_set = stored_test_set(project)
    cosines = {
        system.name: question_snippet_cosines(test_set.cases, system.inter) for system in _systems(project)
    }
    figure = project.home.figure("similarity_distributions")
    about = _about(test_set)
    if any(case.generator == EXTRACTIVE for case in test_set.cases):
        about += " An extractive case's question is a sentence of its own snippet."
    draw_similarities(figure, cosines, about)
    means = [
        {"model": name, "own snippet": round(float(own.mean()), 3), "another": round(float(other.mean()), 3)}
        for name, (own, other) in cosines.items()
    ]
    return Built(file_hash(figure), {"about": about, "mean cosines": means}, [figure])


def _systems(project: Project) -> list[System]:
    settings = project.settings
    untuned = [
        Models(base=name, max_tokens=settings.models.max_tokens) for name in settings.evaluation.baselines
    ]
    systems: dict[str, System] = {}
    for which in [*untuned, settings.models]:
        encoder = cached_encoder(project, published_model(project, which))
        systems.pop(Path(which.base).name, None)
        systems[Path(which.base).name] = System(Path(which.base).name, encoder, encoder)
    return [*systems.values(), System("Tuned", _tuned(project, INTRA), _tuned(project, INTER))]


def _tuned(project: Project, asset: str) -> CachedEncoder:
    if not (model := read_trained_model(project.home, asset)):
        raise UserError(f"The folder of {asset} is gone, so materialise that first.")
    return cached_encoder(project, project.home.models / model.folder)


def _is_synthetic(test_set: HybridTestSet) -> bool:
    """Tell whether any query is extractive. Those resemble the training signal, and flatter a tuned model."""
    return any(question.generator == EXTRACTIVE and not question.edited for question in test_set.questions)


def _about(test_set: HybridTestSet) -> str:
    questions, cases = test_set.questions, test_set.cases
    generators = " and ".join(sorted({question.generator for question in questions}))
    return (
        f"{'Synthetic: ' if _is_synthetic(test_set) else ''}{len(questions)} questions ({generators}), "
        f"{sum(question.reviewed for question in questions)} reviewed by a person, "
        f"over {len(cases)} cases of {len({case.judgment for case in cases})} test judgments."
    )
