"""Which court's word comes first, and where two quotes pull apart."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.periods import period_asked_for, time_limits
from scaleqa_dagster.answering.relevance import ANOTHER_POINT
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS

_RANKS = {"Privy Council": 2, "Supreme Court": 1}
LEAST_SHARED_TERMS = 3  # For two sentences to be about one thing.
_DENIES = re.compile(r"(?i)\b(?:not(?! only)|no(?!\.| doubt)|cannot|never|neither)((?:\s+\w+){1,6})")
_QUALIFIES = re.compile(r"(?i)\b(?:unless|except|only|if|where|when|once|but|without|until)\b")


def court_rank(court: str | None) -> int:
    """Give a court's height above the Court of Appeal. One that was not read counts as no higher."""
    return _RANKS.get(court or "", 0)


def by_precedence(sources: Sequence[Source]) -> list[Source]:
    """Put the higher and then the later court first. Quotes with a caution follow, and last any that fell."""
    sound = (each for each in sources if not each.cautions)
    ranked = sorted(sound, key=lambda each: (court_rank(each.court), each.decided or date.min), reverse=True)
    cautioned = (each for each in sources if each.cautions)
    return ranked + sorted(cautioned, key=lambda each: any(flag.is_fatal for flag in each.flags))


def disagreements(question: str, sources: Sequence[Source]) -> Iterator[str]:
    """Yield a warning for each two quotes that give different time limits, or affirm and deny one thing."""
    for (first, one), (second, other) in combinations(enumerate(sources, start=1), 2):
        if any(caution.startswith(ANOTHER_POINT) for caution in one.cautions + other.cautions):
            continue
        limits = time_limits(one.quote), time_limits(other.quote)
        if period_asked_for(question) and all(limits) and limits[0].isdisjoint(limits[1]):
            yield f"[{first}] and [{second}] give different time limits. Check which applies."
        elif one.key != other.key and _contradicts(question, one, other):
            yield f"[{first}] and [{second}] may disagree: one denies what the other affirms."


def fallen_sources(sources: Sequence[Source]) -> Iterator[str]:
    """Yield a warning for each quote from a judgment that was set aside or overruled."""
    for number, source in enumerate(sources, start=1):
        if fatal := next((flag for flag in source.flags if flag.is_fatal), None):
            yield f"Do not rely on [{number}] as law: it was {fatal.summary}."


def _contradicts(question: str, first: Source, second: Source) -> bool:
    """Say whether two sentences in the question's own words affirm and deny one of those words.

    A rule with a condition or an exception may be put either way round, so it contradicts nothing.
    """
    if _DENIES.search(first.quote) and _DENIES.search(second.quote):
        return False  # Both deny something, and it may be the same thing.
    one, other = first.gist, second.gist
    asked = set(terms(question)) - FUNCTION_WORDS
    shared = asked & set(terms(one)) & set(terms(other))
    if len(shared) < max(LEAST_SHARED_TERMS, len(asked) / 2) or _QUALIFIES.search(f"{one} {other}"):
        return False
    return bool(shared.intersection(terms(" ".join(_DENIES.findall(one) + _DENIES.findall(other)))))
