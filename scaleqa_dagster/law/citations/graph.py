"""The citation graph: who cites whom, how, and which decision each appeal came from."""

from collections.abc import Iterator, Mapping
from typing import get_args

from scaleqa_dagster.law.citations.authorities import held_authority, identify_authorities
from scaleqa_dagster.law.citations.resolution import CitationResolver
from scaleqa_dagster.law.models import CaseRecord, Edge, Mention, Treatment

_MOST_SEVERE_FIRST = (*get_args(Treatment), None)


def build_citation_graph(records: Mapping[str, CaseRecord]) -> list[Edge]:
    """One edge for each judgment and each authority that it cites or decision that it reviews."""
    resolver = CitationResolver(records)
    edges: dict[tuple[str, str, str], Edge] = {}
    for edge in (*_citations(resolver), *_appeals(resolver)):
        key = edge.source, edge.kind, edge.target
        if earlier := edges.get(key):
            cases = sorted(earlier.cases + edge.cases)
            edge = min(earlier, edge, key=_severity_rank).model_copy(update={"cases": cases})
        edges[key] = edge
    return [edges[key] for key in sorted(edges)]


def _severity_rank(cited: Edge | Mention) -> int:
    return _MOST_SEVERE_FIRST.index(cited.treatment)


def _citations(resolver: CitationResolver) -> Iterator[Edge]:
    for source, position, authority, matched_by in identify_authorities(resolver):
        mentions = resolver.records[source].cases_cited[position].mentions
        mention = min(mentions, key=_severity_rank, default=None)
        yield Edge(
            source=source,
            kind="cites",
            resolved=matched_by is not None,
            matched_by=matched_by,
            **authority._asdict(),
            cases=[position],
            treatment=mention.treatment if mention else None,
            passage=mention.text if mention else None,
            page=mention.page if mention else None,
            start=mention.start if mention else None,
            end=mention.end if mention else None,
        )


def _appeals(resolver: CitationResolver) -> Iterator[Edge]:
    """Only to decisions in the corpus: a trial court's number is no node, since every town reuses it."""
    for source, record in resolver.records.items():
        places = {place.item: place for place in record.evidence if place.field == "lower_court_numbers"}
        for item, number in enumerate(record.lower_court_numbers):
            if target := resolver.decision_below(source, number):
                place = places.get(item)
                yield Edge(
                    source=source,
                    kind="appeal from",
                    resolved=True,
                    matched_by="case number",
                    **held_authority(resolver, target)._asdict(),
                    treatment=None,
                    passage=number,
                    page=place.page if place else None,
                    start=place.start if place else None,
                    end=place.end if place else None,
                )
