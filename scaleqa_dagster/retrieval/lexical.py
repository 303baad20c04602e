"""BM25 over stemmed words. Digits count, and Sinhala and Tamil words stay whole."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from scaleqa_dagster.training.bm25 import idf

# The vowel signs of Tamil and Sinhala are marks, which \w leaves out.
WORD = re.compile(r"(?:[^\W_]|[\u0b80-\u0bff\u0d80-\u0dff])+")
JOINERS = re.compile("[\u200c\u200d]")  # Typed in some Sinhala spellings of a word and not in others.
TYPOGRAPHY = re.compile("[\u2010-\u2026]")  # Dashes, quotation marks, bullets and dots.
ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
STOP_WORDS = frozenset(STOPWORDS_EN)
MEAN_LENGTH = "mean_length.npy"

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

    def __init__(self, engine: bm25s.BM25, mean_length: float = 0) -> None:
        self._engine, self._mean_length = engine, mean_length
        self._added = 0  # Documents that the engine lacks.
        self._added_postings: dict[str, dict[int, float]] = defaultdict(dict)  # Saturated term frequencies.
        # A slice of a plain array takes a tenth of the time of a memmap's.
        engine.scores |= {name: np.asarray(engine.scores[name]) for name in ("data", "indices", "indptr")}

    @classmethod
    def build(cls, documents: Iterable[Sequence[str]]) -> "Bm25":
        """Index the documents."""
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        # The empty term gives a document with no words a length, and the index a vocabulary.
        ids = [[vocabulary[term] for term in document or [""]] for document in documents]
        engine = bm25s.BM25(csc_backend="scipy")
        engine.index((ids, dict(vocabulary)), show_progress=False)
        return cls(engine, sum(map(len, ids)) / len(ids))

    @classmethod
    def load(cls, folder: Path) -> "Bm25":
        """Map a stored index into memory."""
        mean_length = float(np.load(file)) if (file := folder / MEAN_LENGTH).exists() else 0
        return cls(bm25s.BM25.load(folder, mmap=True, show_progress=False), mean_length)

    def save(self, folder: Path) -> None:
        """Write the index into the folder."""
        self._engine.save(folder, show_progress=False)
        np.save(folder / MEAN_LENGTH, self._mean_length)

    def extend(self, documents: Iterable[Sequence[str]]) -> None:
        """Add a few documents in memory. The earlier ones keep their scores, and so the IDF they had."""
        k1, b = self._engine.k1, self._engine.b
        for document in documents:
            damping = k1 * (1 - b + b * len(document) / self._mean_length)
            for term, frequency in Counter(document).items():
                self._added_postings[term][self._added] = frequency / (frequency + damping)
            self._added += 1

    def scores(self, query: Sequence[str]) -> np.ndarray:
        """Give every document's score for the query's terms."""
        scores = self._engine.get_scores_from_ids(self._engine.get_tokens_ids(list(query)))
        return np.concatenate([scores, self._added_scores(query, len(scores))]) if self._added else scores

    def _added_scores(self, query: Sequence[str], earlier: int) -> np.ndarray:
        scores, starts = np.zeros(self._added, np.float32), self._engine.scores["indptr"]
        for term in query:
            if postings := self._added_postings.get(term):
                frequency = len(postings) + sum(
                    starts[number + 1] - starts[number] for number in self._engine.get_tokens_ids([term])
                )
                weight = idf(np.array(frequency), earlier + self._added)
                scores[list(postings)] += weight * np.array(list(postings.values()))
        return scores
