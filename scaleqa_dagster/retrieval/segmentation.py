"""Word segmentation: parting the words that an old OCR ran together, as in "thedefendant"."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping

from scaleqa_dagster.retrieval.lexical import WORD, words

SHORTEST_GLUED = 5
LONGEST_GLUED = 40
# Two words fall across a line's end about one time in ten, and real neighbours meet more often than chance.
EXPECTED_SHARE = 0.03

Segmentations = Mapping[str, str]


def find_segmentations(texts: Iterable[str], dictionary: Container[str]) -> dict[str, str]:
    """Find the corpus's glued words by a unigram model, and give each with its two parts.

    The dictionary keeps "income" and "island" whole.
    """
    counts = Counter(word for text in texts for word in words(text))
    total = counts.total()
    segmentations = {}
    for word, count in counts.items():
        if SHORTEST_GLUED <= len(word) <= LONGEST_GLUED and word.isalpha() and word not in dictionary:
            chance, place = max(
                (_unigram_score(word[:at], word[at:], count, counts), at) for at in range(1, len(word))
            )
            if chance / total > EXPECTED_SHARE * count:
                segmentations[word] = f"{word[:place]} {word[place:]}"
    return segmentations


def segmented_words(text: str, segmentations: Segmentations) -> str:
    """Give the text's words in lower case with single spaces, and glued words parted."""
    return " ".join([segmentations.get(word, word) for word in words(text)])


def segment_text(text: str, segmentations: Segmentations) -> str:
    """Part the glued words and leave the rest as written, since a transformer reads punctuation too."""
    return WORD.sub(lambda word: segmentations.get(word[0].casefold(), word[0]), text)


def _unigram_score(first: str, second: str, glued: int, counts: Counter[str]) -> int:
    before, after = counts.get(first, 0), counts.get(second, 0)
    are_words = min(before, after) > glued and all(len(part) > 1 or part in "ai" for part in (first, second))
    return before * after if are_words else 0
