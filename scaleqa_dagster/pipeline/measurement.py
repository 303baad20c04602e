"""retrieval_metrics, retrieval_heatmaps and similarity_distributions."""

from pathlib import Path

from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.evaluation.comparison import SystemMetrics
from scaleqa_dagster.evaluation.hybrid import (
    HybridTestSet,
    Score,
    System,
    question_snippet_cosines,
    score_systems,
)
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.pipeline.models import cached_encoder, published_model
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.trials import stored_test_set
from scaleqa_dagster.settings import Models

METRICS = "retrieval_metrics"
RANKINGS = "ranking_metrics"
HEADLINE_K = 5


def build_metrics(project: Project) -> Built:
    trial = stored_test_set(project)
    scores, rankings = score_systems(trial, _systems(project))
    write_rows(project.home.table(RANKINGS), SystemMetrics, rankings)
    write_rows(project.home.table(METRICS), Score, scores)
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
    facts = {"about": _about(trial), f"recall at {k}": headline}
    return Built(
        fingerprint(scores, facts), facts, [project.home.table(METRICS), project.home.table(RANKINGS)]
    )


def build_heat_maps(project: Project) -> Built:
    from scaleqa_dagster.evaluation.figures import draw_heat_map

    scores = read_rows(project.home.table(METRICS), Score)
    about = project.ledger.facts(METRICS)["about"]
    figures = {measure: project.home.figure(f"{measure}_heat_map") for measure in ("recall", "f1")}
    for measure, figure in figures.items():
        draw_heat_map(figure, scores, measure, about)
    return Built(
        fingerprint(list(map(file_hash, figures.values()))), {"about": about}, list(figures.values())
    )


def build_similarities(project: Project) -> Built:
    from scaleqa_dagster.evaluation.figures import draw_similarities

    trial = stored_test_set(project)
    cosines = {
        system.name: question_snippet_cosines(trial.cases, system.inter) for system in _systems(project)
    }
    figure = project.home.figure("similarity_distributions")
    about = _about(trial)
    if any(case.generator == EXTRACTIVE for case in trial.cases):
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
    intra, inter = (
        cached_encoder(project, project.home.models / project.ledger.facts(asset)["folder"])
        for asset in ("intra_model", "inter_model")
    )
    return [*systems.values(), System("Tuned", intra, inter)]


def _is_synthetic(trial: HybridTestSet) -> bool:
    """Extractive queries resemble the training signal, which flatters a tuned model."""
    return any(question.generator == EXTRACTIVE and not question.edited for question in trial.questions)


def _about(trial: HybridTestSet) -> str:
    generators = " and ".join(sorted({question.generator for question in trial.questions}))
    return (
        f"{'Synthetic: ' if _is_synthetic(trial) else ''}{len(trial.questions)} questions ({generators}), "
        f"{sum(question.reviewed for question in trial.questions)} reviewed by a person, "
        f"over {len(trial.cases)} cases of {len({case.judgment for case in trial.cases})} test judgments."
    )
