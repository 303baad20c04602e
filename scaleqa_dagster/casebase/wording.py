"""Comparing texts by their words, whatever the case, spacing and punctuation."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ahocorasick_rs import AhoCorasick

from scaleqa_dagster.text.models import Span

NOT_WORDING = bytes(code for code in range(128) if not chr(code).isalnum())
VERSUS = ("v", "vs", "versus")
COPIED = 0.3  # The share of a sentence's word 4-grams that is left after an edit, and not after a rewriting.
NEAR_COPY = 0.6  # The share of a text's word 4-grams that a near copy of it has.


def locate(phrase: str, text: str) -> Span | None:
    """Find the first place where the text has the phrase's words in order."""
    parts = [f"(?:{'|'.join(VERSUS)})" if word in VERSUS else re.escape(word) for word in _words(phrase)]
    match = parts and re.search(r"\b" + r"\W{0,6}".join(parts) + r"\b", text, re.IGNORECASE)
    return Span(start=match.start(), end=match.end()) if match else None


def word_four_grams(text: str) -> set[tuple[str, ...]]:
    """Give every run of four words in the text."""
    words = _words(text)
    return {tuple(words[start : start + 4]) for start in range(len(words) - 3)}


def ngram_containment(text: str, source: str) -> float:
    """Give the share of the text's word 4-grams that the source has too."""
    own = word_four_grams(text)
    return len(own & word_four_grams(source)) / len(own) if own else 0


def is_copied(text: str, into: str) -> bool:
    """Say whether much of the text's wording stands in the other."""
    return text == into or ngram_containment(text, into) > COPIED


def near_copies(texts: Sequence[str], wanted: Iterable[int]) -> dict[int, list[int]]:
    """For each wanted text, give the places of the other texts that have most of its word 4-grams."""
    grams = {place: word_four_grams(texts[place]) for place in wanted}
    owners = defaultdict(list)
    for place, own in grams.items():
        for gram in own:
            owners[gram].append(place)
    copies: dict[int, list[int]] = {place: [] for place in grams}
    for other, text in enumerate(texts):
        shared = Counter(place for gram in word_four_grams(text) & owners.keys() for place in owners[gram])
        for place, count in shared.items():
            if place != other and count >= NEAR_COPY * len(grams[place]):
                copies[place].append(other)
    return copies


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


def _wording(text: str) -> str:
    return text.lower().encode("ascii", "ignore").translate(None, NOT_WORDING).decode()
