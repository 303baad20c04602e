"""Answers "What was held in A v. B?", which names a case and no point of law."""

import re

import numpy as np

from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.query.named_cases import BY_NAME, NamedCases

CLOSING_WORDS_ONLY = "These are the court's closing conclusions and its order. Its reasons come before them."
MOST_QUOTES = 3
_ASKS_FOR_THE_DECISION = re.compile(
    r"(?i)\W*(?:what\s(?:was|is)\s(?:held|decided|ordered|the\s(?:outcome|result|decision|ruling|holding|order))"
    r"\s(?:in|of|by)\s|what\sdid\s.{3,80}\s(?:hold|decide|order)(?:\sin\s|\W*$)|how\s(?:was|did)\s.{3,80}"
    r"\s(?:decided|end)\W*$|who\swon\s)"
)
_NAMES_A_POINT = re.compile(r"(?i)\s(?:about|on|regarding|concerning|as\sto|whether|with\sregard)\s")


def decision_asked_for(index: Index, question: str, cases: NamedCases) -> list[Source]:
    """Quote the conclusions and the order of the one case that a question names, if that is all it asks."""
    named = np.flatnonzero(cases.tiers >= max(cases.tiers.max(), BY_NAME))
    if len(named) != 1 or not _ASKS_FOR_THE_DECISION.match(question) or _NAMES_A_POINT.search(question):
        return []
    place = int(named[0])
    spans: list[tuple[int, int]] = []
    for each in index.judgments[place].closing:
        is_next_sentence = spans and each.start - spans[-1][1] <= 2
        spans.append((spans.pop()[0] if is_next_sentence else each.start, each.end))
    return [source_at(index, place, *span) for span in spans[-MOST_QUOTES:]]
