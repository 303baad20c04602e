"""search_index: the tables, gathered into what a query reads."""

from collections import defaultdict

import pyarrow as pa
from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates, other_keys
from scaleqa_dagster.assets.corpus.standing import read_fallen_authorities, read_flags
from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.rows import Judgment
from scaleqa_dagster.assets.serving.authorities import read_learnt_citations
from scaleqa_dagster.assets.serving.index_rows import read_indexed_judgments, read_passages, read_voices
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.models import Edge
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import MANIFEST, read_manifest

INDEX = "search_index"
SKETCHES = "SELECT key, sketch, corrected FROM judgment_text"


class IndexSummary(BaseModel, frozen=True):
    """What the index holds, for `scaleqa status`."""

    judgments: int
    models: str  # In words.


def build_search_index(project: Project) -> Built:
    """Index every distinct judgment with the chosen models, and put that index in service."""
    home, selection = project.home, read_selection(project.home)
    if selection is None:
        raise UserError("The result of serving_models is gone, so materialise that first.")
    copies = judgments_with_duplicates(home)
    distinct = [judgment for judgment in copies.values() if not judgment.duplicate_of]
    keys = [judgment.key for judgment in distinct]
    passages = read_passages(home, keys, with_cases=home.table("casebase").exists())
    manifest = build_index(
        home,
        _with_standing(home, read_indexed_judgments(home, distinct, passages), copies),
        passages.drop_columns("key"),
        corpus_segmentations(project),
        selection.in_service,
        project.settings,
        read_voices(home, keys) if home.stored_keys("sentence_voices") else None,
        _sketches(home, copies),
    )
    write_result(home.result(INDEX), IndexSummary(judgments=manifest.judgments, models=selection.description))
    metadata = {
        "judgments": manifest.judgments,
        "passages": manifest.passages,
        "model": selection.description,
    }
    return Built(
        manifest.folder, metadata, [home.index / MANIFEST, home.index / manifest.folder, home.result(INDEX)]
    )


def read_index_summary(home: Home) -> IndexSummary | None:
    """Read what the index in service holds, with its additions."""
    summary, manifest = read_result(home.result(INDEX), IndexSummary), read_manifest(home)
    if summary and manifest:
        return summary.model_copy(update={"judgments": summary.judgments + manifest.added})
    return summary


def _with_standing(
    home: Home, judgments: list[IndexedJudgment], copies: dict[str, Judgment]
) -> list[IndexedJudgment]:
    """Add what the rest of the corpus says of each judgment."""
    flags, cited_as, others = read_flags(home), read_learnt_citations(home), other_keys(copies.values())
    edges, citers = read_rows(home.table("citation_graph"), Edge), defaultdict(set)
    fallen = read_fallen_authorities(home, edges, flags)
    for edge in edges:
        if edge.kind == "cites":
            citers[edge.target].add(edge.source)
    return [
        judgment.model_copy(
            update={
                "times_cited": len(citers[judgment.key]),
                "other_keys": others.get(judgment.key, []),
                "cited_as": cited_as.get(judgment.key, []),
                "fallen_authorities": fallen.get(judgment.key, []),
                "flags": flags.get(judgment.key, []),
            }
        )
        for judgment in judgments
    ]


def _sketches(home: Home, copies: dict[str, Judgment]) -> pa.Table:
    """Give the sketch of each copy's text, and of any text that a correction replaced."""
    rows = []
    for row in query(home, SKETCHES, "judgment_text", keys=copies):
        rows.append({"key": row["key"], "sketch": row["sketch"]})
        if row["corrected"] and (basis := read_correction_basis(home, row["key"])) and basis.signature:
            rows.append({"key": row["key"], "sketch": basis.signature.sketch})
    return pa.Table.from_pylist(rows, pa.schema({"key": pa.string(), "sketch": pa.list_(pa.uint32())}))
