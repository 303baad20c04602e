"""Joins sentences in one voice into stretches, for a reader."""

from collections.abc import Iterable
from itertools import groupby

from scaleqa_dagster.law.voices.models import SentenceVoice, Voice, describe_voice
from scaleqa_dagster.text.models import Span


class Stretch(Span, frozen=True):
    """Sentences that follow each other in one voice."""

    voice: Voice
    whose_words: str


def join_voices(voices: Iterable[SentenceVoice], start: int, end: int) -> list[Stretch]:
    """Give the stretches within a span of the text, by offsets from its start."""
    return [
        Stretch(
            start=max(run[0].start, start) - start,
            end=min(run[-1].end, end) - start,
            voice=run[0].voice,
            whose_words=label,
        )
        for label, group in groupby(voices, describe_voice)
        for run in [list(group)]
    ]
