"""Where a passage matches a query."""

from scaleqa_dagster.retrieval.lexical import STOP_WORDS, WORD, stem, stems, words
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


def find_marks(text: str, query: str, phrases: list[str], segmentations: Segmentations) -> Marks:
    """Find the spans of the text that match the query, in order. Neighbouring words make one span."""
    wanted = set(stems(segmented_words(query, segmentations))) - FUNCTION_WORDS
    spelt, spans = [], []
    for match in WORD.finditer(text):
        word = match[0].lower() if match[0].isascii() else " ".join(words(match[0]))
        for part in segmentations.get(word, word).split():
            spelt.append(part)
            spans.append(match.span())
    chosen = {place for place, part in enumerate(spelt) if stem(part) in wanted and part not in STOP_WORDS}
    for phrase in (segmented_words(each, segmentations).split() for each in phrases):
        for place in range(len(spelt)):
            if spelt[place : place + len(phrase)] == phrase:
                chosen.update(range(place, place + len(phrase)))
    marks: Marks = []
    for start, end in sorted({spans[place] for place in chosen}):
        if marks and not text[marks[-1][1] : start].strip(" \n-"):
            start = marks.pop()[0]
        marks.append((start, end))
    return marks
