"""retrieval_metrics, retrieval_heatmaps and similarity_distributions."""

from collections.abc import Sequence

from scaleqa_dagster.assets.casebase.test_set import read_caption, stored_test_set
from scaleqa_dagster.assets.evaluation.measurement import METRICS, describe_measurement, read_measurement
from scaleqa_dagster.assets.evaluation.search import search_scores
from scaleqa_dagster.assets.evaluation.systems import measured_systems, measured_tunings
from scaleqa_dagster.assets.models.trained import MADE_FROM, STATIC, MadeFrom
from scaleqa_dagster.assets.serving.selection import Selection, read_selection
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.captions import is_synthetic
from scaleqa_dagster.evaluation.comparison import BM25, SEARCH, SystemMetrics
from scaleqa_dagster.evaluation.hybrid import (
    HybridTestSet,
    Run,
    System,
    bm25_scores,
    question_snippet_cosines,
    score_runs,
    weighted_runs,
)
from scaleqa_dagster.evaluation.scores import Score, at_headline_k, cut_offs
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows

RANKINGS = "ranking_metrics"
RUNS = "ranked_cases"


def build_metrics(project: Project, today: MadeFrom) -> Built:
    """Rank the test set's cases by BM25, by search and with each model, and score the rankings."""
    home, settings, test_set = project.home, project.settings.evaluation, stored_test_set(project)
    if not (selection := read_selection(home)):
        raise UserError("The result of serving_models is gone, so materialise that first.")
    systems, ks = measured_systems(project), cut_offs(settings.k, len(test_set.cases))
    runs = [
        test_set.run(bm25_scores(test_set), ks[-1], BM25),
        test_set.run(search_scores(project, test_set, selection.in_service), ks[-1], SEARCH),
        *(run for system in systems for run in weighted_runs(test_set, system, settings.weights, ks[-1])),
    ]
    scores, rankings = score_runs(runs, ks, test_set.seed)
    notes = [*_notes_on_rows(test_set, selection, systems), *_notes_on_stale_rows(home, today)]
    caption = " ".join([read_caption(home).text, *notes])
    measurement = describe_measurement(project, caption, test_set, systems)
    write_rows(home.table(RUNS), Run, runs)
    write_rows(home.table(RANKINGS), SystemMetrics, rankings)
    write_rows(home.table(METRICS), Score, scores)
    write_result(home.result(METRICS), measurement)
    headline = at_headline_k(scores)
    recalls = [
        {
            "model": s.label,
            "recall": round(s.recall, 3),
            "95% interval": f"{s.recall_low:.3f} to {s.recall_high:.3f}",
        }
        for s in headline
    ]
    return Built(
        fingerprint(scores, rankings, caption),
        {"about": caption, f"recall at {headline[0].k}": recalls},
        [*map(home.table, (METRICS, RANKINGS, RUNS)), home.result(METRICS)],
    )


def build_heat_maps(project: Project) -> Built:
    """Draw Recall@K and F1@K by model and weights."""
    from scaleqa_dagster.evaluation.figures import draw_heat_map

    scores = read_rows(project.home.table(METRICS), Score)
    about = read_measurement(project.home).text
    figures = {measure: project.home.figure(f"{measure}_heat_map") for measure in ("recall", "f1")}
    for measure, figure in figures.items():
        draw_heat_map(figure, scores, measure, about)
    return Built(
        fingerprint(list(map(file_hash, figures.values()))), {"about": about}, list(figures.values())
    )


def build_similarities(project: Project) -> Built:
    """Draw each model's cosines of a question with its own snippet, and with another."""
    from scaleqa_dagster.evaluation.figures import draw_similarities

    cases = stored_test_set(project).cases
    first_seeds: dict[str, System] = {}
    for system in measured_systems(project):
        first_seeds.setdefault(system.name, system)
    cosines = {name: question_snippet_cosines(cases, system.inter) for name, system in first_seeds.items()}
    figure = project.home.figure("similarity_distributions")
    generators = sorted({case.generator for case in cases})
    about = f"The {len(cases)} ranked cases, each with its own question ({' and '.join(generators)})."
    if EXTRACTIVE in generators:
        about += " An extractive case's question is a sentence of its own snippet."
    draw_similarities(figure, cosines, about)
    means = [
        {"model": name, "own snippet": round(float(own.mean()), 3), "another": round(float(other.mean()), 3)}
        for name, (own, other) in cosines.items()
    ]
    return Built(file_hash(figure), {"about": about, "mean cosines": means}, [figure])


def _notes_on_rows(test_set: HybridTestSet, selection: Selection, systems: Sequence[System]) -> list[str]:
    """Say what Search is made of, and what each tuned row is held against."""
    notes = [f"{SEARCH} is the product's passage search over these cases, by {selection.description}."]
    if (selection.in_service.static or "").startswith(STATIC) and is_synthetic(test_set):
        notes.append("Its token vectors have seen the withheld sentences, which flatters it.")
    for rival in dict.fromkeys(system.rival for system in systems if system.rival):
        names = dict.fromkeys(system.name for system in systems if system.rival == rival)
        notes.append(f"{rival} is the control of {', '.join(names)}, with the same prompts.")
    return notes


def _notes_on_stale_rows(home: Home, today: MadeFrom) -> list[str]:
    stale = dict.fromkeys(
        tuning.name
        for tuning in measured_tunings(home)
        if read_result(home.models / tuning.inter / MADE_FROM, MadeFrom) != today
    )
    return [f"Trained on other judgments or by other code than today's: {', '.join(stale)}."] if stale else []
