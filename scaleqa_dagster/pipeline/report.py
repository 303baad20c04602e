"""evaluation_report, and the same for a user's own queries."""

from pathlib import Path
from tempfile import TemporaryDirectory

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.comparison import SystemMetrics, compare
from scaleqa_dagster.evaluation.hybrid import scores_at_each_k
from scaleqa_dagster.evaluation.labelled import rank_queries
from scaleqa_dagster.evaluation.lebse import FEWEST_PAIRS, FEWEST_TOPICS, Comparison, anisotropy, pair_auroc
from scaleqa_dagster.evaluation.report import write_report
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.pipeline.citing import appeal_pairs, openings, pairs_within
from scaleqa_dagster.pipeline.judgments import read_judgments
from scaleqa_dagster.pipeline.labels import read_labels
from scaleqa_dagster.pipeline.measurement import METRICS, RANKINGS
from scaleqa_dagster.pipeline.models import cached_encoder, published_model, read_record
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.recipes import CITATION, INTER, INTRA
from scaleqa_dagster.pipeline.static_model import STATIC
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.index import Index

TRAINED = (STATIC, INTRA, INTER, CITATION)
FIGURES = ("retrieval_heatmaps", "similarity_distributions")
MOST_OPENINGS = 600


def build_report(project: Project) -> Built:
    home, ledger = project.home, project.ledger
    comparisons, table = _lebse_measures(project), home.table("citation_metrics")
    write_rows(table, Comparison, comparisons)
    works = {name: ledger.whole(name) for name in (*TRAINED, METRICS, *FIGURES)}
    made = {name for name, work in works.items() if work and work.version}
    skipped = {
        name: None if name in made else (work and work.reason) or "it has not been run yet"
        for name, work in works.items()
    }
    skipped[METRICS] = next(filter(None, map(skipped.get, (METRICS, *FIGURES))), None)
    rows = [] if skipped[METRICS] else read_rows(home.table(RANKINGS), SystemMetrics)
    write_report(
        home.report,
        "models.html",
        base=project.settings.models.base,
        about=ledger.facts(METRICS).get("about"),
        rows=rows,
        comparisons=comparisons,
        enough=f"it takes {FEWEST_PAIRS}, and for AUROC from {FEWEST_TOPICS} authorities",
        trainings={name: ledger.facts(name) for name in TRAINED},
        figures={figure.stem: figure for figure in home.figures.glob("*.png")},
        skipped=skipped,
    )
    measures = [
        {name: round(value, 3) if isinstance(value, float) else value for name, value in each}
        for each in comparisons
    ]
    version = fingerprint(comparisons, rows, [work and work.version for work in works.values()])
    return Built(version, {"LeBSE's measures": measures}, [home.report, table])


def evaluate_queries(project: Project, file: Path, models: bool, report: Path | None) -> list[SystemMetrics]:
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--report takes a name that ends in .html, and {report} does not.")
    seed, index = project.settings.seed, Index.open(project.home)
    queries, unknown = read_labels(project.home, file)
    indexed = set(index.places)
    if unknown:
        raise UserError(unknown[0])
    if late := next((query for query in queries if not indexed.issuperset(query.relevant)), None):
        raise UserError(
            f"{file}: Query {late.id} names a judgment that is not indexed yet. Use `scaleqa run`."
        )
    ranks, rivals = rank_queries(index, queries, _transformers(project) if models else {}, seed)
    rows = compare(ranks, rivals, seed)
    if report:
        from scaleqa_dagster.evaluation.figures import draw_heat_map

        about = f"{len(queries)} queries of {file.name}, over {len(indexed)} judgments."
        scores = [
            each for name in ranks for each in scores_at_each_k(ranks[name], len(indexed), name, None, seed)
        ]
        with TemporaryDirectory() as folder:
            draw_heat_map(figure := Path(folder) / "recall.png", scores, "recall", about)
            write_report(report, "queries.html", about=about, rows=rows, heat_map=figure)
    return rows


def _transformers(project: Project) -> dict[str, Encoder]:
    """The base model, and the newest inter_model that each recipe has made from it."""
    folders = {"base": published_model(project)}
    for folder in sorted(project.home.models.glob(f"{INTER}-*"), key=lambda path: path.name.split("-")[-1]):
        if (record := read_record(folder)).base == project.settings.models.base:
            folders[f"tuned on {record.settings.get('recipe', 'triplets')}"] = folder
    return {name: cached_encoder(project, folder) for name, folder in folders.items()}


def _lebse_measures(project: Project) -> list[Comparison]:
    home, seed, tuned = project.home, project.settings.seed, project.ledger.facts(CITATION).get("folder")
    folders = [published_model(project), *([home.models / tuned] if tuned else [])]
    encoders = [cached_encoder(project, folder) for folder in folders]
    keys = sorted((row.key for row in read_judgments(home) if row.split == "test"), key=fingerprint)
    texts = list(openings(home, keys[:MOST_OPENINGS]).values())
    return [
        pair_auroc("Citation AUROC, on test judgments", pairs_within(project, "test")[0], encoders, seed),
        pair_auroc("AUROC of an appeal and the decision below", appeal_pairs(home), encoders, seed),
        anisotropy("Anisotropy, on test judgments", texts, encoders, seed),
    ]
