"""Each judgment's dissents and flags, from its record and the citation graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from scaleqa_dagster.assets.corpus.judgments import JUDGMENTS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.models import CaseMention, CaseRecord, Edge
from scaleqa_dagster.law.treatments.weighing import APPROVING
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.standing import FallenAuthority, Flag, Standing, gravest_first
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


def read_fallen_authorities(
    home: Home, edges: Iterable[Edge], flags: Mapping[str, list[Flag]]
) -> dict[str, list[FallenAuthority]]:
    """Find, by judgment, the passages that cite or quote a case which another court rejected.

    A judgment that itself rejects the case, or tells of its fate, needs no such caution.
    """
    fallen = defaultdict(list)
    for edge in edges:
        flag = next((each for each in flags.get(edge.target, []) if each.is_rejection), None)
        is_aware = edge.history or edge.treatment not in (None, "followed", "distinguished")
        if not flag or is_aware or edge.kind != "cites":
            continue
        mentions = read_rows(home.table("case_mentions", edge.source), CaseMention)
        voices = read_rows(home.table("sentence_voices", edge.source), SentenceVoice)
        for mention in (each for each in mentions if each.case in edge.cases):
            quoted = (
                each.end
                for each in voices
                if each.lead_in and mention.start < each.lead_in.end <= mention.end
            )
            name = edge.name or edge.citation or "a case"
            end = max(quoted, default=mention.end)
            fallen[edge.source].append(FallenAuthority(start=mention.start, end=end, name=name, flag=flag))
    return fallen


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
