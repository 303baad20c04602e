"""search_index: the tables, gathered into what a query reads."""

from collections import Counter, defaultdict
from pathlib import PurePosixPath

import pyarrow as pa

from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, views
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.law.models import CaseRecord, Edge
from scaleqa_dagster.pipeline.glued_words import glued_words
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.serving import SERVING, chosen_models
from scaleqa_dagster.pipeline.standing import dissents_of, read_flags
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import MANIFEST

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
NO_CASES = """
CREATE VIEW casebase AS
SELECT '' AS judgment, '' AS snippet, 0 AS start, '' AS question, [''] AS entities WHERE false"""


def build_search_index(project: Project) -> Built:
    home, passages = project.home, _passages(project.home)
    judgments = _judgments(home, Counter(passages["key"].to_pylist()))
    splits, models = glued_words(project), chosen_models(project)
    manifest = build_index(home, judgments, passages.drop_columns("key"), splits, models, project.settings)
    facts = {
        "judgments": manifest.judgments,
        "passages": manifest.passages,
        "model": project.ledger.facts(SERVING)["model"],
    }
    return Built(manifest.folder, facts, [home.index / MANIFEST, home.index / manifest.folder])


def _passages(home: Home) -> pa.Table:
    has_cases = home.table("casebase").exists()
    with views(home, "chunks", "sentences", JUDGMENTS, *["casebase"] * has_cases) as database:
        if not has_cases:
            database.execute(NO_CASES)
        return database.sql(PASSAGES).to_arrow_table()


def _judgments(home: Home, passages: Counter[str]) -> list[IndexedJudgment]:
    known, flags = {judgment.key: judgment for judgment in read_judgments(home)}, read_flags(home)
    judgments, cited_as = {}, defaultdict(set)
    targets = defaultdict(list)
    for edge in read_rows(home.table("citation_graph"), Edge):
        if edge.resolved and edge.target in known:
            targets[edge.source, edge.start].append(edge.target)
    for row in query(home, "FROM case_records", "case_records"):
        if (key := row["key"]) not in passages:
            continue
        record, judgment = CaseRecord.model_validate(row), known[key]
        for case in record.cases_cited:
            for mention in case.mentions:
                for target in targets.get((key, mention.start), []):
                    if case.name and same_case_name(case.name, known[target].title or ""):
                        cited_as[target].update(case.reports)
        read = {
            "title": judgment.title or judgment.case_number or PurePosixPath(judgment.file).stem,
            "passages": passages[key],
            "parties": [party.name for party in record.parties],
            "reports": record.reported_as,
            "cited": {
                reference: min((mention.start for mention in case.mentions), default=0)
                for case in record.cases_cited
                for reference in case.reports + case.case_numbers
            },
            "issues": [dict(place) for place in record.evidence if place.field == "questions_of_law"],
            "dissents": dissents_of(record),
            "flags": flags.get(key, []),
        }
        judgments[key] = IndexedJudgment.model_validate(dict(record) | dict(judgment) | read)
    return [judgments[key].model_copy(update={"cited_as": sorted(cited_as[key])}) for key in passages]
