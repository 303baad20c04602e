"""search_index: the tables, gathered into what a query reads."""

from collections import Counter
from pathlib import PurePosixPath

from scaleqa_dagster.pipeline.glued_words import glued_words
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.serving import SERVING, chosen_models
from scaleqa_dagster.retrieval.index import IndexedJudgment
from scaleqa_dagster.retrieval.indexing import build_index
from scaleqa_dagster.retrieval.manifest import MANIFEST
from scaleqa_dagster.tables import views

PASSAGES = f"""
WITH prose AS (
    SELECT key, chunk AS number, list({{start: start, "end": "end", page: page}} ORDER BY start) AS spans
    FROM sentences WHERE prose GROUP BY key, chunk
)
SELECT key, text, page, start, "end", part, coalesce(spans, []) AS sentences
FROM chunks JOIN {DISTINCT} USING (key) LEFT JOIN prose USING (key, number)
ORDER BY key, number"""


def build_search_index(project: Project) -> Built:
    home = project.home
    with views(home, "chunks", "sentences", JUDGMENTS) as database:
        passages = database.sql(PASSAGES).to_arrow_table()
    by_key = {judgment.key: judgment for judgment in read_judgments(home)}
    judgments = []
    for key, count in Counter(passages["key"].to_pylist()).items():
        judgment = by_key[key]
        title = judgment.title or judgment.case_number or PurePosixPath(judgment.file).stem
        added = {"title": title, "passages": count}
        judgments.append(IndexedJudgment.model_validate(dict(judgment) | added))
    splits, models = glued_words(project), chosen_models(project)
    manifest = build_index(
        home, judgments, passages.drop_columns("key"), splits, models, project.settings.compute
    )
    facts = {
        "judgments": manifest.judgments,
        "passages": manifest.passages,
        "model": project.ledger.facts(SERVING)["model"],
    }
    return Built(manifest.folder, facts, [home.index / MANIFEST, home.index / manifest.folder])
