"""The words of a quotation and of its source, in the form in which they are compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.patterns import either, word_set
from scaleqa_dagster.text.lines import SUPERSCRIPTS

ELLIPSIS = r"…|\.{3}|\.(?: \.){2}|(?<=\s)\.\.|\*(?: ?\*){2}"
NEGATIONS = word_set("not no never nor neither cannot none nothing without unless except")

_WORD = re.compile(rf"[0-9]+|&|(?:[^\W\d_{SUPERSCRIPTS}]|[\u0300-\u036f\u0b80-\u0bff\u0d80-\u0dff])+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_REMARK = either(
    r"emphas[ie]|underlin|italic|highlight|\bmine\b|\bsic\b|omitted",
    r"supra|ibid|\bvide\b|\bpages? ?\d|\bpp?\. ?\d",
)
_CAPITAL = r"\[[A-Za-z]\](?=[a-z])"  # "[T]he" changes only a letter's case.
_INSERTION = rf"(?!{_CAPITAL})\[(?!\d{{4}})[^\[\]]{{0,200}}\]"
# Where a writer shows that the words are not the source's, so that what lies between is compared apart.
BREAK = re.compile(
    either(
        ELLIPSIS,
        rf"(?<!\w)[^\W\d_]{{0,30}}{_INSERTION}[^\W\d_]{{0,30}}",
        _INSERTION,
        rf"\((?=[^()]{{0,40}}(?i:{_REMARK}))[^()]{{1,80}}\)",
        r"(?i:emphasis (?:added|mine|supplied))",
    )
)
_LIST_MARK = re.compile(r"\((?:[a-z]|[ivx]{1,4})\)|^(?:[a-z]|[ivx]{1,4})[.)]|\b[Pp]age \d+(?: of \d+)?", re.M)
_SHORT_LINE = re.compile(r"(?<=\n)[^\n]{1,45}(?=\n)")  # In a scanned report: a margin note or a footnote.
_SPELLINGS = [
    (re.compile(variant), usual)
    for variant, usual in [
        (r"(?<=\w{3})([iy])z(?=[aei])", r"\1s"),
        (r"(?<=\w{3})our", "or"),
        (r"dgem", "dgm"),
        (r"(?<=[fct])ense", "ence"),
        (r"\bshew", "show"),
        (r"\benquir", "inquir"),
        (r"exion", "ection"),
        (r"(?<=\w{2}[ei])ll(?=ed|ing|ful|ment|\b)", "l"),
        (r"\b(?:vs|versus)\b", "v"),
    ]
]


class Word(NamedTuple):
    """A word in lower case, with its span."""

    text: str
    start: int
    end: int
    aside: bool = False  # Part of a citation, a list's mark or a page's furniture, which a quoter may drop.
    capital: bool = False


def split_words(text: str, scanned: bool = False) -> list[Word]:
    """Split a text into words, without its punctuation, capitals, accents and footnote marks."""
    asides = [(each.start, each.end) for each in find_reports(text)]
    asides += [(each.start, each.end) for each in find_case_numbers(text)]
    for pattern in [BREAK, _LIST_MARK, *[_SHORT_LINE] * scanned]:
        asides += [match.span() for match in pattern.finditer(text)]
    is_aside = bytearray(len(text))
    for start, end in asides:
        is_aside[start:end] = b"\1" * (end - start)
    return [
        Word(_fold(word[0]), *word.span(), bool(is_aside[word.start()]), word[0][0].isupper())
        for word in _WORD.finditer(text)
    ]


def spaced_like(source: Sequence[Word], quoted: Sequence[Word], glued: Mapping[str, str]) -> list[Word]:
    """Part and join the source's words as the quotation does: "thedefendant", "posses-sion", "can not"."""
    texts = [word.text for word in quoted]
    known, pairs = set(texts), set(pairwise(texts))
    runs = {"".join(run): run for size in (2, 3) for run in _runs(texts, size)}
    spaced: list[Word] = []
    for word in source:
        before = spaced[-1].text if spaced else ""
        if before and before + word.text in known and (before, word.text) not in pairs:
            spaced[-1] = spaced[-1]._replace(text=before + word.text, end=word.end)
        elif word.text in known or not (word.text in runs or word.text in glued):
            spaced.append(word)
        else:
            spaced += _parted(word, runs.get(word.text) or glued[word.text].split())
    return spaced


def letters(words: Iterable[Word]) -> str:
    """Run words together, with one spelling for "judgement" and "judgment", "realize" and "realise"."""
    text = " ".join(word.text for word in words)
    for variant, usual in _SPELLINGS:
        text = variant.sub(usual, text)
    return text.replace(" ", "")


def _fold(word: str) -> str:
    if word.isascii():
        return "and" if word == "&" else word.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).casefold()


def _runs(texts: list[str], size: int) -> Iterator[list[str]]:
    return (texts[at : at + size] for at in range(len(texts) - size + 1))


def _parted(word: Word, parts: Sequence[str]) -> Iterator[Word]:
    start = word.start
    for part in parts[:-1]:
        yield word._replace(text=part, start=start, end=start + len(part))
        start += len(part)
    yield word._replace(text=parts[-1], start=start)
