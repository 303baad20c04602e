"""Groups the citations of a whole corpus by the authority that they mean, however each spells it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from scipy.cluster.hierarchy import DisjointSet

from scaleqa_dagster.law.citations.name_matching import name_key, same_case_name, share_a_party
from scaleqa_dagster.law.models import CitedCase

_MOST_RIVALS = 20  # Different cases cited by one mistaken reference.


def group_by_authority(cases: Sequence[CitedCase], is_common: Callable[[str], bool]) -> list[list[int]]:
    """Clusters cited cases by the authority that they mean, as lists of positions in `cases`."""
    groups = DisjointSet(range(len(cases)))
    for first, second in _sharing_a_reference(cases):
        groups.merge(first, second)
    first_with: dict[Hashable, int] = {}
    for at, case in enumerate(cases):
        for key in _name_keys(case, is_common):
            groups.merge(first_with.setdefault(key, at), at)
    # A bare name joins the one authority that bears it; if several do, it stays apart.
    bearers: dict[str, set[int]] = defaultdict(set)
    for at, case in enumerate(cases):
        if case.name and (case.citation or case.year):
            bearers[name_key(case.name)].add(groups[at])
    for at, case in enumerate(cases):
        if case.name and not case.citation and not case.year:
            key = name_key(case.name)
            known = bearers.get(key, set())
            alone = len(known) == 1 and not is_common(case.name)
            groups.merge(next(iter(known)) if alone else first_with.setdefault(key, at), at)
    return sorted(sorted(group) for group in groups.subsets())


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


def _agree(one: str, other: str) -> bool:
    return not one or same_case_name(one, other) or share_a_party(one, other)


def _name_keys(case: CitedCase, is_common: Callable[[str], bool]) -> Iterator[Hashable]:
    if not case.name:
        return
    name = name_key(case.name)
    if case.year and not (case.citation and is_common(case.name)):
        yield name, case.year, bool(is_common(case.name))
    for report in case.reports:  # The same name at the same page: the year or volume is a slip.
        yield name, report.rpartition(" ")[2]
    for number in case.case_numbers:  # "CA/95/1994" and "CA/HCC/95/1994".
        yield name, *number.split("/")[-2:]
