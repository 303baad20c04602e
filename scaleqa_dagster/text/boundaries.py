"""Where sentences end. spaCy proposes the places, and rules for legal prose strike out the false ones."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from scaleqa_dagster.text.abbreviations import ends_sentence

if TYPE_CHECKING:
    from spacy.language import Language

STOP = r"[.?!…][\"'”’)\]]{0,3}"
# A bounded block keeps spaCy's memory flat, however long the paragraph.
BLOCK = re.compile(rf"(?s).{{20000,40000}}?{STOP}(?= )|.{{1,50000}}(?!\S)|.{{1,50000}}")
LINE = re.compile(r"\S(?:[^\n]*\S)?")


@cache
def _pipeline() -> "Language":
    # Imported here because it takes seconds, and most commands split nothing.
    import spacy
    from spacy.tokenizer import Tokenizer

    nlp = spacy.blank("en")
    # The stock tokenizer keeps the stop on "A." and "Ltd.", so no sentence could ever end on one.
    nlp.tokenizer = Tokenizer(
        nlp.vocab, suffix_search=re.compile(r"(?<=\w)[.?!…](?:[.\"'”’)\]]{0,3})$").search
    )
    return nlp


def _proposals(line: str) -> Iterator[int]:
    """The offset after each token that closes with a stop."""
    nlp = _pipeline()
    for block in BLOCK.finditer(line):
        for token in nlp(block[0]):
            if token.whitespace_ and re.search(STOP + "$", token.text[-4:]):
                yield block.start() + token.idx + len(token)


@lru_cache(maxsize=2)  # Chunks and sentences ask for the same text in turn.
def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of every sentence. None crosses a line break."""
    spans = []
    for line in LINE.finditer(text):
        start = 0
        for end in _proposals(line[0]):
            if ends_sentence(line[0][max(start, end - 60) : end], line[0][end + 1 : end + 40]):
                spans.append((line.start() + start, line.start() + end))
                start = end + 1
        spans.append((line.start() + start, line.end()))
    return spans
