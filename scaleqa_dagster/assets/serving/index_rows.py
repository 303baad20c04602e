"""The tables' rows in the shapes that the search index stores, for a whole build or for a few additions."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from scaleqa_dagster.assets.corpus.standing import dissents_of
from scaleqa_dagster.assets.rows import Judgment
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, views
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.retrieval.judgments import IndexedJudgment, shown_title
from scaleqa_dagster.text.models import Span

PASSAGES = """
WITH prose AS (
    SELECT key, chunk AS number, list({start: start, "end": "end", page: page} ORDER BY start) AS spans
    FROM sentences WHERE prose GROUP BY key, chunk
), cases AS (
    SELECT judgment AS key, snippet AS text, any_value(question ORDER BY start) AS question,
        any_value(array_to_string(entities, ', ') ORDER BY start) AS entities
    FROM casebase GROUP BY ALL
)
SELECT key, text, page, start, "end", part, coalesce(spans, []) AS sentences, question, entities
FROM chunks JOIN indexed USING (key) LEFT JOIN prose USING (key, number) LEFT JOIN cases USING (key, text)
ORDER BY key, number"""
VOICES = """
WITH passages AS (
    SELECT key, start, row_number() OVER (ORDER BY key, number) - 1 AS passage
    FROM chunks JOIN indexed USING (key)
)
SELECT passage, voices.* EXCLUDE (key) FROM sentence_voices AS voices
ASOF JOIN passages ON voices.key = passages.key AND voices.start >= passages.start
ORDER BY passage, voices.start"""
TEXT_DETAILS = "SELECT key, warnings, page_starts, footnotes FROM judgment_text"
NO_CASES = """
CREATE VIEW casebase AS
SELECT '' AS judgment, '' AS snippet, 0 AS start, '' AS question, [''] AS entities WHERE false"""


def read_passages(home: Home, keys: Collection[str], with_cases: bool) -> pa.Table:
    """Read these judgments' passages, in the order of their keys."""
    with _views_of(home, keys, "chunks", "sentences", *["casebase"] * with_cases) as database:
        if not with_cases:
            database.execute(NO_CASES)
        return database.sql(PASSAGES).to_arrow_table()


def read_voices(home: Home, keys: Collection[str]) -> pa.Table:
    """Read the voices of these judgments' sentences, each with the number of its passage."""
    with _views_of(home, keys, "chunks", "sentence_voices") as database:
        return database.sql(VOICES).to_arrow_table()


def read_indexed_judgments(
    home: Home, judgments: Sequence[Judgment], passages: pa.Table
) -> list[IndexedJudgment]:
    """Gather what each judgment with a passage says of itself, in the order of the passages."""
    known, sizes = {judgment.key: judgment for judgment in judgments}, Counter(passages["key"].to_pylist())
    texts = {row["key"]: row for row in query(home, TEXT_DETAILS, "judgment_text", keys=sizes)}
    indexed = {
        key: _indexed(known[key], CaseRecord.model_validate(row), texts[key], sizes[key])
        for row in query(home, "FROM case_records", "case_records", keys=sizes)
        for key in [row["key"]]
    }
    return [indexed[key] for key in sizes]


@contextmanager
def _views_of(home: Home, keys: Collection[str], *names: str) -> Iterator[duckdb.DuckDBPyConnection]:
    with views(home, *names, keys=keys) as database:
        database.register("indexed", pa.table({"key": list(keys)}))
        yield database


def _indexed(judgment: Judgment, record: CaseRecord, text: Mapping, passages: int) -> IndexedJudgment:
    read = {
        "title": shown_title(judgment.as_read.title, judgment.case_number, judgment.file),
        "decided": judgment.as_read.decided,
        "as_read": None,
        "text_warnings": text["warnings"],
        "pages": [
            *((start, page) for page, start in enumerate(text["page_starts"], 1)),
            *((note["start"], note["page"]) for note in text["footnotes"]),
        ],
        "times_cited": 0,
        "passages": passages,
        "parties": [party.name for party in record.parties],
        "reports": record.reported_as,
        "cited": {
            reference: min((mention.start for mention in case.mentions), default=0)
            for case in record.cases_cited
            for reference in case.reports + case.case_numbers
        },
        "issues": [dict(place) for place in record.evidence if place.field == "questions_of_law"],
        "closing": _closing(record),
        "dissents": dissents_of(record),
    }
    indexed = IndexedJudgment.model_validate(dict(record) | dict(judgment) | read)
    return indexed.with_corrections(judgment.corrections)


def _closing(record: CaseRecord) -> list[Span]:
    spans = {(each.start, each.end) for each in record.evidence if each.field in ("conclusions", "order")}
    return [Span(start=start, end=end) for start, end in sorted(spans)]
