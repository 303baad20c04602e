"""A judgment's sentences, each marked as prose or not."""

from bisect import bisect_right

from scaleqa_dagster.text.boundaries import sentence_spans
from scaleqa_dagster.text.models import Chunk, JudgmentText, Sentence


def split_sentences(text: JudgmentText, chunks: list[Chunk]) -> list[Sentence]:
    chunk_starts = [chunk.start for chunk in chunks]
    sentences: list[Sentence] = []
    for part, span in text.parts():
        for first, last in sentence_spans(text.text[span.start : span.end]):
            start, end = span.start + first, span.start + last
            words = text.text[start:end]
            sentences.append(
                Sentence(
                    number=len(sentences),
                    start=start,
                    end=end,
                    page=text.page_at(start),
                    part=part,
                    text=words,
                    chunk=max(bisect_right(chunk_starts, start) - 1, 0),
                    prose=part == "body" and len(words.split()) > 4,
                )
            )
    return sentences
