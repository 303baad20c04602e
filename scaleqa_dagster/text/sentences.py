"""A judgment's sentences, each marked as prose or not."""

import re
from bisect import bisect_right

from scaleqa_dagster.text.line_patterns import LIST_ITEM, TESTIMONY
from scaleqa_dagster.text.models import Chunk, JudgmentText, Sentence
from scaleqa_dagster.text.scripts import sinhala_tamil_share
from scaleqa_dagster.text.segmentation.boundaries import sentence_spans

MIN_PROSE_WORDS = 4
FINISHED = re.compile(r"(?:[.?!:;—”\"]|[.?!][’')\]]{1,2}|[:;,] ?[-–]|; ?(?:and|or),?|\))\W{0,3}$")
LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]{2,}\b")


def split_sentences(text: JudgmentText, chunks: list[Chunk]) -> list[Sentence]:
    """Split a judgment into sentences, each with its page, its chunk and whether it is prose."""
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
                    prose=part == "body" and _is_prose(words) and not _has_gibberish(text, start, end),
                )
            )
    return sentences


def _is_prose(sentence: str) -> bool:
    """Headings, addresses and signatures are short, unfinished or nearly all capitalised."""
    if TESTIMONY.match(sentence) or sinhala_tamil_share(sentence) > 0.5:
        return False
    item = LIST_ITEM.match(sentence)
    sentence = sentence[item.end() :] if item else sentence
    words = sentence.count(" ") + 1
    if words < MIN_PROSE_WORDS or len(LOWER_CASE_WORD.findall(sentence)) < max(2, 0.15 * words):
        return False
    # A list item or a quotation may start in lower case.
    if sentence.lstrip("([.… ")[:1].islower() and not (item and words > 8):
        return False
    # A long sentence may lack its stop, and a short one may lead into a quotation with a comma.
    return bool(FINISHED.search(sentence[-12:])) or words > 20 or sentence.endswith(" that,")


def _has_gibberish(text: JudgmentText, start: int, end: int) -> bool:
    index = bisect_right(text.gibberish, start, key=lambda span: span.end)
    return index < len(text.gibberish) and text.gibberish[index].start < end
