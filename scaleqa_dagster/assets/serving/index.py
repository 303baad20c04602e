"""search_index: the tables, gathered into what a query reads."""

from collections import Counter, defaultdict

import pyarrow as pa
from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import (
    DISTINCT,
    JUDGMENTS,
    judgments_with_duplicates,
    other_keys,
    read_judgments,
)
from scaleqa_dagster.assets.corpus.standing import dissents_of, read_fallen_authorities, read_flags
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.serving.authorities import read_learnt_citations
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, views
from scaleqa_dagster.law.models import CaseRecord, Edge
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment, shown_title
from scaleqa_dagster.retrieval.manifest import MANIFEST
from scaleqa_dagster.text.models import Span

INDEX = "search_index"
PASSAGES = f"""
WITH prose AS (
    SELECT key, chunk AS number, list({{start: start, "end": "end", page: page}} ORDER BY start) AS spans
    FROM sentences WHERE prose GROUP BY key, chunk
), cases AS (
    SELECT judgment AS key, snippet AS text, any_value(question ORDER BY start) AS question,
        any_value(array_to_string(entities, ', ') ORDER BY start) AS entities
    FROM casebase GROUP BY ALL
)
SELECT key, text, page, start, "end", part, coalesce(spans, []) AS sentences, question, entities
FROM chunks JOIN {DISTINCT} USING (key) LEFT JOIN prose USING (key, number) LEFT JOIN cases USING (key, text)
ORDER BY key, number"""
VOICES = f"""
WITH passages AS (
    SELECT key, start, row_number() OVER (ORDER BY key, number) - 1 AS passage
    FROM chunks JOIN {DISTINCT} USING (key)
)
SELECT passage, voices.* EXCLUDE (key) FROM sentence_voices AS voices
ASOF JOIN passages ON voices.key = passages.key AND voices.start >= passages.start
ORDER BY passage, voices.start"""
TEXT_DETAILS = "SELECT key, warnings, page_starts, footnotes FROM judgment_text"
NO_CASES = """
CREATE VIEW casebase AS
SELECT '' AS judgment, '' AS snippet, 0 AS start, '' AS question, [''] AS entities WHERE false"""


class IndexSummary(BaseModel, frozen=True):
    """What the index holds, for `scaleqa status`."""

    judgments: int
    models: str  # In words.


def build_search_index(project: Project) -> Built:
    """Index every distinct judgment with the chosen models, and put that index in service."""
    home, passages = project.home, _passages(project.home)
    judgments = _judgments(home, Counter(passages["key"].to_pylist()))
    segmentations, selection = corpus_segmentations(project), read_selection(home)
    if selection is None:
        raise UserError("The result of serving_models is gone, so materialise that first.")
    manifest = build_index(
        home,
        judgments,
        passages.drop_columns("key"),
        segmentations,
        selection.in_service,
        project.settings,
        _voices(home),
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
    """Read what the index in service holds."""
    return read_result(home.result(INDEX), IndexSummary)


def _passages(home: Home) -> pa.Table:
    has_cases = home.table("casebase").exists()
    with views(home, "chunks", "sentences", JUDGMENTS, *["casebase"] * has_cases) as database:
        if not has_cases:
            database.execute(NO_CASES)
        return database.sql(PASSAGES).to_arrow_table()


def _voices(home: Home) -> pa.Table | None:
    if not home.stored_keys("sentence_voices"):
        return None
    with views(home, "chunks", "sentence_voices", JUDGMENTS) as database:
        return database.sql(VOICES).to_arrow_table()


def _judgments(home: Home, passages: Counter[str]) -> list[IndexedJudgment]:
    known, flags = {judgment.key: judgment for judgment in read_judgments(home)}, read_flags(home)
    texts = {row["key"]: row for row in query(home, TEXT_DETAILS, "judgment_text")}
    others = other_keys(judgments_with_duplicates(home).values())
    judgments, cited_as, citers = {}, read_learnt_citations(home), defaultdict(set)
    edges = read_rows(home.table("citation_graph"), Edge)
    fallen = read_fallen_authorities(home, edges, flags)
    for edge in edges:
        if edge.kind == "cites":
            citers[edge.target].add(edge.source)
    for row in query(home, "FROM case_records", "case_records"):
        if (key := row["key"]) not in passages:
            continue
        record, judgment = CaseRecord.model_validate(row), known[key]
        read = {
            "title": shown_title(judgment.as_read.title, judgment.case_number, judgment.file),
            "decided": judgment.as_read.decided,
            "as_read": None,
            "text_warnings": texts[key]["warnings"],
            "pages": [
                *((start, page) for page, start in enumerate(texts[key]["page_starts"], 1)),
                *((note["start"], note["page"]) for note in texts[key]["footnotes"]),
            ],
            "times_cited": len(citers[key]),
            "other_keys": others.get(key, []),
            "passages": passages[key],
            "parties": [party.name for party in record.parties],
            "reports": record.reported_as,
            "cited_as": cited_as.get(key, []),
            "cited": {
                reference: min((mention.start for mention in case.mentions), default=0)
                for case in record.cases_cited
                for reference in case.reports + case.case_numbers
            },
            "issues": [dict(place) for place in record.evidence if place.field == "questions_of_law"],
            "closing": _closing(record),
            "dissents": dissents_of(record),
            "fallen_authorities": fallen.get(key, []),
            "flags": flags.get(key, []),
        }
        indexed = IndexedJudgment.model_validate(dict(record) | dict(judgment) | read)
        judgments[key] = indexed.with_corrections(judgment.corrections)
    return [judgments[key] for key in passages]


def _closing(record: CaseRecord) -> list[Span]:
    spans = {(each.start, each.end) for each in record.evidence if each.field in ("conclusions", "order")}
    return [Span(start=start, end=end) for start, end in sorted(spans)]
