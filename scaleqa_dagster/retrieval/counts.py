"""How a search's judgments divide among the values of each filter."""

from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel

from scaleqa_dagster.retrieval.index import Index

MOST_VALUES = 10


class Counts(BaseModel, frozen=True):
    """For each filter, its commonest values with their numbers of judgments. An unread field is in none."""

    among: int  # All the matches of an exact query, or the best of a ranked one.
    court: dict[str, int]
    case_type: dict[str, int]
    outcome: dict[str, int]
    judge: dict[str, int]
    statute: dict[str, int]
    year: dict[int, int]  # Every year that has any, in order.


def count_values(index: Index, places: Iterable[int]) -> Counts:
    """Count the judgments at these places."""
    chosen, names = [index.judgments[place] for place in places], index.judge_names
    return Counts(
        among=len(chosen),
        court=_commonest(each.court for each in chosen),
        case_type=_commonest(each.case_type for each in chosen),
        outcome=_commonest(each.outcome for each in chosen),
        judge=_commonest(name for each in chosen for name in dict.fromkeys(map(names.get, each.judges))),
        statute=_commonest(statute.title for each in chosen for statute in each.statutes),
        year=dict(sorted(Counter(each.decided.year for each in chosen if each.decided).items())),
    )


def _commonest(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common(MOST_VALUES))
