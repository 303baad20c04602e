"""The index's judgments as the draft checker reads them: by stretches of text, and word by word."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.drafts.models import ShownPassage
from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, stems

PROPOSED = 5  # Passages for each that is chosen.


class Excerpt(NamedTuple):
    """A stretch of a judgment's clean text."""

    judgment: int
    start: int
    text: str


class Passages:
    """Reads one index for one check, without the judgments that people have removed."""

    def __init__(self, index: Index, hidden: Collection[str]) -> None:
        self.index = index
        self._shown = np.array([judgment.key not in hidden for judgment in index.judgments], bool)
        self._owners = np.repeat(np.arange(len(index.judgments)), np.diff(index.bounds))
        self._hidden = hidden
        self._frequencies: dict[str, int] = {}

    def place_of(self, key: str | None) -> int | None:
        """Give the number of the judgment with this key, if it may be shown."""
        place = self.index.places_by_any_key.get(key or "")
        return place if place is not None and self._shown[place] else None

    def frequency(self, word: str) -> int:
        """Count the passages that have a word in any of its forms."""
        if word in STOP_WORDS:
            return len(self._owners)
        if word not in self._frequencies:
            self._frequencies[word] = int(
                np.count_nonzero(self.index.words.passage_terms.scores([stem(word)]))
            )
        return self._frequencies[word]

    def rarity(self, word: str) -> float:
        """Give a word's inverse document frequency over the passages."""
        return math.log((len(self._owners) + 1) / (self.frequency(word) + 1))

    def likeliest(self, words: Sequence[str], wanted: Sequence[int], others: int) -> list[int]:
        """Give the passage likeliest to have these words in each wanted judgment, and in so many others.

        BM25 proposes passages, and the number of the words' pairs in each chooses among them.
        """
        terms = list(dict.fromkeys(stems(" ".join(words))))
        if not terms:
            return []
        scores = self.index.words.passage_terms.scores(terms) * self._shown[self._owners]
        leaders = np.argpartition(-scores, min(PROPOSED * others, len(scores) - 1))[: PROPOSED * others]
        own = [self.index.best_passages(judgment, scores, 2 * PROPOSED) for judgment in wanted]
        numbers, pairs = np.unique(np.concatenate([leaders, *own])), set(pairwise(words))
        wordings = self.index.passages["wording"].take(numbers).to_pylist()
        shared = np.array([len(pairs.intersection(pairwise(each.split()))) for each in wordings])
        best: dict[int, int] = {}
        for at in np.lexsort((-scores[numbers], -shared)):
            if scores[numbers[at]] > 0:
                best.setdefault(int(self._owners[numbers[at]]), int(numbers[at]))
        return [best.pop(judgment) for judgment in wanted if judgment in best] + list(best.values())[:others]

    def around(self, number: int, reach: int) -> Excerpt:
        """Give a passage with so many of its judgment's passages on either side."""
        judgment = int(self._owners[number])
        first, end = self.index.bounds[judgment : judgment + 2]
        rows = self.index.passages.select(["start", "text"])[
            max(first, number - reach) : min(end, number + reach + 1)
        ]
        start, text = rows["start"][0].as_py(), ""
        for row in rows.to_pylist():
            gap = row["start"] - start - len(text)
            text += (" " if gap == 1 else "\n" * gap) + row["text"][max(-gap, 0) :]
        return Excerpt(judgment, start, text)

    def show(self, judgment: int, start: int, end: int) -> ShownPassage:
        """Give a span of a judgment, with its heading and the cautions that hold there."""
        first, last = (self.index.passage_at(judgment, offset) for offset in (start, end))
        excerpt = self.around(first, last - first)
        return ShownPassage(
            **dict(self.index.judgments[judgment].without_flags_by(self._hidden).heading(start, end)),
            text=one_line(excerpt.text[max(start - excerpt.start, 0) : end - excerpt.start]),
            page=self.index.passages["page"][int(first)].as_py(),
            start=start,
            end=end,
        )
