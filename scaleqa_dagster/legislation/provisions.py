"""Finds the sections that a statute's own sentence names.

A drafter's references are more regular than a judge's, and run to numbers such as 155FFF.
"""

import re
from dataclasses import dataclass

_NUMBER = r"(?:\d{3}[48]|\d{1,3})(?!\d)(?:[A-Za-z]{1,5}\b| [A-Z]{1,3}\b)?"
_PARTS = r"(?: ?\(\w{1,4}\))*"
_AND = r" ?(?:, ?and|,|and|to|&) ?"
_UNIT = r"(?<![A-Za-z-])(?<![Ss]ub )(?:[Ss]ections?|[Aa]rticles?),? ?"
LISTED = re.compile(rf"{_UNIT}(?P<list>{_NUMBER}{_PARTS}(?:{_AND}{_NUMBER}{_PARTS}){{0,60}})")
ITEM = re.compile(rf"(?P<range>\bto )?(?P<number>{_NUMBER})(?P<parts>{_PARTS})")
PART_OF = re.compile(
    r"(?i)\b(?:sub-? ?sections?|paragraphs?|provisos?|definitions?|items?|explanations?|illustrations?"
    r"|exceptions?|marginal notes?|end)\b(?:(?!\bsections? \d|\barticles? \d).){0,120}\b(?:of|to|in) $"
)
# What is no section: a schedule, a Chapter, a Part, the long title.
OTHER = re.compile(
    r"(?i:long title|preamble)|(?:[A-Z][a-z]+(?:st|nd|rd|th) )?Schedule(?: [\"“']?(?:[IVX]{1,4}|[A-H]|\d)\b)?"
    r"|(?P<division>Chapter|Part)s? (?P<numerals>[IVXL]{1,7}(?: ?[A-Z])?\b"
    r"(?:(?:, ?| and )[IVXL]{1,7}[A-Z]?\b)*)"
)
MISREAD_LETTERS = {"4": "A", "8": "B"}
LONGEST_RANGE = 150


@dataclass(frozen=True)
class Provision:
    """A section that a sentence names, and where the list that holds it lies."""

    number: str
    in_part: bool  # Only a subsection, a paragraph or the like of it is meant.
    start: int
    end: int


def find_provisions(words: str) -> list[Provision]:
    """Return the sections or Articles in the words, with ranges spelt out."""
    provisions: list[Provision] = []
    for listed in LISTED.finditer(words):
        floor = provisions[-1].end if provisions else 0
        in_part = bool(PART_OF.search(words[max(floor, listed.start() - 160) : listed.start()]))
        for item in ITEM.finditer(listed["list"]):
            number = item["number"].replace(" ", "").upper()
            if (
                len(number) == 4 and number.isdigit()
            ):  # No statute is so long: OCR has misread a small capital.
                number = number[:3] + MISREAD_LETTERS[number[3]]
            between = _between(provisions[-1].number, number) if item["range"] else []
            is_part = in_part or bool(item["parts"])
            provisions += [Provision(each, is_part, *listed.span()) for each in [*between, number]]
    return provisions


def _between(first: str, last: str) -> list[str]:
    if first.isdigit() and last.isdigit() and int(last) - int(first) < LONGEST_RANGE:
        return [str(number) for number in range(int(first) + 1, int(last))]
    if first[:-1] == last[:-1] and first[-1].isalpha() and last[-1].isalpha():
        return [first[:-1] + chr(code) for code in range(ord(first[-1]) + 1, ord(last[-1]))]
    return []
