"""What a query's phrases and operators leave of the collection, and why, where they leave nothing."""

from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.exact.expressions import Phrase
from scaleqa_dagster.retrieval.exact.matching import Hits
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.query.reading import Reading

LONGEST_SHOWN = 200


class Demands(NamedTuple):
    """The judgments that meet what a query demands."""

    admitted: np.ndarray  # Those that may be shown. A phrase that was let go does not narrow them.
    hits: list[Hits]  # Of each phrase or term that is sought.
    total: int | None  # How many meet all of it. None if the query demands no words.
    notes: list[str]


def meet_demands(
    index: Index, reading: Reading, listed: np.ndarray, allowed: np.ndarray, exempt: np.ndarray
) -> Demands:
    """Match the query's operators and phrases. An exempt judgment, a case that it names, needs no phrase."""
    if not (reading.condition or reading.phrases):
        return Demands(allowed, [], None, [])
    matcher, meeting, hits, notes = index.matcher(), listed, [], []
    if reading.condition:
        meeting, hits = listed & matcher.judgments(reading.condition), matcher.sought_hits(reading.condition)
    is_whole, kept = True, list[str]()
    for phrase in reading.phrases:
        holders, shown = listed & matcher.judgments(Phrase(phrase)), _quoted(phrase)
        together = meeting & holders
        if not (holders.any() or exempt.any()):
            notes.append(f"No judgment has {shown} word for word, so the results do without it.")
        elif together.any() or exempt.any() or reading.is_exact:
            if meeting.any() and not (together.any() or exempt.any()):
                notes.append(f"{shown} is in {_count(holders)}, but in none with {' and '.join(kept)}.")
            meeting = meeting & (holders | exempt)
            hits.append(matcher.hits(Phrase(phrase)))
            kept.append(shown)
            continue
        else:
            notes.append(
                f"{shown} is in {_count(holders)}, but in none that fits the rest of the query, "
                "so the results do without it."
            )
        is_whole = False
    admitted = meeting & allowed
    if meeting.any() and not admitted.any() and (kept or reading.condition):
        verb = "matches" if meeting.sum() == 1 else "match"
        notes.append(f"None with these filters. Without them, {_count(meeting)} {verb}.")
    is_closed = bool(reading.phrases) or reading.is_exact
    return Demands(admitted, hits, int(admitted.sum()) * is_whole if is_closed else None, notes)


def _quoted(phrase: str) -> str:
    return f"“{phrase[:LONGEST_SHOWN]}{'…' * (len(phrase) > LONGEST_SHOWN)}”"


def _count(judgments: np.ndarray) -> str:
    return f"{judgments.sum():,} judgment{'s' * int(judgments.sum() != 1)}"
