"""Parting a query into its runs of Sinhala or Tamil words, and what is searched as it was typed."""

import re
from collections.abc import Callable
from typing import NamedTuple

from scaleqa_dagster.retrieval.lexical import WORD
from scaleqa_dagster.retrieval.query.phrases import MARKS, QUOTED
from scaleqa_dagster.retrieval.translation.models import Language
from scaleqa_dagster.text.scripts import SINHALA_OR_TAMIL

LETTER = SINHALA_OR_TAMIL.pattern
TAMIL = re.compile("[\u0b80-\u0bff]")
# Joiners shape Sinhala's conjuncts, and text copied from a page has soft hyphens too.
NATIVE_WORD = re.compile(f"{LETTER}(?:{LETTER}|[\u00ad\u200c\u200d\u2060])*")
ENDING = f"(?:{NATIVE_WORD.pattern})?"
RUN = re.compile(rf"({NATIVE_WORD.pattern}(?:[ \u200b][ \u200b-\u200d]*{NATIVE_WORD.pattern})*)")
OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b|[*~]|(?<![^\s(])-(?=\S)|(?<=[\s)])/(?=[sp]\b)")
LOOSE_MARKS = f"{MARKS} .,;:?!-–—'‘’/\u200b\u200c\u200d"

NUMBER = r"(?<![\w/.])(\d{1,4}[A-Z]?(?: ?\(\w{1,4}\)){0,3})(?![\d/])"
ORDINAL = "(?:[ -]?(?:වන|වැනි|වෙනි|ஆவது|வது|ஆம்|ம்))?"
PROVISIONS = {
    "section": "(?:උප ?)?වගන්ති|(?:உட்)?பிரிவ|வாசக",
    "Article": "(?:අනු ?)?ව්\u200d?යවස්ථා|உறுப்புரை|சரத்த",
}
# Each of these has one English form, which search and answers recognise.
REWRITINGS = [
    *(
        (re.compile(pattern), rf" {english} \1 ")
        for english, stems in PROVISIONS.items()
        for pattern in (
            f"{NUMBER}{ORDINAL} ?(?:{stems}){ENDING}",
            f"(?<!{LETTER})(?:{stems}){ENDING} {NUMBER}",
        )
    ),
    (re.compile(r"(?<=[A-Za-z.]) (?:එදිරිව|එරෙහිව|எதிர்) (?=[A-Z])"), " v. "),
]


class Run(NamedTuple):
    """Sinhala or Tamil words that follow one another with nothing between."""

    words: list[str]


Piece = Run | str


def language_of(query: str) -> Language:
    """Name the language that more of the query's letters are in."""
    return "Tamil" if 2 * len(TAMIL.findall(query)) > len(SINHALA_OR_TAMIL.findall(query)) else "Sinhala"


def split_query(query: str, is_kept: Callable[[str], bool]) -> list[Piece]:
    """Part a plain query into runs to translate and text to keep, in order.

    English words, numbers and English phrases are kept. So is a quoted phrase with Sinhala or Tamil in it,
    if `is_kept` says so.
    """

    def unquote(match: re.Match[str]) -> str:
        return f" {match[1]} " if NATIVE_WORD.search(match[1]) and not is_kept(match[1]) else match[0]

    pieces: list[Piece] = []
    # Splitting leaves the quotations at the odd places.
    for place, part in enumerate(QUOTED.split(QUOTED.sub(unquote, " ".join(query.split())))):
        pieces += [f'"{part}"'] * bool(WORD.search(part)) if place % 2 else _unquoted_pieces(part)
    return pieces


def without_operators(text: str) -> str:
    """Make plain words of what search could read as an operator."""
    return OPERATOR.sub(lambda match: match[0].lower() if match[0].isalpha() else " ", text)


def _unquoted_pieces(text: str) -> list[Piece]:
    for pattern, english in REWRITINGS:
        text = pattern.sub(english, text)
    pieces: list[Piece] = []
    for place, part in enumerate(RUN.split(text)):
        pieces += [Run(NATIVE_WORD.findall(part))] if place % 2 else _kept(part)
    return pieces


def _kept(text: str) -> list[Piece]:
    """Give the text without the marks that belonged to the words around it, or nothing if it has no word."""
    text = " ".join(without_operators(text).split()).lstrip(f"{LOOSE_MARKS})]").rstrip(f"{LOOSE_MARKS}([")
    if text.count("(") != text.count(")"):
        text = text.removeprefix("(") if text.count("(") > text.count(")") else text.removesuffix(")")
    return [text] if WORD.search(text) else []
