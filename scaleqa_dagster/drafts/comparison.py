"""Aligns a quotation with a source, word by word, and finds where they differ."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import Match, SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from scaleqa_dagster.drafts.misprints import RARE, Misprints
from scaleqa_dagster.drafts.words import BREAK, NEGATIONS, Word, letters, spaced_like, split_words

SURE_RUN = 4  # So many words in a row are no chance likeness.
LEAST_AGREEMENT = 0.5  # The share of a stretch's words that must agree, for the rest to be differences.
LONGEST_STRAY_END = 5  # More unmatched words at an end may be from a part that this source does not give.
LONGEST_CHANGE = 8  # And so may more between two runs.
SHORT_OMISSION = 6  # Words. A longer omission holds a "not" as often as any text does.
NEIGHBOURS = 8  # Characters on either side of a difference, which another source must have right too.
SCANNED_SHARE = 0.012  # Of its words are run together, in the OCR text of an old report.

_CLOSES = re.compile(rf"[”\"]|{BREAK.pattern}")
_OPENS = re.compile(rf"[“\"]|{BREAK.pattern}")

Words = Sequence[Word]


class Change(NamedTuple):
    """A span of the quotation, and the source's words for it. Either may be empty."""

    start: int
    end: int
    original: str


@dataclass
class Comparison:
    """How a quotation stands to one source."""

    agreed: int = 0  # How many of its words the source has.
    differing: int = 0  # How many it has not, among those that were compared.
    changes: list[Change] = field(default_factory=list)
    misprints: list[Change] = field(default_factory=list)  # Where the source is taken to be at fault.
    uncovered: list[list[Word]] = field(default_factory=list)  # Stretches that the source does not give.
    hidden_negations: list[str] = field(default_factory=list)  # What an ellipsis or a bracket leaves out.
    spans: list[tuple[int, int]] = field(default_factory=list)  # Of the source, one for each stretch found.
    longest_run: int = 0
    scanned: bool = False
    is_reordered: bool = False

    @property
    def missing(self) -> int:
        """How many of the quotation's words could not be compared."""
        return sum(map(len, self.uncovered))

    def bears_out(self, change: Change) -> bool:
        """Say whether this source agrees with the quotation at a place where another differs."""
        faults = [(each.start, each.end) for each in self.changes]
        faults += [(words[0].start, words[-1].end) for words in self.uncovered]
        return all(
            end + NEIGHBOURS < change.start or change.end + NEIGHBOURS < start for start, end in faults
        )


def stretches_of(quotation: str) -> list[list[Word]]:
    """Give the runs of a quotation's words that lie between its ellipses and square brackets."""
    cuts = [0, *(edge for match in BREAK.finditer(quotation) for edge in match.span()), len(quotation)]
    words = split_words(quotation)
    runs = (
        [word for word in words if a <= word.start < b] for a, b in zip(cuts[::2], cuts[1::2], strict=True)
    )
    return [run for run in runs if any(map(_counts, run))]


def compare(
    stretches: Sequence[Words], source: str, frequency: Callable[[str], int], glued: Mapping[str, str]
) -> Comparison:
    """Compare a quotation's stretches with a source. `glued` parts the words that OCR ran together."""
    plain = source.lower().split()
    scanned = sum(word in glued for word in plain) > max(SCANNED_SHARE * len(plain), 1)
    words = spaced_like(split_words(source, scanned), [word for each in stretches for word in each], glued)
    aligner = _Aligner(source, words, Misprints(frequency, scanned))
    for stretch in stretches:
        aligner.add(stretch)
    return aligner.result


