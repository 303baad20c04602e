"""Tells English from Sinhala and Tamil, whether in Unicode or in a legacy font's Latin noise."""

import re
from itertools import islice

from scaleqa_dagster.text.lines import Page
from scaleqa_dagster.text.models import Span

SINHALA_OR_TAMIL = re.compile("[\u0b80-\u0bff\u0d80-\u0dff]")
COMMON = (
    "the|of|and|to|in|that|was|is|for|by|on|with|as|not|had|has|have|be|been|it|this|he|she|his|her|at|from|or"
    "|which|were|are|said|court|case|section|page|road|colombo|respondents?|petitioners?|appellants?|accused"
)
ENGLISH = re.compile(rf"(?<![^\s(“\"‘-])(?:{COMMON})(?![^\s.,:;)”\"’-])", re.IGNORECASE)
NAME = re.compile(r"\b(?:[A-Z][a-z]{3,}|[A-Z]{4,})\b")
LINE = re.compile(r"[^\n]+")
WORD = re.compile(r"\S+")

# Legacy fonts draw their letters on punctuation keys and accented letters, which land inside words.
SIGN_IN_WORD = r"[A-Za-z][;%=<>+`|\\][A-Za-z;]|(?<!\S)[;%<][a-z]|[a-z][%=+](?!\S)"
ACCENTED = r"[¡-¦¨ª¬®¯´µ¶¸º»¿-ÖØ-çê-öø-ÿ]"
STRONG_SIGN = re.compile(f"{SIGN_IN_WORD}|{ACCENTED}")
CONSONANT = "[b-df-hj-np-tv-xz]"
ODD_PUNCTUATION = r"[a-z][,.][a-z]|^[a-z]{1,2};$|^[,.^][a-z]"
ODD_SPELLING = rf"[a-z][A-Z]|^f(?![lr]){CONSONANT}|^{CONSONANT}{{3,}}$|[jq]{CONSONANT}"
SIGN = re.compile(f"{STRONG_SIGN.pattern}|{ODD_PUNCTUATION}|{ODD_SPELLING}")


def sinhala_tamil_share(text: str) -> float:
    """Return the share of the text that is Unicode Sinhala or Tamil."""
    return 0 if text.isascii() else len(SINHALA_OR_TAMIL.findall(text)) / len("".join(text.split()) or " ")


def count_english_words(text: str, enough: int | None = None) -> int:
    """Count the commonest English words in the text, no further than `enough`."""
    return sum(1 for _ in islice(ENGLISH.finditer(text), enough))


def is_legible(lines: Page) -> bool:
    """Tell whether OCR's output reads as English or as a list of names, and not as noise."""
    text = " ".join(line.text for line in lines)
    words = len(text.split())
    return count_english_words(text) + len(NAME.findall(text)) / 2 > 0.1 * words


def find_legacy_font_spans(text: str) -> list[Span]:
    """Find Sinhala or Tamil that was set in a legacy (non-Unicode) font.

    Such a stretch has no common English word, and many words that are spelt as no English word is.
    """
    spans = []
    for line in LINE.finditer(text):
        if not STRONG_SIGN.search(line[0]):
            continue
        english = [edge for word in ENGLISH.finditer(text, *line.span()) for edge in word.span()]
        edges = [line.start(), *english, line.end()]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if span := _noise(text, start, end, whole_line=not english):
                spans.append(span)
    return spans


def _noise(text: str, start: int, end: int, whole_line: bool) -> Span | None:
    stretch = text[start:end]
    if not STRONG_SIGN.search(stretch) or sinhala_tamil_share(stretch) > 0.2:
        return None
    words = list(WORD.finditer(text, start, end))
    odd = [word for word in words if SIGN.search(word[0])]
    if len(odd) < (1 if whole_line else 3) or len(odd) < 0.25 * len(words):
        return None
    kept = words if whole_line else odd
    return Span(start=kept[0].start(), end=kept[-1].end())
