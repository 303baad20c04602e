"""Tells the court's own words from quotations and from what counsel submitted."""

import re

from scaleqa_dagster.text.models import Sentence

_QUOTATION = re.compile(r"“[^“”]{40,2500}+”|(?<![\w.,])\"[^\"“”]{40,1500}+\"(?!\w)")
_PARAGRAPH_NUMBER = re.compile(r"[\[(]?\d{1,3}[.)\]]\s{1,3}(?=[A-Z])")
SUBMISSION = re.compile(
    r"(?i)\b(?:submit(?:s|ted)|contend(?:s|ed)|argue[sd]?|urge[sd]|pray(?:s|ed)|allege[sd]|invite[sd]|moved|"
    r"(?:submission|contention|argument|position)\s(?:of\s[^.]{0,60})?(?:is|was|that))\b"
)


def unquoted_sentences(text: str, sentences: list[Sentence], start: int) -> list[Sentence]:
    """The sentences that do not begin inside a quotation, without their paragraph numbers."""
    quotations = _QUOTATION.finditer(text, start)
    quotation = next(quotations, None)
    kept = []
    for sentence in sentences:
        while quotation and quotation.end() <= sentence.start + 1:
            quotation = next(quotations, None)
        if not quotation or sentence.start < quotation.start():
            kept.append(_unnumbered(sentence))
    return kept


def _unnumbered(sentence: Sentence) -> Sentence:
    if not (number := _PARAGRAPH_NUMBER.match(sentence.text)):
        return sentence
    return sentence.model_copy(
        update={"start": sentence.start + number.end(), "text": sentence.text[number.end() :]}
    )
