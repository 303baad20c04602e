"""The citation graph: who cites whom, how, and which decision each appeal came from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

from scaleqa_dagster.law.citations.clustering import group_by_authority
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.law.citations.resolution import CitationResolver, Resolution
from scaleqa_dagster.law.models import CaseRecord, CitedCase, Edge, Mention, Treatment

OUTSIDE = "outside:"  # Opens the target of an edge that leaves the corpus.
_MOST_SEVERE_FIRST = (*get_args(Treatment), None)


class _Node(NamedTuple):
    target: str
    name: str | None
    citation: str | None


def build_citation_graph(records: Mapping[str, CaseRecord]) -> list[Edge]:
    """One edge for each judgment and each authority that it cites or decision that it reviews."""
    resolver = CitationResolver(records)
    edges: dict[tuple[str, str, str], Edge] = {}
    for edge in (*_citations(resolver), *_appeals(resolver)):
        key = edge.source, edge.kind, edge.target
        edges[key] = min(edges.get(key, edge), edge, key=_severity_rank)
    return [edges[key] for key in sorted(edges)]


def _severity_rank(cited: Edge | Mention) -> int:
    return _MOST_SEVERE_FIRST.index(cited.treatment)


def _citations(resolver: CitationResolver) -> Iterator[Edge]:
    cited = [(key, case) for key, record in sorted(resolver.records.items()) for case in record.cases_cited]
    taken: set[str] = set()
    for positions in group_by_authority([case for _, case in cited], resolver.is_common):
        group = [cited[at] for at in positions]
        outside = _outside_node([case for _, case in group], taken)
        for (source, case), match in zip(group, _resolve_together(resolver, group), strict=True):
            node = _judgment_node(resolver, match.key) if match else outside
            mention = min(case.mentions, key=_severity_rank, default=None)
            yield Edge(
                source=source,
                kind="cites",
                resolved=match is not None,
                matched_by=match.by if match else None,
                **node._asdict(),
                treatment=mention.treatment if mention else None,
                passage=mention.text if mention else None,
                page=mention.page if mention else None,
                start=mention.start if mention else None,
                end=mention.end if mention else None,
            )


def _resolve_together(
    resolver: CitationResolver, group: list[tuple[str, CitedCase]]
) -> list[Resolution | None]:
    """Once one citation ties a report to a judgment, others of that report need no year of their own."""
    matches = [resolver.resolve(source, case) for source, case in group]
    targets = {match.key for match in matches if match}
    if len(targets) != 1:
        return matches
    target = targets.pop()
    learnt = {
        report for (_, case), match in zip(group, matches, strict=True) if match for report in case.reports
    }
    title = resolver.records[target].title or ""
    for at, (source, case) in enumerate(group):
        agrees = case.name is None or same_case_name(case.name, title)
        if not matches[at] and agrees and learnt & set(case.reports) and resolver.may_cite(source, target):
            matches[at] = Resolution(target, "report citation")
    return matches


def _judgment_node(resolver: CitationResolver, key: str) -> _Node:
    record = resolver.records[key]
    return _Node(key, record.title, next(iter(record.reported_as), record.case_number))


def _outside_node(cases: list[CitedCase], taken: set[str]) -> _Node:
    name = _most_common(case.name for case in cases)
    citation = _most_common(report for case in cases for report in case.reports) or _most_common(
        case.citation for case in cases
    )
    year = None if citation else _most_common(str(case.year or "") for case in cases)
    slug = OUTSIDE + re.sub(r"\W+", "-", " ".join(filter(None, (name, citation, year))).lower()).strip("-")
    target, count = slug, 1
    while target in taken:
        target = f"{slug}~{(count := count + 1)}"
    taken.add(target)
    return _Node(target, name, citation)


def _most_common(spellings: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, spellings))
    return min(counts, key=lambda spelling: (-counts[spelling], spelling), default=None)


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
                    **_judgment_node(resolver, target)._asdict(),
                    treatment=None,
                    passage=number,
                    page=place.page if place else None,
                    start=place.start if place else None,
                    end=place.end if place else None,
                )
