"""Where a draft's heading ends. The readers look for a judgment's caption, which a draft does not have."""

import re

from scaleqa_dagster.text.layout.paragraphs import CLOSED, INTRODUCES
from scaleqa_dagster.text.lines import SUPERSCRIPTS
from scaleqa_dagster.text.models import JudgmentText, Span

_LINE = re.compile(r"[^\n]+")
_ARGUES = re.compile(r"\b(?:is|was|are|were|has|have|that|held|submits?|see|See|relies|cites?)\b")
_NAMES_THE_MATTER = re.compile(r"(?i)\W*in the matter of")
_NAMES_A_COURT = re.compile(r"(?i)\b(?:court|tribunal|commission)\b")
_LEAST_WORDS = 6
_FULL_LINE = 45  # Characters.
_LOOSE_MARKS = str.maketrans(SUPERSCRIPTS, " " * len(SUPERSCRIPTS))


def as_a_draft(text: JudgmentText) -> JudgmentText:
    """Start the body at the first line of argument, and blank the marks whose footnotes were not found.

    A submission that closes with "Counsel:" is all caption to the readers. Offsets are kept.
    """
    words = text.text.translate(_LOOSE_MARKS)
    lines = _LINE.finditer(words, 0, text.body.end)
    start = next((line.start() for line in lines if _is_argument(line[0])), 0)
    if not _NAMES_A_COURT.search(
        words, 0, start
    ):  # Without a heading, what comes first is part of the draft.
        start = 0
    caption_end = max(start, text.body.start)
    joined = re.sub(r"(?m)^([^\n]+)\n(?!\n)", _join, words[start:caption_end])
    return text.model_copy(
        update={
            "text": words[:start] + joined + words[caption_end:],
            "body": Span(start=start, end=text.body.end),
        }
    )


def _is_argument(line: str) -> bool:
    return (
        line.count(" ") >= _LEAST_WORDS and bool(_ARGUES.search(line)) and not _NAMES_THE_MATTER.match(line)
    )


def _join(line: re.Match[str]) -> str:
    """A caption keeps its printed lines, so those of a paragraph are joined here."""
    end = line[1][-20:]
    ends_a_paragraph = len(line[1]) < _FULL_LINE or CLOSED.search(end) or INTRODUCES.search(end)
    return line[1] + ("\n" if ends_a_paragraph else " ")
