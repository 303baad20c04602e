"""Where a passage matches a query."""

import re
from collections.abc import Iterable

from scaleqa_dagster.retrieval.exact.concordance import indexed_words, word_spans
from scaleqa_dagster.retrieval.lexical import ASCII_WORDS, STOP_WORDS, stem, stems
from scaleqa_dagster.retrieval.segmentation import Segmentations, segmented_words

# BM25 gives these next to no weight, and marking them would bury the words that count.
FUNCTION_WORDS = frozenset(
    stems(
        "about after all also am any been before being can could did do does from had has have he her him "
        "his how i its may me must my one our shall she should so than them those under us was we were what "
        "when where whether which who whom whose why would you your anybody anyone somebody someone"
    )
)
_SIGNS = re.compile("[\u2010-\u2026\xa0£§«»°·■●€]")  # The commonest outside ASCII. None is in a word.

Marks = list[tuple[int, int]]


def find_marks(text: str, query: str, hits: Marks, segmentations: Segmentations) -> Marks:
    """Find the spans of the text that have the query's words in any form, and join them with exact hits."""
    wanted = set(stems(segmented_words(query, segmentations))) - FUNCTION_WORDS
    return join_marks(text, [*(_spans_of(text, wanted, segmentations) if wanted else []), *hits])


def _spans_of(text: str, wanted: set[str], segmentations: Segmentations) -> Marks:
    """Give the spans of the words that have a wanted stem. Each distinct word is stemmed once."""

    def is_wanted(word: str) -> bool:
        return stem(word) in wanted and word not in STOP_WORDS

    plain = text if text.isascii() else _SIGNS.sub(" ", text)
    if not plain.isascii():  # Folding other letters may change their number, and so the offsets.
        placed = zip(indexed_words(text, segmentations), word_spans(text, segmentations), strict=True)
        return [span for word, span in placed if is_wanted(word)]
    spaced, spans = f" {plain.encode().translate(ASCII_WORDS).decode()} ", []
    distinct = set(spaced.split())
    # A stem starts as its word does, unless it is a number's.
    initials = {term[0] for term in wanted} | {"0"}
    found = [
        word for word in distinct if word[0] in initials and word not in segmentations and is_wanted(word)
    ]
    found += [
        word for word in distinct & segmentations.keys() if any(map(is_wanted, segmentations[word].split()))
    ]
    for word in found:
        start = -1
        while (start := spaced.find(f" {word} ", start + 1)) >= 0:
            spans.append((start, start + len(word)))
    return spans


def join_marks(text: str, spans: Iterable[tuple[int, int]]) -> Marks:
    """Put spans in order, and make one of those that overlap or are neighbouring words."""
    marks: Marks = []
    for start, end in sorted(spans):
        if marks and not text[marks[-1][1] : start].strip(" \n-"):
            start, end = marks[-1][0], max(marks.pop()[1], end)
        marks.append((start, end))
    return marks
