"""Each judgment's dissents and flags, from its record and the citation graph."""

from collections import defaultdict
from collections.abc import Collection

from scaleqa_dagster.assets.corpus.judgments import JUDGMENTS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.models import CaseRecord, Edge
from scaleqa_dagster.law.treatments.weighing import APPROVING
from scaleqa_dagster.retrieval.standing import Flag, Standing, gravest_first
from scaleqa_dagster.text.models import Span

FLAGS = f"""
SELECT citation_graph AS edge, coalesce(title, case_number, file) AS title, court, year(decided) AS year
FROM citation_graph JOIN {JUDGMENTS} ON source = key
WHERE concat(*COLUMNS('^(treatment|history)$')) <> ''"""


def read_flags(home: Home) -> dict[str, list[Flag]]:
    """Read the flags on each authority, held or not, by its identifier in the citation graph."""
    flags = defaultdict(list)
    if home.table("citation_graph").exists():
        for row in query(home, FLAGS, "citation_graph", JUDGMENTS):
            edge = Edge.model_validate(row["edge"])
            if (verdict := edge.history or edge.treatment) and verdict not in APPROVING:
                shown = edge.model_dump(include=set(Flag.model_fields))
                by = {
                    "by": edge.source,
                    "by_title": row["title"],
                    "by_court": row["court"],
                    "by_year": row["year"],
                }
                flags[edge.target].append(Flag.model_validate(shown | by | {"treatment": verdict}))
    return {target: gravest_first(each) for target, each in flags.items()}


def standings(home: Home, keys: Collection[str]) -> dict[str, Standing]:
    """Gather the dissents and flags of these judgments."""
    flags = read_flags(home)
    return {key: Standing(dissents=_dissents(home, key), flags=flags.get(key, [])) for key in keys}


def dissents_of(record: CaseRecord) -> list[Span]:
    """Find the spans of a record's dissenting opinions."""
    return [Span(start=each.start, end=each.end) for each in record.opinions if each.kind == "dissenting"]


def _dissents(home: Home, key: str) -> list[Span]:
    records = read_rows(home.table("case_records", key), CaseRecord)
    return [span for record in records for span in dissents_of(record)]
