"""A glossary of legal terms, and finding its entries among a question's inflected words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.translation.pieces import NATIVE_WORD
from scaleqa_dagster.spreadsheets import Row, read_sheet

COLUMNS = {
    "English": ["English term", "English word", "term", "en", "ඉංග්‍රීසි", "ஆங்கிலம்"],
    "Sinhala": ["Sinhala term", "Sinhala word", "Sinhalese", "si", "සිංහල", "சிங்களம்"],
    "Tamil": ["Tamil term", "Tamil word", "ta", "දෙමළ", "தமிழ்"],
}
ALTERNATIVES = re.compile(r"[;,/|\n]")
REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
PLACEHOLDER = re.compile(r"(?i)[-–—]*|#?n/?a")  # What people type in a cell that has no term.
# What inflection replaces: a Sinhala verb's or noun's ending, or a Tamil word's last sound.
BASE_ENDING = re.compile("(?:නවා|යා|ය|ව|[\u0bc1\u0bcd\u0dca\u0dcf])$")
TAMIL_M = "ம்"
AFTER_A_DROPPED_M = ["ம", "த்த", "ங்"]  # Its only forms. The bare stem would take கப்பல் for கப்பம்.
# Sinhala's endings are made of few consonants. Any other belongs to another word, as in පොලිය and පොලිසිය.
NOT_IN_AN_ENDING = re.compile("(?![යවකටගනදතමලර])[\u0d85-\u0dc6]")
# Tamil doubles a word's first hard consonant onto the end of the word before.
SANDHI = re.compile("([கசதப])\u0bcd \\1")
# In code points. A shorter stem starts too many other words, and a longer ending makes another word.
SHORTEST_STEM = 4
LONGEST_ENDING = 6
MOST_WORDS = 6


class Entry(NamedTuple):
    """A place in a run of words at which the glossary has a term."""

    start: int
    end: int
    english: list[str]


class Glossary:
    """Sinhala and Tamil terms, each with its English."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Take each term with one of its English equivalents."""
        self._whole: defaultdict[str, list[str]] = defaultdict(list)
        self._stems: defaultdict[str, list[str]] = defaultdict(list)
        for term, english in dict.fromkeys(pairs):
            letters = "".join(_plain_words(term))
            self._whole[letters].append(english)
            for stem in _stems_of(letters):
                self._stems[stem].append(english)

    def find(self, run: Sequence[str]) -> Iterator[Entry]:
        """Yield the longest term that starts at each word, and none inside another.

        Its last word may be inflected, and spaces do not count, since people part compounds differently.
        """
        plain, start = _plain_words(" ".join(run)), 0
        while start < len(plain):
            spans = list(accumulate(plain[start : start + MOST_WORDS]))
            found = (
                Entry(start, start + count, english)
                for count, (before, letters) in reversed(list(enumerate(pairwise(["", *spans]), 1)))
                if (english := self._look_up(letters, len(before)))
            )
            if entry := next(found, None):
                yield entry
            start = entry.end if entry else start + 1

    def _look_up(self, letters: str, last_word_start: int) -> list[str] | None:
        shortest = max(len(letters) - LONGEST_ENDING, last_word_start + 2)
        ends = (
            end for end in range(len(letters), shortest - 1, -1) if not NOT_IN_AN_ENDING.search(letters, end)
        )
        stems = (self._stems.get(letters[:end]) for end in ends)
        return self._whole.get(letters) or next(filter(None, stems), None)


def read_glossary(path: Path) -> Glossary:
    """Read a table with a column of English terms and one of Sinhala or Tamil, or raise UserError."""
    sheet = read_sheet(path, COLUMNS, ["English"])
    languages = [name for name in ("Sinhala", "Tamil") if name in sheet.headings]
    if sheet.headings and not languages:
        raise UserError(f"{path} has no column headed Sinhala or Tamil.")
    cells = [(row, row.cells[name]) for row in sheet.rows for name in languages if row.cells[name]]
    pairs = [
        (term, english)
        for row, cell in cells
        for term in _alternatives(cell)
        for english in _alternatives(row.cells["English"])
        if NATIVE_WORD.search(term)
    ]
    for language in languages:
        _check_script(path, sheet.rows, language)
    if not pairs and (rows := [row for row, cell in cells if NATIVE_WORD.search(cell)]):
        raise UserError(f"{path}, line {rows[0].line}: the term has no English, and nor has any other.")
    return Glossary(pairs)


@cache
def built_in_glossary() -> Glossary:
    """Give the common legal terms that come with the package. The encoder does not know many of them."""
    return read_glossary(Path(__file__).with_name("legal_terms.txt"))


def _check_script(path: Path, rows: Sequence[Row], language: str) -> None:
    """Raise UserError if a language's column has terms, but none in Sinhala or Tamil letters."""
    filled = [row for row in rows if not PLACEHOLDER.fullmatch(row.cells[language])]
    if filled and not any(NATIVE_WORD.search(row.cells[language]) for row in filled):
        raise UserError(
            f"{path}, line {filled[0].line}: {filled[0].cells[language][:40]!r} is not Sinhala or Tamil, "
            f"and nor is any other term under {language}. "
            "Type them in Unicode and not in a legacy font, and save the file as “CSV UTF-8”."
        )


def _alternatives(cell: str) -> list[str]:
    """Give a cell's terms as bare words, so that nothing in one can be read as an operator."""
    return [term for each in ALTERNATIVES.split(REMARK.sub(" ", cell)) if (term := " ".join(words(each)))]


def _stems_of(letters: str) -> list[str]:
    """Give what the inflected forms of a term start with."""
    if letters.endswith(TAMIL_M):
        stems = [letters.removesuffix(TAMIL_M) + ending for ending in AFTER_A_DROPPED_M]
    else:
        stems = [max(BASE_ENDING.sub("", letters), letters[:SHORTEST_STEM], key=len)]
    return [stem for stem in stems if len(stem) >= SHORTEST_STEM]


def _plain_words(text: str) -> list[str]:
    joined = " ".join("".join(words(word)) for word in text.split())
    return SANDHI.sub(r" \1", joined).split(" ")
