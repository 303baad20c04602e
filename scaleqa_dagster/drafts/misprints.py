"""Tells a misprint or an OCR error in our copy of a judgment from a word that a draft has changed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from scaleqa_dagster.drafts.words import Word, letters

RARE = 3  # A word that is in no more passages than this may be no word at all.
RARER_BY = 20  # A word is this many times as frequent as a misreading of it.
UNUSUAL = 1000  # A short word that is in only one of so many passages is likelier a speck.
# What OCR of old print takes for one another.
_CONFUSIONS = [
    ("rn", "m"),
    ("ri", "n"),
    ("ii", "u"),
    ("li", "h"),
    ("b", "h"),
    ("c", "e"),
    ("[1i]", "l"),
    ("0", "o"),
]


@dataclass(frozen=True)
class Misprints:
    """Judges the words of one source by how often the collection has them."""

    frequency: Callable[[str], int]  # In how many passages a word stands.
    scanned: bool  # The source is noisy OCR text.

    def is_noise(self, word: Word) -> bool:
        """Say whether a source's word may be a speck that OCR took for letters."""
        if not self.scanned or word.text == "a":
            return False
        is_unusual = self.frequency(word.text) * UNUSUAL <= self.frequency("the")
        return len(word.text) == 1 or (is_unusual and (len(word.text) < 4 or word.capital))

    def explain(self, quoted: Sequence[Word], source: Sequence[Word]) -> bool:
        """Say whether the source's words are the quoted ones, misprinted or misread."""
        ours, theirs = letters(quoted), letters(source)
        if not (ours and theirs) or (ours.isdigit() and theirs.isdigit()):
            return False
        if self.scanned and _unconfused(ours) == _unconfused(theirs):
            return True
        usual = min(self.frequency(word.text) for word in quoted)
        written = {word.text for word in quoted}
        suspects = [word for word in source if word.text not in written and self._is_suspect(word, usual)]
        if any(letters([word]) not in ours for word in source if word not in suspects):
            return False
        slips = sum(min(1 + len(word.text) // 4, 3) if self.scanned else 1 for word in suspects)
        # A difference in length of two would let "unlawful" pass for "lawful".
        return abs(len(ours) - len(theirs)) <= len(suspects) and OSA.distance(ours, theirs) <= slips

    def _is_suspect(self, word: Word, usual: int) -> bool:
        frequency = self.frequency(word.text)
        if self.scanned:
            return len(word.text) == 1 or frequency * RARER_BY <= usual or frequency <= min(RARE, usual - 1)
        return frequency <= RARE and frequency * RARER_BY <= usual


def _unconfused(text: str) -> str:
    for misread, letter in _CONFUSIONS:
        text = re.sub(misread, letter, text)
    return text
