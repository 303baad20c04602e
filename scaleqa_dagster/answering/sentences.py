"""A judgment's sentences with their voices, as the index holds them."""

from typing import NamedTuple

from scaleqa_dagster.law.voices.cues import speaker_of
from scaleqa_dagster.law.voices.holdings import holding_log_odds, is_question
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.excerpts import Excerpt, excerpts
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.text.models import Span


class Spoken(NamedTuple):
    """A sentence's words, and whose they are."""

    text: str
    voice: SentenceVoice


def text_of(index: Index, first: int, end: int) -> tuple[int, str]:
    """Give where a range of one judgment's passages starts, and their text. A gap reads as spaces."""
    starts, texts = (index.passages[column][first:end].to_pylist() for column in ("start", "text"))
    text = ""
    for start, words in zip(starts, texts, strict=True):
        text = text.ljust(start - starts[0]) + words
    return starts[0], text


def text_at(index: Index, judgment: int, span: Span) -> str:
    """Give a span of a judgment's clean text."""
    first, last = (index.passage_at(judgment, offset) for offset in (span.start, span.end - 1))
    offset, text = text_of(index, first, last + 1)
    return text[span.start - offset : span.end - offset]


def sentences_of(index: Index, first: int, end: int) -> list[Spoken]:
    """Give the whole sentences in a range of one judgment's passages."""
    if not index.voices:
        return [Spoken(each.text, _read_alone(each)) for each in excerpts(index, range(first, end))]
    offset, text = text_of(index, first, end)
    return [
        Spoken(text[voice.start - offset : voice.end - offset], voice)
        for voice in index.voices.of_passages(first, end)
        if voice.end <= offset + len(text)
    ]


def sentences_around(index: Index, judgment: int, passage: int) -> list[Spoken]:
    """Give the whole sentences of a passage and of its two neighbours in the judgment."""
    first, end = index.bounds[judgment : judgment + 2]
    return sentences_of(index, max(passage - 1, first), min(passage + 2, end))


def _read_alone(sentence: Excerpt) -> SentenceVoice:
    """Guess a voice for an index that has none. It keeps plain arguments out, and is never shown."""
    return SentenceVoice(
        start=sentence.start,
        end=sentence.end,
        voice=speaker_of(sentence.text) or "court",
        basis="default",
        asks=is_question(sentence.text),
        holding=holding_log_odds(sentence.text),
    )
