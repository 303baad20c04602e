"""Where a passage matches a query."""

from collections.abc import Iterable

from scaleqa_dagster.retrieval.exact.concordance import indexed_words, word_spans
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, stems
from scaleqa_dagster.retrieval.segmentation import Segmentations, segmented_words

# BM25 gives these next to no weight, and marking them would bury the words that count.
FUNCTION_WORDS = frozenset(
    stems(
        "about after all also am any been before being can could did do does from had has have he her him "
        "his how i its may me must my one our shall she should so than them those under us was we were what "
        "when where whether which who whom whose why would you your"
    )
)

Marks = list[tuple[int, int]]


def find_marks(text: str, query: str, hits: Marks, segmentations: Segmentations) -> Marks:
    """Find the spans of the text that have the query's words in any form, and join them with exact hits."""
    wanted = set(stems(segmented_words(query, segmentations))) - FUNCTION_WORDS
    placed = zip(indexed_words(text, segmentations), word_spans(text, segmentations), strict=True)
    found = (
        [span for word, span in placed if stem(word) in wanted and word not in STOP_WORDS] if wanted else []
    )
    return join_marks(text, [*found, *hits])


def join_marks(text: str, spans: Iterable[tuple[int, int]]) -> Marks:
    """Put spans in order, and make one of those that overlap or are neighbouring words."""
    marks: Marks = []
    for start, end in sorted(spans):
        if marks and not text[marks[-1][1] : start].strip(" \n-"):
            start, end = marks[-1][0], max(marks.pop()[1], end)
        marks.append((start, end))
    return marks
