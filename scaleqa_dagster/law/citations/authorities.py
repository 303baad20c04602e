"""Identifies the authority that each cited case means: a judgment of the corpus, or one outside it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scaleqa_dagster.law.citations.clustering import CommonNames, group_by_authority
from scaleqa_dagster.law.citations.loose_footnotes import pair_loose_footnotes
from scaleqa_dagster.law.citations.name_matching import party_keys, same_case_name, similar_case_name
from scaleqa_dagster.law.citations.resolution import (
    CitationResolver,
    Resolution,
    names_the_privy_council,
    years_of,
)
from scaleqa_dagster.law.citations.variants import Spellings, accepted_citations
from scaleqa_dagster.law.models import CitedCase, MatchedBy

OUTSIDE = "outside:"  # Opens the identifier of an authority that the corpus lacks.
_MOST_COMPARED = 20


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
    records = sorted(resolver.records.items())
    places = [(key, position) for key, record in records for position in range(len(record.cases_cited))]
    cases = pair_loose_footnotes(
        [(key, case) for key, record in records for case in record.cases_cited], resolver
    )
    names = [case.name for case in cases if case.name]
    common, spellings = CommonNames(map(party_keys, names)), Spellings(names)
    cited_in = [decided.year if (decided := resolver.records[key].decided) else None for key, _ in places]
    taken: Counter[str] = Counter()
    for members in group_by_authority(
        cases, cited_in, lambda name: name in common or resolver.is_common(name)
    ):
        group = [(places[at][0], cases[at]) for at in members]
        matches = _resolve_together(resolver, group)
        unmatched = [each for each, match in zip(group, matches, strict=True) if not match]
        outside = _outside_authority(unmatched, spellings, common, taken) if unmatched else None
        for at, match in zip(members, matches, strict=True):
            authority = held_authority(resolver, match.key) if match else outside
            assert authority
            yield Identification(*places[at], authority, match.by if match else None)


def _resolve_together(
    resolver: CitationResolver, group: list[tuple[str, CitedCase]]
) -> list[Resolution | None]:
    """Once one citation ties a group to a judgment, the others follow, unless something tells against it."""
    matches = [resolver.resolve(source, case) for source, case in group]
    targets = {match.key for match in matches if match}
    if len(targets) != 1:
        return matches
    target = targets.pop()
    matched = [case for (_, case), match in zip(group, matches, strict=True) if match]
    learnt = {report for case in matched for report in case.reports}
    # A case that went to the Privy Council is reported twice under one name.
    is_the_last_word = any(map(names_the_privy_council, matched))
    record = resolver.records[target]
    for at, (source, case) in enumerate(group):
        if matches[at] or not resolver.may_cite(source, target):
            continue
        if case.decided and record.decided and case.decided != record.decided:
            continue  # Another order in the same case.
        years = years_of(case)
        in_time = not (years and record.decided) or any(
            abs(year - record.decided.year) <= 1 for year in years
        )
        same_name = case.name is not None and in_time and same_case_name(case.name, record.title or "")
        # A misread footnote mark may have given another case this report.
        is_another = case.name and not any(
            similar_case_name(case.name, each.name or "") for each in matched[:_MOST_COMPARED]
        )
        if learnt & set(case.reports) and not is_another:
            matches[at] = Resolution(target, "report citation")
        elif same_name and not case.case_numbers and (is_the_last_word or not names_the_privy_council(case)):
            matches[at] = Resolution(target, "names and year")
    return matches


def held_authority(resolver: CitationResolver, key: str) -> Authority:
    """The authority that a judgment of the corpus is."""
    record = resolver.records[key]
    return Authority(key, record.title, next(iter(record.reported_as), record.case_number))


def _outside_authority(
    group: list[tuple[str, CitedCase]], spellings: Spellings, common: CommonNames, taken: Counter[str]
) -> Authority:
    cases = [case for _, case in group]
    name = next(iter(spellings.best_first(Counter(case.name for case in cases if case.name))), None)
    uses = Counter(reference for case in cases for reference in case.reports + case.case_numbers)
    citation = next(iter(accepted_citations(uses)), None)
    years = Counter(str(case.year) for case in cases if case.year)
    detail = citation or max(sorted(years), key=years.__getitem__, default=None)
    if not detail and name and name in common:
        detail = f"in {group[0][0]}"
    slug = OUTSIDE + re.sub(r"\W+", "-", " ".join(filter(None, (name, detail))).lower()).strip("-")
    taken[slug] += 1
    return Authority(slug if taken[slug] == 1 else f"{slug}~{taken[slug]}", name, citation)
