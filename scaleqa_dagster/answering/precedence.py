"""Which court's word comes first, and where two quotes pull apart."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS

_RANKS = {"Privy Council": 2, "Supreme Court": 1}
LEAST_SHARED_TERMS, LEAST_SHARED_SHARE = 4, 0.6  # For two sentences to be about one thing.
_DENIES = re.compile(r"(?i)\b(?:not(?! only)|no(?!\.| doubt)|cannot|never|neither)\b")
_QUALIFIES = re.compile(r"(?i)\b(?:unless|except|only|if|but|without|until|alone|merely?)\b")
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10} | {
    "twelve": 12, "fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90
}  # fmt: skip
_TIME_LIMIT = re.compile(
    rf"(?i)\bwithin (?:a period of )?(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})[ ()\d]{{1,8}}"
    r"(?P<unit>day|week|month|year)"
)
_ASKS_A_TIME = re.compile(r"(?i)\bhow (?:long|soon|many)|\btime\b|deadline|\bwithin\b|\bperiod\b")


def court_rank(court: str | None) -> int:
    """Give a court's height above the Court of Appeal. One that was not read counts as no higher."""
    return _RANKS.get(court or "", 0)


def by_precedence(sources: Sequence[Source]) -> list[Source]:
    """Order the quotes: those with no caution first, then the higher court, then the later."""
    return sorted(
        sources,
        key=lambda each: (not each.cautions, court_rank(each.court), each.decided or date.min),
        reverse=True,
    )


def disagreements(question: str, sources: Sequence[Source]) -> Iterator[str]:
    """Yield a warning for each two quotes that give different time limits, or affirm and deny one thing."""
    for (first, one), (second, other) in combinations(enumerate(sources, start=1), 2):
        limits = _time_limits(one.quote), _time_limits(other.quote)
        if _ASKS_A_TIME.search(question) and all(limits) and limits[0].isdisjoint(limits[1]):
            yield f"[{first}] and [{second}] give different time limits. Check which applies."
        elif _contradicts(one.gist, other.gist):
            yield f"[{first}] and [{second}] seem to disagree: one denies what the other affirms."


def _time_limits(quote: str) -> set[tuple[int, str]]:
    return {
        (_NUMBERS.get(count.lower()) or int(count), unit.lower())
        for count, unit in _TIME_LIMIT.findall(" ".join(quote.split()))
    }


def _contradicts(one: str, other: str) -> bool:
    """A rule with an exception may be put either way round, so a qualified sentence contradicts nothing."""
    if bool(_DENIES.search(one)) == bool(_DENIES.search(other)):
        return False
    if _QUALIFIES.search(one) and _QUALIFIES.search(other):
        return False
    own, others = (set(terms(text)) - FUNCTION_WORDS for text in (one, other))
    shared = len(own & others)
    return shared >= max(LEAST_SHARED_TERMS, LEAST_SHARED_SHARE * min(len(own), len(others)))
