"""A positional index: where each word stands, and where passages, sentences and paragraphs start.

A position counts words from the start of the corpus, so a phrase is found across any boundary of a judgment.
"""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, save_arrays
from scaleqa_dagster.retrieval.lexical import WORD, words
from scaleqa_dagster.retrieval.segmentation import Segmentations
from scaleqa_dagster.text.lines import SUPERSCRIPTS

FOLDER = "concordance"
FOOTNOTE_MARK = re.compile(f"[{SUPERSCRIPTS}]")
PARAGRAPH_BREAK = "\n\n"
AFTER_EVERY_LETTER = "\U0010ffff"


def written_words(text: str) -> list[str]:
    """Split a text into case-folded words, without the footnote marks that stick to them."""
    return words(text if text.isascii() else FOOTNOTE_MARK.sub(" ", text))


def indexed_words(text: str, segmentations: Segmentations) -> list[str]:
    """Give the words that take a position each: the written ones, with the glued ones parted."""
    return [part for word in written_words(text) for part in segmentations.get(word, word).split()]


def word_spans(text: str, segmentations: Segmentations) -> list[tuple[int, int]]:
    """Give where in the text each of its `indexed_words` lies. The parts of a glued word share its span."""
    spans = []
    for piece in re.finditer(r"\S+", FOOTNOTE_MARK.sub(" ", text)):
        folded, written = words(piece[0]), list(WORD.finditer(text, *piece.span()))
        # Unicode's normal form may join or part what the pattern sees, and then the whole piece will do.
        places = written if len(written) == len(folded) else [piece] * len(folded)
        for word, place in zip(folded, places, strict=True):
            spans += [place.span()] * len(segmentations.get(word, word).split())
    return spans


@dataclass(frozen=True)
class Concordance:
    """The corpus as one run of numbered words, and the positions of each word."""

    letters: np.ndarray  # The vocabulary in sorted order, as UTF-8, so that a prefix is a range of numbers.
    letter_bounds: np.ndarray
    tokens: np.ndarray  # The number of the word at each position.
    postings: np.ndarray  # Positions, by word. A glued word is listed too, where its first part stands.
    posting_bounds: np.ndarray
    # Where each of these starts, and where the last one ends.
    judgments: np.ndarray
    passages: np.ndarray
    sentences: np.ndarray
    paragraphs: np.ndarray

    @classmethod
    def build(
        cls, passages: pa.Table, bounds: np.ndarray, segmentations: Segmentations, voices: pa.Table | None
    ) -> "Concordance":
        """Index the passages. `voices` tells where the sentences start that are not running text."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        tokens, glued, glued_at = array("i"), array("i"), array("i")
        starts = {unit: array("i") for unit in ("passages", "sentences", "paragraphs")}
        for text, opened in _pieces(passages, voices):
            for unit in opened:
                starts[unit].append(len(tokens))
            for word in written_words(text):
                if word in segmentations:
                    glued.append(numbers[word])
                    glued_at.append(len(tokens))
                    tokens.extend([numbers[part] for part in segmentations[word].split()])
                else:
                    tokens.append(numbers[word])
        vocabulary = sorted(numbers)
        in_order = np.argsort([numbers[word] for word in vocabulary]).astype(np.int32)
        listed = in_order[np.asarray(tokens + glued, np.int32)]
        postings = np.argsort(listed, kind="stable").astype(np.int32)
        is_glued = postings >= len(tokens)
        postings[is_glued] = np.asarray(glued_at, np.int32)[postings[is_glued] - len(tokens)]
        ends = {unit: np.array([*own, len(tokens)], np.int32) for unit, own in starts.items()}
        judgments, spelt = ends["passages"][bounds], [word.encode() for word in vocabulary]
        return cls(
            letters=np.frombuffer(b"".join(spelt), np.uint8),
            letter_bounds=np.cumsum([0, *map(len, spelt)]),
            tokens=listed[: len(tokens)],
            postings=postings,
            posting_bounds=np.cumsum([0, *np.bincount(listed, minlength=len(vocabulary))]),
            judgments=judgments,
            passages=ends["passages"],
            sentences=np.union1d(ends["sentences"], judgments),
            paragraphs=np.union1d(ends["paragraphs"], judgments),
        )

    def save(self, index_folder: Path) -> None:
        """Write the arrays into a build of the index."""
        save_arrays(index_folder / FOLDER, **vars(self))

    @classmethod
    def load(cls, index_folder: Path) -> "Concordance | None":
        """Map a build's arrays into memory, or give None if it was built without them."""
        if not (folder := index_folder / FOLDER).exists():
            return None
        return cls(*load_arrays(folder, *(each.name for each in fields(cls))))

    def joined(self, added: "Concordance") -> "Concordance":
        """Give the concordance of these judgments and then a few more, as if they had been built together."""
        found = [self.numbers_of(added._spelling(n).decode()) for n in range(len(added.letter_bounds) - 1)]
        places = np.array([each.start for each in found], int)
        is_new = np.array([not each for each in found], bool)
        earlier = np.arange(len(self.letter_bounds) - 1)
        renumbered = (earlier + np.searchsorted(places[is_new], earlier, "right")).astype(np.int32)
        numbers = (places + np.cumsum(is_new) - is_new).astype(np.int32)

        lengths, frequencies = np.diff(added.letter_bounds), np.diff(added.posting_bounds)
        is_new_letter, offset = np.repeat(is_new, lengths), np.int32(len(self.tokens))
        letters_at = np.repeat(self.letter_bounds[places], lengths)[is_new_letter]
        postings_at = np.repeat(self.posting_bounds[places + ~is_new], frequencies)
        all_frequencies = np.insert(np.diff(self.posting_bounds), places[is_new], 0)
        all_frequencies[numbers] += frequencies
        all_lengths = np.insert(np.diff(self.letter_bounds), places[is_new], lengths[is_new])
        return Concordance(
            letters=np.insert(self.letters, letters_at, added.letters[is_new_letter]),
            letter_bounds=np.append(0, np.cumsum(all_lengths)),
            tokens=np.concatenate([renumbered[self.tokens], numbers[added.tokens]]),
            postings=np.insert(self.postings, postings_at, added.postings + offset),
            posting_bounds=np.append(0, np.cumsum(all_frequencies)),
            **{
                unit: np.concatenate([getattr(self, unit)[:-1], getattr(added, unit) + offset])
                for unit in ("judgments", "passages", "sentences", "paragraphs")
            },
        )

    def numbers_of(self, word: str, is_prefix: bool = False) -> range:
        """Give the number of a word, or of all that start with it. The range is empty if there is none."""
        every = range(len(self.letter_bounds) - 1)
        after = word + (AFTER_EVERY_LETTER if is_prefix else "\0")
        return range(*(bisect_left(every, each.encode(), key=self._spelling) for each in (word, after)))

    def frequency(self, numbers: range) -> int:
        """Count the occurrences of these words."""
        return int(self.posting_bounds[numbers.stop] - self.posting_bounds[numbers.start])

    def positions(self, numbers: range) -> np.ndarray:
        """Give the positions of these words, in order."""
        found = self.postings[self.posting_bounds[numbers.start] : self.posting_bounds[numbers.stop]]
        return found if (found[1:] > found[:-1]).all() else sorted_once(found)

    def _spelling(self, number: int) -> bytes:
        return self.letters[self.letter_bounds[number] : self.letter_bounds[number + 1]].tobytes()


