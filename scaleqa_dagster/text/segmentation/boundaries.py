"""Where sentences end. spaCy proposes the places, and rules for legal prose strike out the false ones."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from scaleqa_dagster.text.lines import SUPERSCRIPTS
from scaleqa_dagster.text.segmentation.abbreviations import ends_sentence

if TYPE_CHECKING:
    from spacy.language import Language

LINE = re.compile(r"\S(?:[^\n]*\S)?")
# A stop with whatever closes after it. A bracket counts, for "It failed. (Vide page 3) The next".
ENDING = rf"[.?!…)][\"'”’)\]]{{0,3}}[{SUPERSCRIPTS}]{{0,3}}"
INNER_ENDING = re.compile(rf"{ENDING} [^a-z]")
# spaCy takes a word's closing dots off one by one, which is quadratic in a long row of them.
SHOWN_AS_A_STOP = re.compile(rf"{ENDING}(?= )|\.{{40}}")
# Where OCR joined two lines of an old report, no space follows the stop: "on that point.The next".
RUN_TOGETHER = re.compile(r"\.(?<=[a-z]{3}\.)(?=(?:[A-Z][a-z]+|[AI])[ ,]|[A-Z][a-z]{5})")
STOP = "."
BLOCK_CHARACTERS = 50_000  # Characters given to spaCy at once, which keeps its memory flat.
OVERLAP = 100
CONTEXT_CHARACTERS = 120  # Characters that the rules see on each side.


@lru_cache(maxsize=3)  # Chunks and then sentences ask for the same three parts.
def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of every sentence. None crosses a line break."""
    spans = []
    for line in LINE.finditer(text):
        start = line.start()
        for end, following in _proposed_breaks(text, *line.span()):
            if end <= start:
                continue
            after = text[following : min(following + CONTEXT_CHARACTERS, line.end())]
            if ends_sentence(text[max(start, end - CONTEXT_CHARACTERS) : end], after):
                spans.append((start, end))
                start = following
        spans.append((start, line.end()))
    return spans


def _proposed_breaks(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Give each place where a sentence may end, with the place where the next would start."""
    spaced = (
        (at - 1, at)
        for at in _proposed_starts(text, start, end)
        if at > start + 1 and text[at - 1] == " " and not (text[at - 2].isspace() or text[at].isspace())
    )
    return sorted([*spaced, *((stop.end(),) * 2 for stop in RUN_TOGETHER.finditer(text, start, end))])


def _proposed_starts(text: str, start: int, end: int) -> Iterator[int]:
    if not INNER_ENDING.search(text, start, end):
        return
    for offset in range(start, end, BLOCK_CHARACTERS):
        block = text[offset : min(offset + BLOCK_CHARACTERS + OVERLAP, end)]
        # spaCy knows a fixed set of stops, so each ending is shown to it as plain ones.
        block = SHOWN_AS_A_STOP.sub(lambda ending: "x" * (len(ending[0]) - 1) + STOP, block)
        for sentence in _pipeline()(block).sents:
            yield offset + sentence.start_char


@cache
def _pipeline() -> "Language":
    # Imported here because it takes seconds, and most commands split nothing.
    import spacy
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    # A bare vocabulary computes no word features, which the sentencizer does not need.
    nlp = spacy.blank("en", vocab=Vocab())
    # The stock tokenizer keeps the stop on "J." and "Ltd.", so no sentence could ever end on one.
    nlp.tokenizer = Tokenizer(nlp.vocab, suffix_search=re.compile(r"(?<=.)\.$").search)
    nlp.add_pipe("sentencizer", config={"punct_chars": [STOP]})
    return nlp
