"""evaluation_report: everything that was measured, as one HTML page."""

from scaleqa_dagster.assets.casebase.test_set import read_caption
from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.evaluation.measurement import METRICS, read_measurement
from scaleqa_dagster.assets.evaluation.metrics import RANKINGS
from scaleqa_dagster.assets.models.citation_pairs import appeal_pairs, openings, pairs_within
from scaleqa_dagster.assets.models.folders import cached_encoder, published_model, read_training_record
from scaleqa_dagster.assets.models.trained import CITATION, INTER, INTRA, STATIC, read_trained_model
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.comparison import SystemMetrics
from scaleqa_dagster.evaluation.lebse import FEWEST_PAIRS, FEWEST_TOPICS, Comparison, anisotropy, pair_auroc
from scaleqa_dagster.evaluation.report import write_report
from scaleqa_dagster.evaluation.scores import Score, at_headline_k
from scaleqa_dagster.home.tables import read_rows, write_rows

TRAINED = (STATIC, INTRA, INTER, CITATION)
FIGURES = ("retrieval_heatmaps", "similarity_distributions")
MOST_OPENINGS = 600


def build_report(project: Project) -> Built:
    """Write the figures as one page, with LeBSE's measures if citation_model is asked for."""
    home = project.home
    table = home.table("citation_metrics")
    comparisons = _lebse_measures(project) if project.settings.training.citations else []
    write_rows(table, Comparison, comparisons)
    records = {name: project.ledger.unpartitioned_record(name) for name in (*TRAINED, METRICS, *FIGURES)}
    skipped = {
        name: record.reason if record else "it has not been run yet" for name, record in records.items()
    }
    skipped[METRICS] = next(filter(None, map(skipped.get, (METRICS, *FIGURES))), None)
    rows = [] if skipped[METRICS] else read_rows(home.table(RANKINGS), SystemMetrics)
    headline = at_headline_k(read_rows(home.table(METRICS), Score)) if rows else []
    measurement = read_measurement(home)
    models = {name: None if skipped[name] else read_trained_model(home, name) for name in TRAINED}
    write_report(
        home.report,
        "models.html",
        base=project.settings.models.base,
        measurement=measurement,
        headline=headline,
        left_out=read_caption(home).left_out if rows else [],
        rows=rows,
        comparisons=comparisons,
        enough=f"it takes {FEWEST_PAIRS}, and for AUROC from {FEWEST_TOPICS} authorities",
        trainings={
            name: model and read_training_record(home.models / model.folder) for name, model in models.items()
        },
        figures={figure.stem: figure for figure in home.figures.glob("*.png")},
        skipped=skipped,
    )
    measures = [
        {name: round(value, 3) if isinstance(value, float) else value for name, value in each}
        for each in comparisons
    ]
    version = fingerprint(comparisons, rows, [record and record.version for record in records.values()])
    return Built(version, {"LeBSE's measures": measures}, [home.report, table])


def _lebse_measures(project: Project) -> list[Comparison]:
    home, seed, tuned = project.home, project.settings.seed, read_trained_model(project.home, CITATION)
    folders = [published_model(project), *([home.models / tuned.folder] if tuned else [])]
    encoders = [cached_encoder(project, folder) for folder in folders]
    keys = sorted((row.key for row in read_judgments(home) if row.split == "test"), key=fingerprint)
    texts = list(openings(home, keys[:MOST_OPENINGS]).values())
    return [
        pair_auroc("Citation AUROC, on test judgments", pairs_within(project, "test")[0], encoders, seed),
        pair_auroc("AUROC of an appeal and the decision below", appeal_pairs(home), encoders, seed),
        anisotropy("Anisotropy, on test judgments", texts, encoders, seed),
    ]
