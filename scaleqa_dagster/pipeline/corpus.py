"""corpus_statistics and citation_graph."""

from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.tables import query, views, write_rows
from scaleqa_dagster.law.models import CaseRecord, Edge
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.project import Built, Project


class Size(BaseModel, frozen=True):
    key: str
    sentences: int
    words: int


def build_statistics(project: Project) -> Built:
    from scaleqa_dagster.evaluation.figures import draw_corpus

    home = project.home
    with views(home, "sentences", JUDGMENTS) as database:
        database.execute(
            "CREATE TABLE lengths AS SELECT key, len(string_split(text, ' ')) AS words "
            f"FROM sentences JOIN {DISTINCT} USING (key) WHERE prose"
        )
        words = database.execute("SELECT words FROM lengths").fetchnumpy()["words"]
        sizes = database.sql(
            "SELECT key, count(*) AS sentences, sum(words) AS words FROM lengths GROUP BY key ORDER BY key"
        ).to_arrow_table()
    if not len(words):
        raise TooLittleData("no judgment has a sentence of running text")
    table, figure = home.table("corpus_statistics"), home.figure("corpus_statistics")
    rows = [Size(**row) for row in sizes.to_pylist()]
    write_rows(table, Size, rows)
    draw_corpus(figure, sizes["sentences"].to_numpy(), words)
    courts = Counter(judgment.court or "unknown" for judgment in read_judgments(home))
    facts = {
        "judgments": courts.total(),
        "sentences": len(words),
        "words": int(words.sum()),
        "courts": [{"court": court, "judgments": count} for court, count in courts.most_common()],
    }
    return Built(fingerprint(rows, facts), facts, [table, figure])


def build_graph(project: Project) -> Built:
    from scaleqa_dagster.law.citations.graph import build_citation_graph

    home = project.home
    read = {
        row["key"]: row
        for row in query(home, "SELECT * EXCLUDE (evidence) FROM case_records", "case_records")
    }
    records = {
        judgment.key: CaseRecord.model_validate(read[judgment.key] | {"decided": judgment.decided})
        for judgment in read_judgments(home)
    }
    edges = build_citation_graph(records)
    write_rows(home.table("citation_graph"), Edge, edges)
    citations = [edge for edge in edges if edge.kind == "cites"]
    named = {edge.target: edge for edge in citations}
    citers = Counter(target for _, target in sorted({(edge.source, edge.target) for edge in citations}))
    facts = {
        "citations": len(citations),
        "to judgments in the corpus": sum(edge.resolved for edge in citations),
        "authorities": len(named),
        "flagged": sum(edge.treatment is not None for edge in citations),
        "appeals linked to the decision below": sum(e.resolved for e in edges if e.kind == "appeal from"),
        "most cited": [
            {"name": named[target].name, "citation": named[target].citation, "judgments": count}
            for target, count in citers.most_common(10)
        ],
    }
    return Built(fingerprint(edges), facts, [home.table("citation_graph")])
