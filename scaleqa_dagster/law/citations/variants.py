"""Tells an authority's own name and citations from the slips that judgments make in them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from rapidfuzz.distance import OSA

from scaleqa_dagster.law.citations.law_reports import is_sri_lankan
from scaleqa_dagster.law.citations.name_matching import name_key

_PINPOINT_REACH = 25  # Pages. A judge often gives the page of the passage for that of the case.
_DISPUTED_SHARE = 0.5
_WORD = re.compile(r"[^\W\d_]{3,}")


class Spellings:
    """How often each word stands in the corpus's case names. A misspelt word is a rare one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._uses = Counter(word for name in set(names) for word in _WORD.findall(name))

    def best_first(self, uses: Mapping[str, int]) -> list[str]:
        """Order an authority's names, given how many judgments use each."""
        alike: Counter[str] = Counter()
        for name, count in uses.items():
            alike[name_key(name)] += count

        def rarest_word(name: str) -> int:
            return min((self._uses[word] for word in _WORD.findall(name)), default=0)

        return sorted(uses, key=lambda name: (-alike[name_key(name)], -uses[name], -rarest_word(name), name))


def series_of(citation: str) -> str:
    """Name the series of a canonical report citation. A case number's is its registry's letters."""
    return "AIR" if citation.startswith("AIR") else re.sub(r"[\d\[\]-]", "", citation).strip()


def is_indian(citation: str) -> bool:
    """Whether a canonical citation is of a series that reports only Indian cases."""
    return series_of(citation) in ("AIR", "Bom", "Cal", "Mad")


def is_slip_of_page(one: str, other: str) -> bool:
    """Whether two report citations are of one volume, at pages that are near or a slip of the pen apart."""
    (volume, _, page), (other_volume, _, other_page) = one.rpartition(" "), other.rpartition(" ")
    if volume != other_volume:
        return False
    near = abs(int(page) - int(other_page)) <= _PINPOINT_REACH
    return near or OSA.distance(page, other_page) == 1 or sorted(page) == sorted(other_page)


def accepted_citations(uses: Mapping[str, int]) -> list[str]:
    """Choose an authority's citations, given how many judgments use each: reports first, the commonest first.

    A case is in a series once, so the commonest is its own. A rival that over half as many judgments use
    is kept too, since the corpus does not show which is right.
    """
    leaders: dict[str, int] = {}
    accepted: list[str] = []
    if sum(uses[each] for each in uses if is_sri_lankan(each)) > sum(
        uses[each] for each in uses if is_indian(each)
    ):
        uses = {citation: count for citation, count in uses.items() if not is_indian(citation)}
    for citation in sorted(uses, key=lambda each: ("/" in each, -uses[each], -len(each), each)):
        page = f" {citation.rpartition(' ')[2]}"
        if any(each.endswith(page) and uses[each] > uses[citation] for each in accepted):
            continue  # The series is the slip.
        if any(each.endswith(f"] {citation}") for each in accepted):
            continue  # It only lacks its year.
        if uses[citation] > _DISPUTED_SHARE * leaders.setdefault(series_of(citation), uses[citation]):
            accepted.append(citation)
    return accepted
