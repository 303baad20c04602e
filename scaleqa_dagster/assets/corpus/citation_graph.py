"""citation_graph: who cites whom."""

from collections import Counter, defaultdict

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.tables import query, write_rows
from scaleqa_dagster.law.models import CaseMention, CaseRecord, Edge

RECORDS = """
SELECT * REPLACE ([each FOR each IN evidence IF each.field IN ('outcome', 'lower_court_numbers')] AS evidence)
FROM case_records"""


def build_graph(project: Project) -> Built:
    """Resolve every judgment's citations, and its decision below, to edges."""
    from scaleqa_dagster.law.citations.graph import build_citation_graph

    home = project.home
    read = {row["key"]: row for row in query(home, RECORDS, "case_records")}
    records = {
        judgment.key: CaseRecord.model_validate(read[judgment.key] | dict(judgment.fields))
        for judgment in read_judgments(home)
    }
    mentions = defaultdict(list)
    for row in query(home, "FROM case_mentions WHERE verdict NOT NULL", "case_mentions"):
        mentions[row["key"]].append(CaseMention.model_validate(row))
    edges = build_citation_graph(records, mentions)
    write_rows(home.table("citation_graph"), Edge, edges)
    citations = [edge for edge in edges if edge.kind == "cites"]
    named = {edge.target: edge for edge in citations}
    citers = Counter(target for _, target in sorted({(edge.source, edge.target) for edge in citations}))
    metadata = {
        "citations": len(citations),
        "to judgments in the corpus": sum(edge.resolved for edge in citations),
        "authorities": len(named),
        **Counter(str(verdict) for edge in edges if (verdict := edge.history or edge.treatment)),
        "appeals linked to the decision below": sum(e.resolved for e in edges if e.kind == "appeal from"),
        "most cited": [
            {"name": named[target].name, "citation": named[target].citation, "judgments": count}
            for target, count in citers.most_common(10)
        ],
    }
    return Built(fingerprint(edges), metadata, [home.table("citation_graph")])
