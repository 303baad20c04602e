"""Groups the citations of a whole corpus by the authority that they mean, however each spells it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import MAXYEAR
from itertools import combinations, pairwise

from scipy.cluster.hierarchy import DisjointSet

from scaleqa_dagster.law.citations.name_matching import (
    is_the_state,
    name_key,
    party_keys,
    same_case_name,
    share_a_party,
)
from scaleqa_dagster.law.citations.resolution import years_of
from scaleqa_dagster.law.citations.variants import is_slip_of_page, series_of
from scaleqa_dagster.law.models import CitedCase

_MOST_RIVALS = 20  # Different cases cited by one mistaken reference, or under one name in one volume.
_MANY_OPPONENTS = 12
_SLIPS_RARITY = 3
_LONGEST_APPEAL = 8  # Years from a Supreme Court case's number to its report.
_DOMINANT_SHARE, _DOMINANT_AT_LEAST = 0.8, 5


class CommonNames:
    """Tells which case names identify no case, because each of their parties is in many."""

    def __init__(self, cases: Iterable[tuple[str, ...]]) -> None:
        """Count the parties of these cases, each given as its `party_keys`."""
        self._cases = Counter(party for parties in set(cases) for party in set(parties))

    def __contains__(self, name: str) -> bool:
        return all(is_the_state(party) or self._cases[party] >= _MANY_OPPONENTS for party in party_keys(name))


def group_by_authority(
    cases: Sequence[CitedCase], cited_in: Sequence[int | None], is_common: Callable[[str], bool]
) -> list[list[int]]:
    """Cluster cited cases by the authority that they mean, as lists of positions in `cases`.

    `cited_in` has the year of the judgment that cites each.
    """
    groups = DisjointSet(range(len(cases)))
    for first, second in (*_sharing_a_reference(cases), *_a_page_apart(cases, is_common)):
        groups.merge(first, second)
    first_with: dict[Hashable, int] = {}
    for at, case in enumerate(cases):
        for key in _name_keys(case):
            groups.merge(first_with.setdefault(key, at), at)
    for first, second in list(_of_one_year(cases, groups, is_common)):
        groups.merge(first, second)
    for first, second in list(_numbered_and_reported(cases, groups, is_common)):
        groups.merge(first, second)
    bearers: dict[str, Counter[int]] = defaultdict(Counter)
    earliest: dict[int, int] = {}
    for at, case in enumerate(cases):
        if case.name and (case.citation or case.year):
            bearers[name_key(case.name)][groups[at]] += 1
        for year in years_of(case):
            earliest[groups[at]] = min(year, earliest.get(groups[at], year))
    # There is a "Silva v. Perera" every year, so such a name with nothing more joins no other.
    for at, case in enumerate(cases):
        if case.name and not case.citation and not case.year and not is_common(case.name):
            key = name_key(case.name)
            latest = (cited_in[at] or MAXYEAR) + 1  # A report may be of the year after the decision.
            uses = {group: count for group, count in bearers[key].items() if earliest.get(group, 0) <= latest}
            bearer = _dominant(Counter(uses))
            groups.merge(first_with.setdefault(key, at) if bearer is None else bearer, at)
    return sorted(sorted(group) for group in groups.subsets())


def _dominant(uses: Counter[int]) -> int | None:
    """The authority that a bare name means: the only one that bears it, or by far the most cited."""
    for group, count in uses.most_common(1):
        if len(uses) == 1 or count >= max(_DOMINANT_SHARE * uses.total(), _DOMINANT_AT_LEAST):
            return group
    return None


def _sharing_a_reference(cases: Sequence[CitedCase]) -> Iterator[tuple[int, int]]:
    citing: dict[str, list[int]] = defaultdict(list)
    for at, case in enumerate(cases):
        for reference in case.reports + case.case_numbers:
            citing[reference].append(at)
    for positions in citing.values():
        names = {at: cases[at].name or "" for at in positions}
        counts = Counter(filter(None, names.values()))
        # A mistyped page must not weld two cases together, so the names have to agree too.
        leaders: list[int] = []
        for at in sorted(positions, key=lambda at: -counts[names[at]]):
            agreeing = (leader for leader in leaders[:_MOST_RIVALS] if _agree(names[at], names[leader]))
            if (leader := next(agreeing, None)) is None:
                leaders.append(at)
            else:
                yield leader, at


def _a_page_apart(cases: Sequence[CitedCase], is_common: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    in_volume: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, case in enumerate(cases):
        for report in case.reports if case.name else ():
            in_volume[name_key(case.name or ""), report.rpartition(" ")[0]][report].append(at)
    for citing in in_volume.values():
        for one, other in combinations(list(citing)[:_MOST_RIVALS], 2):
            fewer, more = sorted((citing[one], citing[other]), key=len)
            # A volume may well have two cases of a common name, so then the slip must be the rare one.
            may_be_two = is_common(cases[more[0]].name or "") and len(more) < _SLIPS_RARITY * len(fewer)
            if is_slip_of_page(one, other) and not may_be_two:
                yield more[0], fewer[0]


def _of_one_year(
    cases: Sequence[CitedCase], groups: DisjointSet, is_common: Callable[[str], bool]
) -> Iterator[tuple[int, int]]:
    """Two places in one series, or two numbers, are two decisions: as a rule, a case and its appeal."""
    namesakes: dict[tuple[str, int], list[int]] = defaultdict(list)
    for at, case in enumerate(cases):
        if case.name and case.year and not (case.citation and is_common(case.name)):
            namesakes[name_key(case.name), case.year].append(at)
    for positions in namesakes.values():
        claims = {(series_of(report), groups[at]) for at in positions for report in cases[at].reports}
        claims |= {("number", groups[at]) for at in positions if cases[at].case_numbers}
        are_several = len({series for series, _ in claims}) < len(claims)
        yield from pairwise(at for at in positions if not (are_several and cases[at].citation))


def _numbered_and_reported(
    cases: Sequence[CitedCase], groups: DisjointSet, is_common: Callable[[str], bool]
) -> Iterator[tuple[int, int]]:
    """Pair a name's only unreported case with its only report, if the report follows it in time."""
    reported = {groups[at] for at, case in enumerate(cases) if case.reports}
    namesakes: dict[str, dict[int, list[CitedCase]]] = defaultdict(lambda: defaultdict(list))
    for at, case in enumerate(cases):
        if case.name and case.citation:
            namesakes[name_key(case.name)][groups[at]].append(case)
    for bearers in (each for each in namesakes.values() if len(each) == 2):
        by_number, by_report = sorted(bearers, key=reported.__contains__)
        years = {year for case in bearers[by_report] if case.reports for year in years_of(case)}
        is_numbered_too = any(case.case_numbers for case in bearers[by_report])
        if by_number in reported or is_numbered_too or is_common(bearers[by_number][0].name or ""):
            continue
        if years & _years_of_report(bearers[by_number]):
            yield by_number, by_report


def _years_of_report(cases: Sequence[CitedCase]) -> set[int]:
    """The years in which a case that is cited by its number may have been reported.

    With no date, a later report may be of an appeal from it, unless it is the Supreme Court's own.
    """
    if decided := {case.year for case in cases if case.year}:
        return decided | {year + 1 for year in decided}
    numbers = {number for case in cases for number in case.case_numbers if number.startswith("SC/")}
    filed = [int(year) for number in numbers if (year := number.rpartition("/")[2]).isdigit()]
    return {year + later for year in filed for later in range(1, _LONGEST_APPEAL + 1)}


def _agree(one: str, other: str) -> bool:
    return not one or same_case_name(one, other) or share_a_party(one, other)


def _name_keys(case: CitedCase) -> Iterator[Hashable]:
    if not case.name:
        return
    name = name_key(case.name)
    for report in case.reports:  # The same name at the same page: the year or volume is a slip.
        yield name, report.rpartition(" ")[2]
    for number in case.case_numbers:  # "CA/95/1994" and "CA/HCC/95/1994".
        yield name, *number.split("/")[-2:]
