"""The citation graph: who cites whom, how, and which decision each appeal came from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from scaleqa_dagster.law.citations.authorities import (
    OUTSIDE,
    Authority,
    Identification,
    held_authority,
    identify_authorities,
)
from scaleqa_dagster.law.citations.resolution import CitationResolver
from scaleqa_dagster.law.models import CaseMention, CaseRecord, Edge, History
from scaleqa_dagster.law.treatments.hierarchy import seniority
from scaleqa_dagster.law.treatments.history import history_below
from scaleqa_dagster.law.treatments.weighing import decisive_mention


def build_citation_graph(
    records: Mapping[str, CaseRecord], mentions: Mapping[str, list[CaseMention]] | None = None
) -> list[Edge]:
    """One edge for each judgment and each authority that it cites or decision that it reviews.

    `mentions` has, for each judgment, at least the mentions that give a verdict.
    """
    resolver = CitationResolver(records)
    cited: dict[tuple[str, str], list[Identification]] = defaultdict(list)
    by_number: dict[str, Authority] = {}
    for each in identify_authorities(resolver):
        cited[each.source, each.authority.target].append(each)
        if not each.matched_by:
            by_number |= dict.fromkeys(
                records[each.source].cases_cited[each.case].case_numbers, each.authority
            )
    edges = [
        _citation(records, same, (mentions or {}).get(source, [])) for (source, _), same in cited.items()
    ]
    edges += {(edge.source, edge.target): edge for edge in _appeals(resolver, by_number)}.values()
    return sorted(edges, key=lambda edge: (edge.source, edge.kind, edge.target))


def _citation(
    records: Mapping[str, CaseRecord], same: list[Identification], mentions: list[CaseMention]
) -> Edge:
    """Give the edge for the cited cases of one judgment that all mean one authority."""
    source, position, authority, matched_by = min(same, key=lambda each: each.case)
    record, positions = records[source], sorted(each.case for each in same)
    mention = decisive_mention(positions, mentions)
    passage = mention or next(iter(record.cases_cited[position].mentions), None)
    return Edge(
        source=source,
        kind="cites",
        resolved=matched_by is not None,
        matched_by=matched_by,
        **authority._asdict(),
        cases=positions,
        **(_treatment(record, mention, records.get(authority.target)) if mention else {}),
        passage=passage.text if passage else None,
        page=passage.page if passage else None,
        start=passage.start if passage else None,
        end=passage.end if passage else None,
    )


def _treatment(record: CaseRecord, mention: CaseMention, held: CaseRecord | None) -> dict[str, Any]:
    field = "history" if mention.verdict in get_args(History) else "treatment"
    if mention.is_reported:
        case = None if mention.reported_of is None else record.cases_cited[mention.reported_of]
        return {
            field: mention.verdict,
            "is_reported": True,
            "reported_of": case and (case.name or case.citation),
        }
    standing = seniority(record, record.cases_cited[mention.case], held)
    cannot_overrule = mention.verdict == "overruled" and standing in ("lower", "foreign")
    return {field: "not followed" if cannot_overrule else mention.verdict, "seniority": standing}


def _appeals(resolver: CitationResolver, by_number: Mapping[str, Authority]) -> Iterator[Edge]:
    """Link each appeal to the decision below, if the corpus has it or it is the Court of Appeal's.

    A trial court's number alone is no node, since every town reuses it.
    """
    for source, record in resolver.records.items():
        places = {(place.field, place.item): place for place in record.evidence}
        for item, number in enumerate(record.lower_court_numbers):
            if key := resolver.decision_below(source, number):
                authority = held_authority(resolver, key)
            elif record.court == "Supreme Court" and number.startswith("CA/"):
                unnamed = Authority(OUTSIDE + number.lower().replace("/", "-"), None, number)
                authority = by_number.get(number, unnamed)
            else:
                continue
            history = history_below(record, number, resolver.records[key].decided if key else None)
            place = places.get(("outcome", None) if history else ("lower_court_numbers", item))
            yield Edge(
                source=source,
                kind="appeal from",
                resolved=key is not None,
                matched_by="case number" if key else None,
                **authority._asdict(),
                history=history,
                seniority="higher",
                passage=record.order if history else number,
                page=place.page if place else None,
                start=place.start if place else None,
                end=place.end if place else None,
            )