class _Aligner:
    def __init__(self, text: str, words: list[Word], misprints: Misprints) -> None:
        self._text, self._words, self._misprints = text, words, misprints
        self._matcher = SequenceMatcher(b=[word.text for word in words], autojunk=False)
        self._stretch: Words = []
        self._reached = 0  # The source's word after the last stretch that was found.
        self.result = Comparison(scanned=misprints.scanned)

    def add(self, stretch: Words) -> None:
        """Find a stretch in the source, and record how it differs."""
        result, anchors = self.result, self._anchors(stretch)
        inner = sum(map(_counts, stretch[anchors[0].a : anchors[-1].a + anchors[-1].size])) if anchors else 0
        agreed = sum(anchor.size for anchor in anchors)
        if agreed < max(LEAST_AGREEMENT * inner, min(SURE_RUN, LEAST_AGREEMENT * len(stretch))):
            result.uncovered.append(list(stretch))
            return
        result.agreed += agreed
        result.longest_run = max(result.longest_run, *(anchor.size for anchor in anchors))
        first, last = anchors[0], anchors[-1]
        start = first.b - self._end(stretch[: first.a], first.b, -1)
        for one, other in pairwise(anchors):
            quoted = stretch[one.a + one.size : other.a]
            self._gap(quoted, one.b + one.size, other.b, stretch[other.a].start)
        end = last.b + last.size + self._end(stretch[last.a + last.size :], last.b + last.size, 1)
        omitted = self._words[self._reached if result.spans else max(start - 1, 0) : start]
        if len(omitted) <= SHORT_OMISSION and not NEGATIONS.isdisjoint(word.text for word in omitted):
            result.hidden_negations.append(self._written(omitted))
        result.is_reordered |= end < self._reached and len(stretch) >= SURE_RUN
        result.spans.append((self._words[start].start, self._words[end - 1].end))
        self._reached = end

    def _anchors(self, stretch: Words) -> list[Match]:
        """The runs of equal words that hang together with the longest."""
        self._stretch = stretch
        self._matcher.set_seq1([word.text for word in stretch])
        longest = self._matcher.find_longest_match()
        # Of two places that fit as well, the one after the last stretch is meant.
        onward = self._matcher.find_longest_match(blo=self._reached)
        core = onward if onward.size == longest.size else longest
        if not core.size:
            return []
        before = self._runs(range(core.a), range(core.b), 1)
        after = self._runs(
            range(core.a + core.size, len(stretch)), range(core.b + core.size, len(self._words)), -1
        )
        return _without_chance_runs([*before, core, *after])

    def _runs(self, ours: range, theirs: range, anchored: int) -> list[Match]:
        """The runs of equal words in a range, which has a run after it (1), before it (-1) or both (0)."""
        run = self._matcher.find_longest_match(ours.start, ours.stop, theirs.start, theirs.stop)
        skipped = theirs.stop - run.b - run.size if anchored > 0 else run.b - theirs.start
        if anchored and run.size < SURE_RUN + min(max(skipped - len(ours), 0) // 20, SURE_RUN):
            # A short run counts only close to the run beside it, or any "the" in the source would do.
            near = self._within_reach(theirs[::-anchored], len(ours) + SURE_RUN)[::-anchored]
            run = self._matcher.find_longest_match(ours.start, ours.stop, near.start, near.stop)
            between = (
                self._stretch[run.a + run.size : ours.stop]
                if anchored > 0
                else self._stretch[ours.start : run.a]
            )
            if sum(map(_counts, between)) > SURE_RUN * run.size:
                return []
        if not run.size:
            return []
        return [
            *self._runs(range(ours.start, run.a), range(theirs.start, run.b), max(anchored, 0)),
            run,
            *self._runs(
                range(run.a + run.size, ours.stop), range(run.b + run.size, theirs.stop), min(anchored, 0)
            ),
        ]

    def _within_reach(self, places: range, count: int) -> range:
        """The first of the places, as far as so many words that are no asides."""
        for taken, place in enumerate(places):
            count -= _counts(self._words[place])
            if count < 0:
                return places[:taken]
        return places

    def _gap(self, quoted: Words, first: int, end: int, at: int) -> None:
        source = self._words[first:end]
        between = self._text[self._words[first - 1].end : self._words[end].start]
        is_a_break = bool(BREAK.search(between)) and not any(
            map(_counts, source)
        )  # The source leaves words out.
        # A misprint may stand beside an alteration, and must neither hide it nor be shown as part of it.
        while not self._agree(quoted, source):
            if quoted and source and self._agree(quoted[:1], source[:1]):
                quoted, first = quoted[1:], first + 1
            elif quoted and source and self._agree(quoted[-1:], source[-1:]):
                quoted, end, at = quoted[:-1], end - 1, quoted[-1].start
            elif len(source) > len(quoted) and source[0].aside:
                first += 1
            elif len(source) > len(quoted) and source[-1].aside:
                end -= 1
            else:
                self._differ(quoted, source, at, is_a_break)
                return
            source = self._words[first:end]

    def _differ(self, quoted: Words, source: Words, at: int, is_a_break: bool) -> None:
        if (quoted and is_a_break) or sum(map(_counts, quoted)) > LONGEST_CHANGE:
            self.result.uncovered.append(list(quoted))
        else:
            self._change(quoted, source, at)

    def _end(self, quoted: Words, edge: int, step: int) -> int:
        """Compare the words beyond the outermost run, and give how many of the source's they stand for."""
        if not any(map(_counts, quoted)):
            return 0
        places = range(edge, len(self._words)) if step > 0 else range(edge - 1, -1, -1)
        beyond = [self._words[place] for place in self._within_reach(places, len(quoted) + 2)]
        for count in range(1, len(beyond) + 1 if len(quoted) <= LONGEST_CHANGE else 0):
            if self._agree(quoted, beyond[:count][::step]):
                return count
        inner = self._words[edge - (step > 0)]
        if step > 0:
            stops = _CLOSES.search(self._text[inner.end : beyond[0].end]) if beyond else True
        else:
            stops = _OPENS.search(self._text[beyond[0].start : inner.start]) if beyond else True
        if len(quoted) > (2 if stops else LONGEST_STRAY_END):
            self.result.uncovered.append(list(quoted))
            return 0
        source = [] if stops else beyond[: len(quoted)][::step]
        self._change(quoted, source, quoted[0].start)
        return len(source)

    def _agree(self, quoted: Words, source: Words) -> bool:
        """Whether words are the same, but for spacing, spelling, page furniture and misprints."""
        kept = [word for word in source if not word.aside]
        own = [word for word in quoted if not word.aside]
        # A number on one side alone is a page's or a footnote's. One that was changed is on both.
        readings = [
            (quoted, source),
            (own, kept),
            (quoted, [word for word in kept if not word.text.isdigit()]),
            (own, [word for word in kept if _counts(word) and not self._misprints.is_noise(word)]),
            ([word for word in own if _counts(word)], kept),
        ]
        is_furniture = not (quoted and source) and self._is_furniture(quoted or source)
        if is_furniture or any(letters(ours) == letters(theirs) for ours, theirs in readings):
            self.result.agreed += len(quoted)
            return True
        for ours, theirs in readings:
            if self._misprints.explain(ours, theirs):
                self.result.agreed += len(quoted)
                self.result.misprints.append(Change(ours[0].start, ours[-1].end, self._written(theirs)))
                return True
        return False

    def _is_furniture(self, words: Words) -> bool:
        """Whether words read as a page's header, a margin note or a footnote that fell among the text."""
        prose = [
            word
            for word in words
            if _counts(word)
            and not word.capital
            and len(word.text) > 2
            and self._misprints.frequency(word.text) > RARE
        ]
        if any(word.text in NEGATIONS and _counts(word) and not word.capital for word in words):
            return False
        return len(prose) <= len(words) // 10 and not all(map(_counts, words)) and len(words) > 2

    def _change(self, quoted: Words, source: Words, at: int) -> None:
        start, end = (quoted[0].start, quoted[-1].end) if quoted else (at, at)
        self.result.differing += max(len(quoted), 1)
        self.result.changes.append(Change(start, end, self._written(source)))

    def _written(self, words: Words) -> str:
        return " ".join(self._text[words[0].start : words[-1].end].split()) if words else ""


def _without_chance_runs(runs: list[Match]) -> list[Match]:
    """Drop a word or two that agree in the midst of many that do not, so that one difference shows as one."""
    gaps = [max(b.a - a.a, b.b - a.b) - a.size for a, b in pairwise(runs)]
    chance = {
        at
        for at in range(1, len(runs) - 1)
        if runs[at].size < 3 and min(gaps[at - 1 : at + 1]) > runs[at].size
    }
    return [run for at, run in enumerate(runs) if at not in chance]


def _counts(word: Word) -> bool:
    return not (word.aside or word.text.isdigit())
