"""Each judgment's dissents and flags, from its record and the citation graph."""

from collections import defaultdict
from collections.abc import Collection

from scaleqa_dagster.assets.corpus.judgments import JUDGMENTS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.retrieval.standing import Flag, Standing
from scaleqa_dagster.text.models import Span

FLAGS = f"""
SELECT target, source, treatment, start, coalesce(title, case_number, file) AS title
FROM citation_graph JOIN {JUDGMENTS} ON source = key
WHERE resolved AND treatment NOT NULL ORDER BY decided, source"""


def read_flags(home: Home) -> dict[str, list[Flag]]:
    """Read, for each judgment, the negative treatments that others in the corpus gave it."""
    flags = defaultdict(list)
    if home.table("citation_graph").exists():
        for row in query(home, FLAGS, "citation_graph", JUDGMENTS):
            start = row["start"] or 0
            dissenting = Standing(dissents=_dissents(home, row["source"])).in_dissent(start, start + 1)
            flags[row["target"]].append(
                Flag(
                    treatment=row["treatment"], by=row["source"], by_title=row["title"], in_dissent=dissenting
                )
            )
    return flags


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
