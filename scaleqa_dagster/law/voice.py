"""Tells the court's own words from quotations and from what counsel submitted."""

import re

from scaleqa_dagster.text.models import Sentence

_QUOTATION = re.compile(r"“[^“”]{40,2500}+”|(?<![\w.,])\"[^\"“”]{40,1500}+\"(?!\w)")
SUBMISSION = re.compile(
    r"(?i)\b(?:submit(?:s|ted)|contend(?:s|ed)|argue[sd]|urge[sd]|pray(?:s|ed)|allege[sd]|invite[sd]|moved|"
    r"(?:submission|contention|argument|position)\s(?:of\s[^.]{0,60})?(?:is|was|that))\b"
)


def unquoted(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """The sentences that do not begin inside a quotation."""
    quotations = iter(_QUOTATION.finditer(text))
    quotation = next(quotations, None)
    kept = []
    for sentence in sentences:
        while quotation and quotation.end() <= sentence.start + 1:
            quotation = next(quotations, None)
        if not quotation or sentence.start < quotation.start():
            kept.append(sentence)
    return kept
