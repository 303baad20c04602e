"""Finds what a law report prints outside the judges' opinions: counsel's speeches."""

import re

from scaleqa_dagster.law.patterns import either, glued
from scaleqa_dagster.law.voices.cues import LITIGANT
from scaleqa_dagster.text.models import Span

_COUNSEL_RISES = re.compile(
    either(
        # "Bawa, K.C. (with him Hayley), for the plaintiff, respondent.—"
        rf"[,)]\s?(?i:for[^\n.—]{{0,45}}?{LITIGANT}[^\n.—]{{0,30}}|in\s?reply|contra|amicus\s?curi\w+)"
        r"(?:\s?[.,:]{1,2}\s?[—–]|\.\s?-\s?(?=[A-Z]))",
        # A judge's question from the bench is printed in brackets, within the speech.
        r"\[[A-Z][\w .]{2,25}J\s?\.?\s?[—–]",
    )
)
_COUNSEL_SITS = re.compile(
    either(
        r"[CG]ur\W{0,3}adv|J\s?[.,]{0,2}\s?[—–]|J\.\s?-",
        glued("[Dd]elivered (?:by|the), JUDGMENT, [Ii]n my (?:opinion|judgment), I (?:would|agree|am of)"),
    )
)
_LONGEST_SPEECH, _LONGEST_OPENING = 8000, 3000


def find_speeches(text: str, start: int, end: int) -> list[Span]:
    """Give each stretch from counsel's name to the next counsel or judge.

    A report that has lost its first counsel's name opens in mid-speech, before any judge has spoken.
    """
    rises = list(_COUNSEL_RISES.finditer(text, start, end))
    speeches: list[Span] = []
    for rise, limit in zip(rises, [*(each.start() for each in rises[1:]), end], strict=False):
        limit = min(limit, rise.end() + _LONGEST_SPEECH)
        sits = _COUNSEL_SITS.search(text, rise.end(), limit)
        is_near_the_top = not speeches and rise.start() - start < _LONGEST_OPENING
        opens = is_near_the_top and not _COUNSEL_SITS.search(text, max(start - 100, 0), rise.start())
        speeches.append(Span(start=start if opens else rise.start(), end=sits.start() if sits else limit))
    return speeches
