"""The measured figures, each question's scores, and TREC files from which others can work them out again."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scaleqa_dagster.assets.casebase.test_set import stored_test_set
from scaleqa_dagster.assets.evaluation.measurement import METRICS, read_measurement, test_set_version
from scaleqa_dagster.assets.evaluation.metrics import RUNS
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.comparison import K
from scaleqa_dagster.evaluation.hybrid import HybridTestSet, Run
from scaleqa_dagster.evaluation.metrics import f1_at, ndcg_at, pad_ranks, recall_at, reciprocal_rank
from scaleqa_dagster.evaluation.scores import Score
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.research.made import new_folder, require_made


def export_metrics(project: Project) -> Iterator[dict[str, Any]]:
    """Yield each cell of the heat maps, with the settings and the versions that it was measured with."""
    require_made(project, METRICS)
    measurement = read_measurement(project.home)
    common = measurement.model_dump(include={"test_set", "settings", "versions"})
    for score in read_rows(project.home.table(METRICS), Score):
        trainings = measurement.trainings.get(score.model, [])
        yield {
            **_named(score),
            **score.model_dump(exclude={"model", "weights"}),
            "questions": measurement.questions,
            "seeds": [training.seed for training in trainings],
            "trainings": trainings,
            "about": measurement.text,
            **common,
        }


def export_scores(project: Project) -> Iterator[dict[str, Any]]:
    """Yield each question's scores under each ranking and seed."""
    test_set, runs = _measured(project)
    ks = sorted({score.k for score in read_rows(project.home.table(METRICS), Score)})
    for run in runs:
        ranks = pad_ranks(run.ranks)
        recall, f1 = ({k: measure(ranks, k).tolist() for k in ks} for measure in (recall_at, f1_at))
        ndcg, mrr = (measure(ranks, K).tolist() for measure in (ndcg_at, reciprocal_rank))
        for row, question in enumerate(test_set.questions):
            yield _named(run) | {
                "seed": run.seed,
                "id": question.id,
                "ranks": run.ranks[row],
                "recall": {k: recall[k][row] for k in ks},
                "f1": {k: f1[k][row] for k in ks},
                "ndcg_at_10": ndcg[row],
                "mrr_at_10": mrr[row],
            }


def write_trec(project: Project, folder: Path) -> int:
    """Write qrels.txt and a run file for each ranking and seed into a new folder, and count the runs.

    A run's scores count its ranks down, since each reader would break real ties in its own way.
    """
    test_set, runs = _measured(project)
    ids, cases = [question.id for question in test_set.questions], [case.id for case in test_set.cases]
    qrels = (f"{id} 0 {cases[at]} 1\n" for id, own in zip(ids, test_set.sources, strict=True) for at in own)
    with new_folder(folder) as temporary:
        write_text(temporary / "qrels.txt", "".join(qrels))
        for run in runs:
            seed = "" if run.seed is None else f" seed{run.seed}"
            name = re.sub(r"[^\w.-]+", "_", run.label + seed).strip("_")
            lines = (
                f"{id} Q0 {cases[at]} {rank} {len(top) + 1 - rank} {name}\n"
                for id, top in zip(ids, run.top, strict=True)
                for rank, at in enumerate(top, start=1)
            )
            write_text(temporary / "runs" / f"{name}.txt", "".join(lines))
    return len(runs)


def _named(row: Score | Run) -> dict[str, Any]:
    return {"ranking": row.model, "weights": row.weights and json.loads(row.weights)}


def _measured(project: Project) -> tuple[HybridTestSet, list[Run]]:
    """Read the rankings with the test set that they are of, or refuse if that has changed since."""
    require_made(project, METRICS)
    test_set = stored_test_set(project)
    if read_measurement(project.home).test_set != test_set_version(test_set):
        raise UserError("The test set has changed since it was measured. `scaleqa run` measures it again.")
    return test_set, read_rows(project.home.table(RUNS), Run)
