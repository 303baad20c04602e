"""Comparing texts by their words, whatever the case, spacing and punctuation."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from ahocorasick_rs import AhoCorasick

from scaleqa_dagster.text.models import Span

NOT_WORDING = bytes(code for code in range(128) if not chr(code).isalnum())
VERSUS = ("v", "vs", "versus")


def locate(phrase: str, text: str) -> Span | None:
    """Find the first place where the text has the phrase's words in order."""
    parts = [f"(?:{'|'.join(VERSUS)})" if word in VERSUS else re.escape(word) for word in _words(phrase)]
    match = parts and re.search(r"\b" + r"\W{0,6}".join(parts) + r"\b", text, re.IGNORECASE)
    return Span(start=match.start(), end=match.end()) if match else None


def ngram_containment(text: str, source: str) -> float:
    """Give the share of the text's word 4-grams that the source has too."""
    own = _four_grams(text)
    return len(own & _four_grams(source)) / len(own) if own else 0


def said_once(sentences: Collection[str], corpus: Iterable[str]) -> set[str]:
    """Give the sentences whose wording the corpus holds only once, so that no copy can leak."""
    wordings = {sentence: wording for sentence in sentences if (wording := _wording(sentence))}
    if not wordings:
        return set()
    find = AhoCorasick(list(set(wordings.values()))).find_matches_as_strings
    found = Counter(match for text in corpus for match in find(_wording(text), overlapping=True))
    return {sentence for sentence, wording in wordings.items() if found[wording] == 1}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _four_grams(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return {tuple(words[start : start + 4]) for start in range(len(words) - 3)}


def _wording(text: str) -> str:
    return text.lower().encode("ascii", "ignore").translate(None, NOT_WORDING).decode()
