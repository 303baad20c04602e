"""Whether a stop in legal prose ends a sentence or only an abbreviation."""

import re

ABBREVIATED = re.compile(r"(?i)\b(?:\w|vs|nos?|mrs?|ms|dr|hon|pp|sec|art|ltd|co)\.$")


def ends_sentence(before: str, after: str) -> bool:
    return after.lstrip('(“"‘')[:1].isupper() and not ABBREVIATED.search(before)
