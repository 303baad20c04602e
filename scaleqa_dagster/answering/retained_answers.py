"""Revise and retain: checking and finding the answers that people keep, which no run or evaluation reads."""

from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from scaleqa_dagster.answering.answer_files import AnswerFiles, Draft, Quotation, Stored, is_same_question
from scaleqa_dagster.answering.models import Retained, Source
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.answering.source_marks import renumber
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.excerpts import quick_similarity
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.search import check_query

LEAST_SIMILARITY = 0.55
MOST_SHOWN = 3
LOST_MARK = "[source lost]"

_EMBEDDED: WeakKeyDictionary[Encoder, dict[str, np.ndarray]] = WeakKeyDictionary()


def keep(home: Home, index: Index, draft: Draft, replaces: str = "") -> Retained:
    """Check a draft's quotes and store it. Keeping the same answer again changes nothing.

    It replaces any answer to the same question, and the one with the id `replaces`. The draft's sources
    must name their judgments by key.
    """
    check_query(draft.question)
    for quotation in draft.sources:
        if not find_quotation(index, quotation):
            file = index.judgments[index.places[quotation.judgment]].file
            raise UserError(
                f"{file} does not say “{quotation.quote[:80]}”. Copy the words from the judgment."
            )
    return _as_shown(index, AnswerFiles(home).add(draft, replaces))


def all_retained(home: Home, index: Index, hidden: Collection[str], aside: bool = False) -> list[Retained]:
    """Give the answers that stand, or else those put aside, newest first. None quotes a hidden judgment."""
    stored = AnswerFiles(home).aside() if aside else AnswerFiles(home).standing()
    return [_as_shown(index, each) for each in _visible(index, stored, hidden)]


def damage_notes(home: Home) -> list[str]:
    """Warn of the kept answers that cannot be read, if there are any."""
    if not (files := AnswerFiles(home).damaged()):
        return []
    more = f" and {len(files) - MOST_SHOWN} more" * (len(files) > MOST_SHOWN)
    return [f"A kept answer cannot be read, and is left out: {', '.join(files[:MOST_SHOWN])}{more}."]


def retained_for(home: Home, index: Index, question: str, hidden: Collection[str]) -> list[Retained]:
    """Give the answers that were kept for questions like this one, the most similar first."""
    newest: dict[tuple[str, ...], Stored] = {}
    for each in AnswerFiles(home).standing():
        newest.setdefault(tuple(words(each.kept.question)), each)
    if not (stored := _visible(index, list(newest.values()), hidden)):
        return []
    questions = [each.kept.question for each in stored]
    scores = quick_similarity(index, question, questions)
    if encoder := index.intra_encoder:
        cosines = _vectors(encoder, questions) @ encoder.encode([question], "query")[0]
        scores = np.maximum(scores, cosines)
    scores = scores.round(4) + [is_same_question(question, text) for text in questions]
    best = np.argsort(-scores, kind="stable")[:MOST_SHOWN]
    return [_as_shown(index, stored[place]) for place in best if scores[place] >= LEAST_SIMILARITY]


def find_quotation(index: Index, quotation: Quotation) -> Source | None:
    """Find the quoted words in their judgment, or give None if it does not have them."""
    if (place := index.places_by_any_key.get(quotation.judgment)) is None:
        return None
    first, end = index.bounds[place : place + 2]
    whole = source_at(index, place, index.passage(first)["start"], index.passage(end - 1)["end"])
    if (start := whole.quote.find(quotation.quote)) >= 0:
        return source_at(index, place, whole.start + start, whole.start + start + len(quotation.quote))
    span = locate(quotation.quote, whole.quote)
    return source_at(index, place, whole.start + span.start, whole.start + span.end) if span else None


def _visible(index: Index, stored: Sequence[Stored], hidden: Collection[str]) -> list[Stored]:
    """Leave out the answers that quote a removed judgment, and so may repeat it."""
    return [
        each
        for each in stored
        if not any(index.is_hidden(source.judgment, hidden) for source in each.kept.sources)
    ]


def _as_shown(index: Index, stored: Stored) -> Retained:
    """Look up a kept answer's sources afresh, so that they carry today's flags and today's text."""
    found = [find_quotation(index, quotation) for quotation in stored.kept.sources]
    changes = {
        "answer": renumber(stored.kept.answer, [source is not None for source in found], LOST_MARK),
        "sources": list(filter(None, found)),
        "lost": found.count(None),
    }
    return Retained.model_validate(dict(stored.kept) | changes | {"id": stored.id, "state": stored.state})


def _vectors(encoder: Encoder, questions: list[str]) -> np.ndarray:
    known = _EMBEDDED.setdefault(encoder, {})
    if new := [question for question in questions if question not in known]:
        known.update(zip(new, encoder.encode(new, "query"), strict=True))
    return np.array([known[question] for question in questions])
