"""Repairs "1st" and "2nd", whose small raised letters OCR reads as signs: 1*t, 2™4."""

import re

SIGN = "[™*¢°%\"'‘’”]"
# After a number, these are never meant. A plain 5%, 45° or 3" may be.
NEVER_MEANT = rf"{SIGN}?[™*¢]{SIGN}?[td4]?|{SIGN}[td4]|t{SIGN}?"
MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
PARTY = "accused|appell|respond|petition|defend|plaintiff|suspect|witness"
COUNTED = rf"(?i:{PARTY}|count\b|ground)|(?:of )?(?:{MONTH})"
DAMAGED = re.compile(rf"(?<![^\s(])(\d{{1,3}})(?:(?:{NEVER_MEANT})(?![^\s,.])|{SIGN}(?= (?:{COUNTED})))")


def repair_ordinals(text: str) -> str:
    """Restore the suffix of each ordinal that OCR misread."""
    return DAMAGED.sub(lambda damaged: damaged[1] + _suffix(int(damaged[1])), text)


def _suffix(number: int) -> str:
    return "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
