"""Reduces a sentence to an outline: lower case, with one mark for each reference to a case."""

import re
from typing import NamedTuple

from scaleqa_dagster.law.patterns import either
from scaleqa_dagster.law.treatments.references import Reference

CASE = "§"
THIS_CASE = "%"  # "This case" or "the decision", which may be the one being decided.
_MARK = re.compile(f"[{CASE}{THIS_CASE}]")
_LONGEST_READ = 1500
# OCR reads "I" as a figure, or runs it into its neighbours.
_FIRST_PERSON = re.compile(
    r"(?:(?<=[a-z])I\s|(?<![\w§,])[I1]-?\s?)(?=am|think|hold|have|do|would|can|must|see|agree|feel"
    "|shall|follow)"
)
_WE = re.compile(r"\bwe(?=are|have|must|do|can|would|think|shall|should|follow|agree)")
_CLINGING = either(
    r"\s?[(\[][^()\[\]§]{0,70}[)\]]|\s?\]",  # "(supra)", or a date.
    r"[\s,]{0,2}(?:at\s|@\s?)(?:pages?\s?|pp?\.?\s?)?\d[\d–-]{0,8}|[\s,]{0,2}supra\W?|\s?case\b",
    r",?\s?(?:\d{1,3}|[*?^'’”\"•■†/>]|(?<=,)[a-hj-z](?=\b|is\b|was|has|which|where))",  # A footnote's mark.
    r"\.(?=\s?\d?\s?[a-z])",
)
_TRAILER = re.compile(rf"(?<=§){_CLINGING}{{0,5}}+\s?")


class Outline(NamedTuple):
    """A sentence's outline, and the reference that each of its marks stands for, by offset."""

    text: str
    references: dict[int, Reference]


def outline_of(words: str, offset: int, references: list[Reference]) -> Outline:
    """Give the outline of a sentence that starts at `offset`, from its references in order."""
    words, pieces, done = _MARK.sub(" ", words), [], 0
    for each in references:
        pieces += [words[done : max(each.start - offset, 0)], THIS_CASE if each.form == "this case" else CASE]
        done = each.end - offset
    text = "".join([*pieces, words[done:]])[:_LONGEST_READ]
    text = _WE.sub("we ", " ".join(_FIRST_PERSON.sub(" I ", text).lower().split()))
    text = _TRAILER.sub(
        lambda trailer: ", " if "," in trailer[0] else " ", re.sub(r"(?<=[a-z])-\s?", "", text)
    )
    text = text.replace("§ ,", "§,").replace(", ,", ",").strip()
    return Outline(text, dict(zip((mark.start() for mark in _MARK.finditer(text)), references, strict=False)))


def loose(*patterns: str) -> str:
    """Give a pattern for any of these in an outline. Each space is optional, as OCR runs words together."""
    return either(*patterns).replace(" ", r"\s?")


def loosely(*patterns: str) -> re.Pattern[str]:
    """Compile `loose` patterns."""
    return re.compile(loose(*patterns))
