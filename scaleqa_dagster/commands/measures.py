"""Printing what a run made: its headline figures, and which of its files are out of date."""

from typing import TYPE_CHECKING

from scaleqa_dagster.commands import display

if TYPE_CHECKING:
    from scaleqa_dagster.engine.project import Project
    from scaleqa_dagster.evaluation.scores import Score
    from scaleqa_dagster.home.store import Home
    from scaleqa_dagster.research.status import Status

SNIPPET_ALONE = "[0, 1, 0]"


def show_outputs(project: "Project", status: "Status") -> None:
    """Print what a run came to, and the headline figures unless they are out of date."""
    from scaleqa_dagster.assets.evaluation.measurement import METRICS
    from scaleqa_dagster.defs.support.planning import out_of_date_assets

    behind = out_of_date_assets(project)
    records = filter(None, map(project.ledger.unpartitioned_record, behind))
    display.show_run(status, project.home, {project.home.root / file for r in records for file in r.files})
    if METRICS not in behind:
        show_headline(project.home)


def warn_if_out_of_date(project: "Project") -> None:
    """Say on standard error if today's judgments, settings or reviews would give other figures."""
    from scaleqa_dagster.assets.evaluation.measurement import METRICS
    from scaleqa_dagster.defs.support.planning import out_of_date_assets

    if METRICS in out_of_date_assets(project):
        display.show_aside("These figures are out of date. `scaleqa run` measures them again.")


def show_headline(home: "Home") -> None:
    """Print one row for each ranking. All have the same weights, so that none is picked for its score."""
    from scaleqa_dagster.assets.evaluation.measurement import METRICS, read_measurement
    from scaleqa_dagster.evaluation.scores import Score, at_headline_k
    from scaleqa_dagster.home.tables import read_rows

    if not (scores := at_headline_k(read_rows(home.table(METRICS), Score))):
        return
    weights = [score.weights for score in scores if score.weights]
    shown = SNIPPET_ALONE if SNIPPET_ALONE in weights else next(iter(weights), None)
    rows = [score for score in scores if score.weights in (None, shown)]
    width, k = max(len(row.label) for row in rows) + 2, rows[0].k
    lines = ["", f"{'':{width}}{f'Recall@{k} (95% interval)':27}F1@{k}"]
    lines += [f"{row.label:{width}}{_recall(row):27}{row.f1:.3f}{_spread(row)}" for row in rows]
    display.show_text("\n".join([*lines, read_measurement(home).text]))


def _recall(score: "Score") -> str:
    return f"{score.recall:.3f} ({score.recall_low:.3f} to {score.recall_high:.3f})"


def _spread(score: "Score") -> str:
    if score.recall_sd is None:
        return ""
    return f"  recall ±{score.recall_sd:.3f} over {len(score.recall_by_seed)} seeds"
