"""Lengths of time: whether a question asks for one, and those that a quote gives."""

import re

_NUMBERS = {
    **{"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10, "twelve": 12},
    **{"fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90},
}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
# Arrow runs these two as well, so they have no look-around.
_PERIOD = rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)})[ ()\d-]{{1,8}}(day|week|month|year)"
_TIME_LIMIT = rf"\b(?:within|later than|time limit of) (?:a period of )?{_PERIOD}"
_ASKS_A_TIME = re.compile(
    r"(?i)\bhow (?:long|soon|many (?:days|weeks|months|years))|\bwithin what (?:time|period)|"
    r"\bwhat is the (?:\w+ )?(?:time|deadline|period|punishment|penalty)"
)
_ASKS_MORE = re.compile(r"(?i), and\b|\band (?:what|how|who|which|when)\b|\?\s+\w")
_OF_CUSTODY = re.compile(r"(?i)punish|penalty|jail|prison|remand|detain|custody")
_OF_A_STEP = re.compile(
    r"(?i)\b(?:appeal|fil(?:e|ing)|apply|lodg|bring|sue|serv|notice|limit|deadline|within)"
)
_ASKING_WORDS = re.compile(r"(?i)\bhow (?:long|soon|many)\b")


def period_asked_for(question: str) -> str | None:
    """Give a pattern, for lower-case text, of the term or time limit that a question asks for, if any."""
    if not _ASKS_A_TIME.search(question) or _ASKS_MORE.search(question):
        return None
    return _TIME_LIMIT if _OF_A_STEP.search(question) and not _OF_CUSTODY.search(question) else _PERIOD


def without_asking_words(question: str) -> str:
    """Drop "how long" and its like, which no answer repeats."""
    return _ASKING_WORDS.sub("", question)


def time_limits(quote: str) -> set[int]:
    """Give each time limit in days, so that six weeks equals 42 days."""
    found = re.findall(_TIME_LIMIT, " ".join(quote.lower().split()))
    return {(_NUMBERS.get(count) or int(count)) * _DAYS[unit] for count, unit in found}
