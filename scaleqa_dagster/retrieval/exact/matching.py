"""Finding the judgments and the places that an exact query matches, over the concordance."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.exact.concordance import Concordance, indexed_words, sorted_once, written_words
from scaleqa_dagster.retrieval.exact.expressions import And, Expression, Near, Not, Or, Phrase, Reach, sought
from scaleqa_dagster.retrieval.segmentation import Segmentations

WILDCARD = re.compile(r"(?<=[\w\u0b80-\u0dff])\*(?!\w)")


class Hits(NamedTuple):
    """Runs of words, by their positions, in the order of their starts. An end is exclusive."""

    starts: np.ndarray
    ends: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Hits":
        """Keep some of the hits."""
        return Hits(self.starts[chosen], self.ends[chosen])

    def counts(self, bounds: np.ndarray) -> np.ndarray:
        """Count the hits that start in each unit, such as a judgment, of those that these bounds part."""
        return np.diff(np.searchsorted(self.starts, bounds))

    def between(self, first: int, end: int) -> "Hits":
        """Keep the hits that start from one position up to another."""
        return self.take(slice(*np.searchsorted(self.starts, np.array([first, end], self.starts.dtype))))


class Matcher:
    """Matches expressions, and looks each phrase up only once."""

    def __init__(self, concordance: Concordance, segmentations: Segmentations) -> None:
        self._concordance, self._segmentations = concordance, segmentations
        self._known: dict[Expression, Hits] = {}

    def judgments(self, expression: Expression) -> np.ndarray:
        """Say of each judgment whether it matches."""
        match expression:
            case Not(part):
                return ~self.judgments(part)
            case And(parts):
                return np.logical_and.reduce([self.judgments(part) for part in parts])
            case Or(parts):
                return np.logical_or.reduce([self.judgments(part) for part in parts])
        return self.hits(expression).counts(self._concordance.judgments) > 0

    def sought_hits(self, expression: Expression) -> list[Hits]:
        """Give the hits of each part that counts for a judgment."""
        return [self.hits(part) for part in dict.fromkeys(sought(expression))]

    def hits(self, expression: Expression) -> Hits:
        """Give the hits of an expression that has places. Those of nearness are its two sides' that meet."""
        if expression not in self._known:
            match expression:
                case Phrase(text, None):
                    found = self._in_a_row(self._slots(text))
                case Phrase(text, int(slop)):
                    found = self._in_a_window(self._slots(text), slop)
                case Near(left, reach, right):
                    found = self._near(self.hits(left), self.hits(right), reach)
                case Or(parts):
                    found = _union([self.hits(part) for part in parts])
                case _:
                    raise ValueError(f"{expression} holds of a whole judgment, and so has no hits.")
            self._known[expression] = found
        return self._known[expression]

    def _slots(self, text: str) -> list[range]:
        """Give, for each word of a phrase, the numbers of the words that may stand there."""
        *starred, rest = WILDCARD.split(text)
        if len(starred) == len(written := written_words(text)) == 1:
            return [self._concordance.numbers_of(written[0], is_prefix=True)]
        slots = []
        for piece, is_starred in [*((each, True) for each in starred), (rest, False)]:
            parts = indexed_words(piece, self._segmentations)
            slots += [
                self._concordance.numbers_of(part, is_starred and place == len(parts))
                for place, part in enumerate(parts, start=1)
            ]
        return slots

    def _in_a_row(self, slots: Sequence[range]) -> Hits:
        """Start from the rarest word, and look at what stands beside it."""
        concordance, length = self._concordance, len(slots)
        order = sorted(range(length), key=lambda place: concordance.frequency(slots[place]))
        starts = concordance.positions(slots[order[0]] if slots else range(0))
        if length > 1:
            starts = starts - np.int32(order[0])
            for place in order[1:] + order[:1] * (len(slots[order[0]]) > 1):
                starts = starts[_is_in(concordance.tokens.take(starts + place, mode="clip"), slots[place])]
            starts = starts[np.searchsorted(starts, np.int32(0)) :]
            starts = starts[starts + length <= _units(concordance.judgments, starts)[1]]
        return Hits(starts, starts + np.int32(length))

    def _in_a_window(self, slots: Sequence[range], slop: int) -> Hits:
        """Find the words that lie in some window which has one for every slot."""
        if len(slots) < 2:
            return self._in_a_row(slots)
        concordance, width = self._concordance, len(slots) + slop
        distinct = sorted(set(slots), key=concordance.frequency)
        anchors = concordance.positions(distinct[0])
        found = {}
        for slot in distinct:
            positions = concordance.positions(slot)
            first, end = (
                np.searchsorted(positions, anchors - width + 1),
                np.searchsorted(positions, anchors + width),
            )
            near = positions[_covered(len(positions), first, end)]
            found[slot], anchors = near[_is_in(concordance.tokens[near], slot)], anchors[first < end]
        starts = sorted_once(np.concatenate(list(found.values())))
        ends = np.minimum(starts + width, _units(concordance.judgments, starts)[1])
        is_full = np.ones(len(starts), bool)
        for slot, positions in found.items():
            # "own* owner" needs two words that start with "own", of which one is "owner".
            needed = sum(slot.start <= other.start and other.stop <= slot.stop for other in slots)
            is_full &= np.searchsorted(positions, ends) - np.searchsorted(positions, starts) >= needed
        starts = starts[
            _covered(len(starts), np.flatnonzero(is_full), np.searchsorted(starts, ends[is_full]))
        ]
        return Hits(starts, starts + np.int32(1))

    def _near(self, one: Hits, other: Hits, reach: Reach) -> Hits:
        """Keep the hits of each side that have one of the other, which they do not overlap, within reach."""
        few, many = sorted((one, other), key=lambda hits: len(hits.starts))
        first, end = self._reach(few, reach)
        by_end = (
            np.argsort(many.ends, kind="stable") if (many.ends[1:] < many.ends[:-1]).any() else slice(None)
        )
        after = np.searchsorted(many.starts, few.ends), np.searchsorted(many.starts, end)
        before = [np.searchsorted(many.ends[by_end], edge, "right") for edge in (first, few.starts)]
        is_met = _covered(len(many.starts), *after)
        is_met[by_end] |= _covered(len(many.starts), *before)
        return _union([few.take((after[0] < after[1]) | (before[0] < before[1])), many.take(is_met)])

    def _reach(self, hits: Hits, reach: Reach) -> tuple[np.ndarray, np.ndarray]:
        """Give the run of positions around each hit in which a word is near it."""
        if isinstance(reach, int):
            first, end = _units(self._concordance.judgments, hits.starts)
            return np.maximum(first, hits.starts - reach), np.minimum(end, hits.ends + reach)
        bounds = self._concordance.sentences if reach == "s" else self._concordance.paragraphs
        first, end = _units(bounds, hits.starts)
        runs_on = hits.ends > end
        end[runs_on] = _units(bounds, hits.ends[runs_on] - 1)[1]
        return first, end


def _is_in(tokens: np.ndarray, slot: range) -> np.ndarray:
    return (slot.start <= tokens) & (tokens < slot.stop)


def _units(bounds: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the start and the end of the unit that holds each position."""
    following = np.searchsorted(bounds, positions, "right")
    return bounds[following - 1], bounds[following]


def _covered(length: int, firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Say of each number below `length` whether one of these ranges holds it."""
    is_some = firsts < ends
    opened, closed = (np.bincount(edges[is_some], minlength=length + 1) for edges in (firsts, ends))
    return np.cumsum(opened - closed)[:length] > 0


def _union(parts: Sequence[Hits]) -> Hits:
    both = sorted_once(np.concatenate([each.starts.astype(np.int64) << 32 | each.ends for each in parts]))
    return Hits((both >> 32).astype(np.int32), both.astype(np.int32))
