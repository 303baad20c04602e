"""corpus_statistics, citation_graph and casebase."""

from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.errors import TooLittleData, UserError
from scaleqa_dagster.files import atomic_path
from scaleqa_dagster.fingerprints import fingerprint
from scaleqa_dagster.law.models import CaseRecord, Edge
from scaleqa_dagster.pipeline.documents import update_stage
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.listing import read_listing
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.stages import CASES
from scaleqa_dagster.pipeline.workers import Workers
from scaleqa_dagster.tables import query, views, write_rows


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
    from scaleqa_dagster.law.graph import build_citation_graph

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


def build_casebase(project: Project) -> Built:
    home = project.home
    listed = read_listing(home)
    judgments = [judgment for judgment in read_judgments(home) if judgment.key in listed]
    rows = {judgment.key: listed[judgment.key] for judgment in judgments}
    with Workers(project.settings, len(rows)) as workers:
        works = sorted(update.work for update in update_stage(project, CASES, rows, workers))
    if failed := next((work for work in works if work.reason), None):
        raise UserError(f"No cases could be made of {rows[failed.key].file}: {failed.reason}.")
    count = sum(work.facts["cases"] for work in works)
    if not count:
        raise TooLittleData("no judgment has a sentence of running text")
    with views(home, "cases", JUDGMENTS) as database, atomic_path(home.table("casebase")) as temporary:
        cases = database.sql(
            f"SELECT file, split, cases.* EXCLUDE (key) FROM cases JOIN {DISTINCT} USING (key) "
            "ORDER BY key, start"
        )
        cases.write_parquet(str(temporary), compression="zstd")
    sql = "SELECT file, page, question, entities::TEXT AS entities, answer FROM casebase LIMIT 5"
    facts = {"cases": count, "generator": EXTRACTIVE, "preview": list(query(home, sql, "casebase"))}
    return Built(fingerprint(judgments, [work.version for work in works]), facts, [home.table("casebase")])
