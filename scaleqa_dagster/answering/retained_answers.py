"""Revise and retain: answers that people keep. One plain file each, which no run or evaluation reads."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, Field, StringConstraints, ValidationError

from scaleqa_dagster.answering.models import Retained, Source
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.casebase.reviews import LONGEST_NAME
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.reranking import quick_similarity
from scaleqa_dagster.retrieval.search import LONGEST_QUERY, check_query

LEAST_SIMILARITY = 0.55
MOST_SHOWN = 3

_EMBEDDED: WeakKeyDictionary[Encoder, dict[str, np.ndarray]] = WeakKeyDictionary()

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUERY)]


class Quotation(BaseModel, frozen=True):
    """Words of a judgment that a kept answer rests on."""

    judgment: Text = Field(description="Its key, file name or case number.")
    quote: Text = Field(description="Words of that judgment. They are checked against it.")


class Draft(BaseModel, frozen=True):
    """An answer that a person wants to keep."""

    question: Text
    answer: Text
    author: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
    sources: list[Quotation] = Field([], max_length=20)


class Kept(Draft, frozen=True):
    """A kept answer as it is stored. A source is a key and words: offsets would not survive a correction."""

    kept_at: datetime


def keep(home: Home, index: Index, draft: Draft) -> Retained:
    """Check a draft's quotes and store it. Keeping the same answer again changes nothing.

    The draft's sources must name their judgments by key.
    """
    check_query(draft.question)
    for quotation in draft.sources:
        if not find_quotation(index, quotation):
            file = index.judgments[index.places[quotation.judgment]].file
            raise UserError(
                f"{file} does not say “{quotation.quote[:80]}”. Copy the words from the judgment."
            )
    path = _folder(home) / f"{fingerprint(draft)}.json"
    if not path.exists():
        write_text(path, Kept(**dict(draft), kept_at=datetime.now(UTC)).model_dump_json(indent=2))
    return _as_shown(index, path.stem, _read(path, path.stat().st_mtime_ns))


def withdraw(home: Home, id: str) -> None:
    """Move a kept answer to `withdrawn/`. Somebody wrote it, so it is not deleted."""
    path = next((path for path in _folder(home).glob("*.json") if path.stem == id), None)
    if not path:
        raise UnknownName(f"No retained answer has the id '{id[:40]}'.")
    (aside := _folder(home) / "withdrawn").mkdir(exist_ok=True)
    path.replace(aside / path.name)


def all_retained(home: Home, index: Index, hidden: Collection[str]) -> list[Retained]:
    """Give every kept answer that quotes no hidden judgment, newest first."""
    return [_as_shown(index, id, kept) for id, kept in _newest_first(home, hidden)]


def retained_for(home: Home, index: Index, question: str, hidden: Collection[str]) -> list[Retained]:
    """Give the answers that were kept for questions like this one, the most similar first."""
    if not (kept := _newest_first(home, hidden)):
        return []
    questions = [each.question for _, each in kept]
    scores = quick_similarity(index, question, questions)
    if encoder := index.intra_encoder:
        cosines = _vectors(encoder, questions) @ encoder.encode([question], "query")[0]
        scores = np.maximum(scores, cosines)
    scores = scores.round(4) + [is_same_question(question, text) for text in questions]
    best = np.argsort(-scores, kind="stable")[:MOST_SHOWN]
    return [_as_shown(index, *kept[place]) for place in best if scores[place] >= LEAST_SIMILARITY]


def is_same_question(one: str, other: str) -> bool:
    """Say whether two questions have the same words. One "not" makes another question."""
    return words(one) == words(other)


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


def _newest_first(home: Home, hidden: Collection[str]) -> Sequence[tuple[str, Kept]]:
    """Read the kept answers, without those that quote a removed judgment and may repeat it."""
    kept = [(path.stem, _read(path, path.stat().st_mtime_ns)) for path in _folder(home).glob("*.json")]
    shown = [(id, each) for id, each in kept if not any(source.judgment in hidden for source in each.sources)]
    return sorted(shown, key=lambda pair: pair[1].kept_at, reverse=True)


def _as_shown(index: Index, id: str, kept: Kept) -> Retained:
    """Look up a kept answer's sources afresh, so that they carry today's flags and today's text."""
    sources = [source for quotation in kept.sources if (source := find_quotation(index, quotation))]
    return Retained.model_validate(
        dict(kept) | {"id": id, "sources": sources, "lost": len(kept.sources) - len(sources)}
    )


@lru_cache(maxsize=20_000)
def _read(path: Path, _changed: int) -> Kept:
    try:
        return Kept.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} is not a retained answer: {error.errors()[0]['msg']}.") from None


def _vectors(encoder: Encoder, questions: list[str]) -> np.ndarray:
    known = _EMBEDDED.setdefault(encoder, {})
    if new := [question for question in questions if question not in known]:
        known.update(zip(new, encoder.encode(new, "query"), strict=True))
    return np.array([known[question] for question in questions])


def _folder(home: Home) -> Path:
    return home.people / "answers"