def sorted_once(values: np.ndarray) -> np.ndarray:
    """Sort the values and drop the repeats. np.unique hashes first, which is many times as slow."""
    values = np.sort(values)
    return values[np.diff(values, prepend=values[:1] - 1) > 0]


def _pieces(passages: pa.Table, voices: pa.Table | None) -> Iterator[tuple[str, list[str]]]:
    """Cut the passages at each sentence's edge, and give each piece with the units that it opens."""
    edges = defaultdict(set)
    if voices is not None:
        for passage, start in zip(voices["passage"].to_pylist(), voices["start"].to_pylist(), strict=True):
            edges[passage].add(start)
    before: dict[str, Any] = {"end": -1, "part": None}
    columns = passages.select(["text", "start", "end", "part", "sentences"])
    for number, row in enumerate(row for batch in columns.to_batches(1000) for row in batch.to_pylist()):
        text, start = row["text"], row["start"]
        cuts = {each - start for each in edges.pop(number, ())}
        cuts |= {span[edge] - start for span in row["sentences"] for edge in ("start", "end")}
        cuts |= {line.end() for line in re.finditer("\n+", text)}
        opens_paragraph = (
            not 0 <= start - before["end"] < len(PARAGRAPH_BREAK) or row["part"] != before["part"]
        )
        opens_sentence = opens_paragraph or 0 in cuts or row["part"] == "caption" or before.get("closed")
        inner = sorted(cut for cut in cuts if 0 < cut < len(text))
        for first, end in pairwise([0, *inner, len(text)]):
            opened = {
                "passages": not first,
                "sentences": first or opens_sentence,
                "paragraphs": text.endswith(PARAGRAPH_BREAK, 0, first) if first else opens_paragraph,
            }
            yield text[first:end], [unit for unit, opens in opened.items() if opens]
        before = row | {"closed": len(text) in cuts}
