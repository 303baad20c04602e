"""Reads a judgment's record by rules, with no language model."""

from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.text.models import JudgmentText, Sentence


def read_record(text: JudgmentText, sentences: list[Sentence]) -> CaseRecord:
    caption = text.text[: text.body.start].upper()
    courts = [court for court in ("Supreme Court", "Court of Appeal") if f"IN THE {court.upper()}" in caption]
    opening = [sentence.text for sentence in sentences if sentence.prose][:3]
    return CaseRecord(court=courts[0] if courts else None, summary=" ".join(opening) or None)
