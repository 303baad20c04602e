"""Finds what a law report prints outside the judges' opinions: counsel's speeches."""

import re

from scaleqa_dagster.law.models import Opinion
from scaleqa_dagster.law.patterns import glued
from scaleqa_dagster.law.voices.cues import LITIGANT
from scaleqa_dagster.text.models import Span

# "Bawa, K.C. (with him Hayley), for the plaintiff, respondent.—"
_COUNSEL_RISES = re.compile(
    rf"[,)]\s?(?i:(?:for|of)[^\n.—]{{0,45}}?{LITIGANT}[^\n.—]{{0,30}}|in\s?reply|contra|amicus\s?curi\w+)"
    r"(?:\s?[.,:]{1,2}\s?[—–]|\.\s?-\s?(?=[A-Z]))"
)
_COUNSEL_SITS = re.compile(
    rf"[CG]ur\W{{0,3}}adv|J\s?[.,]{{0,2}}\s?[—–]|J\.\s?-|{glued('[Dd]elivered (?:by|the), JUDGMENT')}"
    rf"|{glued('[Ii]n my (?:opinion|judgment), I (?:would|agree|am of), [Cc]ounsel cited')}"
)
_LONGEST_SPEECH = 8000


def find_speeches(text: str, start: int, end: int, opinions: list[Opinion]) -> list[Span]:
    """Give each stretch from counsel's name to the next counsel or judge."""
    rises = list(_COUNSEL_RISES.finditer(text, start, end))
    speeches = []
    for rise, limit in zip(rises, [*(each.start() for each in rises[1:]), end], strict=False):
        limit = min(limit, rise.end() + _LONGEST_SPEECH, *(o.start for o in opinions if o.start > rise.end()))
        sits = _COUNSEL_SITS.search(text, rise.end(), limit)
        speeches.append(Span(start=rise.start(), end=sits.start() if sits else limit))
    return speeches
