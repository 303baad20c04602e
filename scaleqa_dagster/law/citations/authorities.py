"""Identifies the authority that each cited case means: a judgment of the corpus, or one outside it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scaleqa_dagster.law.citations.clustering import group_by_authority
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.law.citations.resolution import CitationResolver, Resolution
from scaleqa_dagster.law.models import CitedCase, MatchedBy

OUTSIDE = "outside:"  # Opens the identifier of an authority that the corpus lacks.


class Authority(NamedTuple):
    """A decision that is cited, under one name and citation."""

    target: str  # A judgment's key, or an identifier that opens with OUTSIDE.
    name: str | None
    citation: str | None


class Identification(NamedTuple):
    """The authority that one cited case of one judgment means."""

    source: str
    case: int  # Its position in the source's `cases_cited`.
    authority: Authority
    matched_by: MatchedBy | None  # None if the authority is outside the corpus.


def identify_authorities(resolver: CitationResolver) -> Iterator[Identification]:
    """Identify each cited case of each judgment."""
    cited = [
        (key, position, case)
        for key, record in sorted(resolver.records.items())
        for position, case in enumerate(record.cases_cited)
    ]
    taken: set[str] = set()
    for places in group_by_authority([case for *_, case in cited], resolver.is_common):
        group = [cited[at] for at in places]
        outside = _outside_authority([case for *_, case in group], taken)
        matches = _resolve_together(resolver, [(source, case) for source, _, case in group])
        for (source, position, _), match in zip(group, matches, strict=True):
            authority = held_authority(resolver, match.key) if match else outside
            yield Identification(source, position, authority, match.by if match else None)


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


def held_authority(resolver: CitationResolver, key: str) -> Authority:
    """The authority that a judgment of the corpus is."""
    record = resolver.records[key]
    return Authority(key, record.title, next(iter(record.reported_as), record.case_number))


def _outside_authority(cases: list[CitedCase], taken: set[str]) -> Authority:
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
    return Authority(target, name, citation)


def _most_common(spellings: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, spellings))
    return min(counts, key=lambda spelling: (-counts[spelling], spelling), default=None)
