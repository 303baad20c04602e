"""BM25 over stemmed words. Digits count, and Sinhala and Tamil words stay whole."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

# The vowel signs of Tamil and Sinhala are marks, which \w leaves out.
WORD = re.compile(r"(?:[^\W_]|[\u0b80-\u0bff\u0d80-\u0dff])+")
JOINERS = re.compile("[\u200c\u200d]")  # Typed in some Sinhala spellings of a word and not in others.
TYPOGRAPHY = re.compile("[\u2010-\u2026]")  # Dashes, quotation marks, bullets and dots.
ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
STOP_WORDS = frozenset(STOPWORDS_EN)

_stemmer = Stemmer.Stemmer("english", 0)


def words(text: str) -> list[str]:
    """Split a text into case-folded words."""
    if (plain := TYPOGRAPHY.sub(" ", text)).isascii():  # Nearly always, and several times as fast.
        return plain.encode().translate(ASCII_WORDS).decode().split()
    return WORD.findall(JOINERS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def stems(spaced_words: str) -> list[str]:
    """Stem words that are already split by spaces, and drop the stop words."""
    return [stem(word) for word in spaced_words.split() if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    """Give a text's stemmed words, without the stop words."""
    return stems(" ".join(words(text)))


@lru_cache(maxsize=500_000)
def stem(word: str) -> str:
    """Give a word's Snowball stem, or a number without its leading zeros."""
    return (word.lstrip("0") or "0") if word.isdigit() else _stemmer.stemWord(word)


class Bm25:
    """A BM25 index of documents that are given as lists of terms."""

    def __init__(self, engine: bm25s.BM25) -> None:
        self._engine = engine

    @classmethod
    def build(cls, documents: Iterable[Sequence[str]]) -> "Bm25":
        """Index the documents."""
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        # The empty term gives a document with no words a length, and the index a vocabulary.
        ids = [[vocabulary[term] for term in document or [""]] for document in documents]
        engine = bm25s.BM25(csc_backend="scipy")
        engine.index((ids, dict(vocabulary)), show_progress=False)
        return cls(engine)

    @classmethod
    def load(cls, folder: Path) -> "Bm25":
        """Map a stored index into memory."""
        return cls(bm25s.BM25.load(folder, mmap=True, show_progress=False))

    def save(self, folder: Path) -> None:
        """Write the index into the folder."""
        self._engine.save(folder, show_progress=False)

    def scores(self, query: Sequence[str]) -> np.ndarray:
        """Give every document's score for the query's terms."""
        return self._engine.get_scores_from_ids(self._engine.get_tokens_ids(list(query)))
