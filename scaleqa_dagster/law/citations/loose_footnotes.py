"""Pairs a name with its footnote where OCR has lost the mark, by what the rest of the corpus shows."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from scaleqa_dagster.law.citations.law_reports import is_sri_lankan
from scaleqa_dagster.law.citations.name_matching import is_the_state, name_key, party_keys
from scaleqa_dagster.law.citations.resolution import CitationResolver
from scaleqa_dagster.law.citations.variants import is_indian
from scaleqa_dagster.law.models import CitedCase

_PAGE_LENGTH = 4000
_MOST_NOTES = 12  # On one page.
_VOTES_NEEDED = 3  # Two are too few, since judges copy whole pages from their own earlier judgments.


def pair_loose_footnotes(
    cited: Sequence[tuple[str, CitedCase]], resolver: CitationResolver
) -> list[CitedCase]:
    """Give the cited cases again, each bare name with its report and each bare report with its name.

    Each judgment that has both on one page is a vote for a pair. One that joins them counts double, as does a
    held judgment of that name and year. A pair must beat any other that either half could make.
    """
    cited = _without_stray_footnotes(cited)
    cases = [case for _, case in cited]
    candidates = list(_on_one_page(cited))
    voters: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for source, case in cited:
        for report in case.reports if case.name else ():
            voters[name_key(case.name or ""), report][source] = 2

    def pair(named: int, noted: int) -> tuple[str, str]:
        return name_key(cases[named].name or ""), cases[noted].reports[0]

    for named, noted in candidates:
        source = cited[named][0]
        voters[pair(named, noted)].setdefault(source, 1)
        if held := resolver.resolve(source, _joined(cases[named], cases[noted])):
            voters[pair(named, noted)][held.key] = 2
    totals = {each: sum(weights.values()) for each, weights in voters.items()}
    votes = {each: totals[pair(*each)] for each in candidates}
    rivals: dict[int, Counter[int]] = defaultdict(Counter)
    for each, count in votes.items():
        for half in each:
            rivals[half][count] += 1
    for (named, noted), count in votes.items():
        is_best = all(max(rivals[half]) == count and rivals[half][count] == 1 for half in (named, noted))
        if count >= _VOTES_NEEDED and is_best:
            cases[named] = cases[noted] = _joined(cases[named], cases[noted])
    return cases


def _without_stray_footnotes(cited: Sequence[tuple[str, CitedCase]]) -> list[tuple[str, CitedCase]]:
    """A misread mark gives a name its neighbour's note. That shows when a local case has an Indian report."""
    local = {name_key(case.name) for _, case in cited if case.name and any(map(is_sri_lankan, case.reports))}

    def is_stray(case: CitedCase) -> bool:
        if not (case.name and case.reports and all(map(is_indian, case.reports))):
            return False
        return name_key(case.name) in local and not any(map(is_the_state, party_keys(case.name)))

    return [
        (source, CitedCase(name=case.name, citation=None, mentions=case.mentions) if is_stray(case) else case)
        for source, case in cited
    ]


def _joined(named: CitedCase, noted: CitedCase) -> CitedCase:
    return noted.model_copy(update={"name": named.name, "mentions": named.mentions})


def _on_one_page(cited: Sequence[tuple[str, CitedCase]]) -> Iterator[tuple[int, int]]:
    notes: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for at, (source, case) in enumerate(cited):
        if case.reports and not case.name:
            notes[source] += [(mention.start, at) for mention in case.mentions]
    for places in notes.values():
        places.sort()
    for at, (source, case) in enumerate(cited):
        if case.name and not case.citation and not case.year:
            places, near = notes.get(source, []), set()
            for mention in case.mentions:
                first = bisect_left(places, (mention.start, 0))
                following = places[first : first + _MOST_NOTES]
                near |= {noted for start, noted in following if start - mention.end < _PAGE_LENGTH}
            yield from ((at, noted) for noted in sorted(near))
