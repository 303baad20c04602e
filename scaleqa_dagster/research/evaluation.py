"""Measuring search on a user's own labelled queries."""

from pathlib import Path
from tempfile import TemporaryDirectory

from scaleqa_dagster.assets.models.folders import cached_encoder, published_model, read_training_record
from scaleqa_dagster.assets.models.trained import INTER
from scaleqa_dagster.assets.serving.labels import read_labels
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.comparison import SystemMetrics, compare
from scaleqa_dagster.evaluation.labelled import rank_queries
from scaleqa_dagster.evaluation.report import write_report
from scaleqa_dagster.evaluation.scores import cut_offs, scores_at_each_k
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.manifest import additions_notes


def evaluate_queries(project: Project, file: Path, models: bool, report: Path | None) -> list[SystemMetrics]:
    """Score search and its parts beside BM25. `models` adds the transformers, and `report` writes a page."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--report takes a name that ends in .html, and {report} does not.")
    seed, index = project.settings.seed, Index.open(project.home)
    queries, unknown = read_labels(project.home, file)
    indexed = set(index.places)
    if unknown:
        raise UserError(" ".join([unknown[0], *additions_notes(index.manifest)]))
    if late := next((query for query in queries if not indexed.issuperset(query.relevant)), None):
        raise UserError(
            f"{file}: Query {late.id} names a judgment that is not indexed yet. Use `scaleqa run`."
        )
    ranks, rivals = rank_queries(index, queries, _transformers(project) if models else {}, seed)
    rows = compare(ranks, rivals, seed)
    if report:
        from scaleqa_dagster.evaluation.figures import draw_heat_map

        about = f"{len(queries)} queries of {file.name}, over {len(indexed)} judgments."
        ks = cut_offs(project.settings.evaluation.k, len(indexed))
        scores = [each for name in ranks for each in scores_at_each_k(name, ranks[name], ks, seed)]
        with TemporaryDirectory() as folder:
            draw_heat_map(figure := Path(folder) / "recall.png", scores, "recall", about)
            write_report(report, "queries.html", about=about, rows=rows, heat_map=figure)
    return rows


def _transformers(project: Project) -> dict[str, Encoder]:
    """Open the base model, and the newest inter_model that each recipe has made from it."""
    folders = {"base": published_model(project)}
    for folder in sorted(project.home.models.glob(f"{INTER}-*"), key=lambda path: path.name.split("-")[-1]):
        if (record := read_training_record(folder)).base == project.settings.models.base:
            folders[f"tuned on {record.settings.get('recipe', 'triplets')}"] = folder
    return {name: cached_encoder(project, folder) for name, folder in folders.items()}
