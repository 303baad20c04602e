"""Chunks of whole sentences, each within a budget of tokens."""

from collections.abc import Callable, Iterator
from typing import cast

import semchunk

from scaleqa_dagster.text.models import Chunk, JudgmentText
from scaleqa_dagster.text.segmentation.boundaries import sentence_spans
from scaleqa_dagster.text.tokens import token_counter

TokenCounter = Callable[[str], int]


def chunk_judgment(text: JudgmentText, tokenizer: str, size: int) -> list[Chunk]:
    """Cut a judgment into chunks of at most `size` tokens, none of which spans two of its parts."""
    count = token_counter(tokenizer)
    chunks: list[Chunk] = []
    for part, span in text.parts():
        passage = text.text[span.start : span.end]
        for start, end, tokens in _merge_neighbours(passage, _pieces(passage, count, size), count, size):
            chunks.append(
                Chunk(
                    number=len(chunks),
                    start=span.start + start,
                    end=span.start + end,
                    page=text.page_at(span.start + start),
                    part=part,
                    text=passage[start:end],
                    tokens=tokens,
                )
            )
    return chunks


def _pieces(passage: str, count: TokenCounter, size: int) -> Iterator[tuple[int, int]]:
    """semchunk's pieces, cut at paragraphs first, then at sentences, and only then inside one."""
    # semchunk would cut after any stop, "v." included. It prefers a tab, so a tab marks each true end.
    marked = []
    done = 0
    for _, end in sentence_spans(passage):
        if passage[end : end + 1] == " ":
            marked.append(passage[done:end])
            done = end + 1
    guide = "\t".join([*marked, passage[done:]])
    _, offsets = semchunk.chunk(
        guide, size, lambda piece: count(piece.replace("\t", " ")), memoize=False, offsets=True
    )
    for start, end in cast(list[tuple[int, int]], offsets):
        piece = passage[start:end]
        first, last = end - len(piece.lstrip()), start + len(piece.rstrip())
        if last - first < len(piece) and count(passage[first:last]) > size:
            # tiktoken may spend more on a word without its leading space.
            yield from ((first + a, first + b) for a, b in _pieces(passage[first:last], count, size))
        else:
            yield first, last


def _merge_neighbours(
    passage: str, pieces: Iterator[tuple[int, int]], count: TokenCounter, size: int
) -> list[tuple[int, int, int]]:
    """Joins neighbours that fit together: semchunk leaves a heading before a long paragraph alone."""
    packed: list[tuple[int, int, int]] = []
    for start, end in pieces:
        tokens = count(passage[start:end])
        if packed and packed[-1][2] + tokens <= size:
            first = packed[-1][0]
            if (together := count(passage[first:end])) <= size:
                packed[-1] = (first, end, together)
                continue
        packed.append((start, end, tokens))
    return packed
