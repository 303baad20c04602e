"""Finds a quotation's words in the collection: in the case itself, or as another court quotes it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from scaleqa_dagster.drafts.citations import DraftCitation, name_keys
from scaleqa_dagster.drafts.comparison import Comparison, compare
from scaleqa_dagster.drafts.passages import Excerpt, Passages
from scaleqa_dagster.drafts.words import Word
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.retrieval.lexical import words as plain_words

OTHER_JUDGMENTS = 8  # How many judgments are tried, besides the cited cases themselves.
PASSAGE_WORDS = 110  # Few passages are shorter.
LEAST_SHARED_PAIRS = 0.2  # Of a quotation's word pairs, for a passage to be worth aligning.
LEAST_WORDS, LEAST_RUN = 5, 3
LEAST_AGREEMENT = 0.6  # With the case itself. Another judgment may just say the like, so more is asked of it.
LEAST_AGREEMENT_ELSEWHERE = 0.75
CITATION_REACH = 5000  # Characters before the words, within which a quoting court names its source.
CONTEXT = 300  # Characters.

_STOP = re.compile(r"[a-z]{2}[.?][”\"]?\s|\n")


class Relation(IntEnum):
    """What a judgment that has the words is to the case that the draft cites. Lower is better evidence."""

    ITSELF = 0
    QUOTES_IT = 1
    UNRELATED = 2


@dataclass(frozen=True)
class Source:
    """A judgment that has a quotation's words, or most of them."""

    excerpt: Excerpt
    comparison: Comparison
    relation: Relation
    case: DraftCitation | None  # The draft's case that it is, or quotes. None if the draft names none.

    @property
    def span(self) -> tuple[int, int]:
        """Where the words lie in the judgment's clean text."""
        starts, ends = zip(*self.comparison.spans, strict=True)
        return self.excerpt.start + min(starts), self.excerpt.start + max(ends)

    @property
    def sentences(self) -> tuple[int, int]:
        """The span widened to its sentences, since what leads up to the words may qualify them."""
        text, (start, end) = self.excerpt.text, (each - self.excerpt.start for each in self.span)
        before = [stop.end() for stop in _STOP.finditer(text, max(start - CONTEXT, 0), start)]
        after = _STOP.search(text, max(end - 2, 0), end + CONTEXT)
        return self.excerpt.start + (before[-1] if before else start), self.excerpt.start + (
            after.end() if after else end
        )

    @property
    def is_exact(self) -> bool:
        """Whether it has every word, with no difference."""
        return not (self.comparison.changes or self.comparison.uncovered)


def find_sources(
    passages: Passages, stretches: Sequence[Sequence[Word]], cases: Mapping[DraftCitation, int | None]
) -> list[Source]:
    """Give the judgments that have a quotation's words, the best evidence first.

    `cases` are those that it may be from, each with its judgment's number if the collection holds it.
    """
    sources = []
    for source in _sources(passages, stretches, cases):
        sources.append(source)
        if source.is_exact and source.relation < Relation.UNRELATED:
            break
    return sorted(sources, key=_rank)


def _rank(source: Source) -> tuple[int, int, int]:
    comparison = source.comparison
    return source.relation, not source.is_exact, 3 * len(comparison.changes) - comparison.agreed


def _sources(
    passages: Passages, stretches: Sequence[Sequence[Word]], cases: Mapping[DraftCitation, int | None]
) -> Iterator[Source]:
    words = [word.text for stretch in stretches for word in stretch]
    held = {judgment: case for case, judgment in reversed(list(cases.items())) if judgment is not None}
    pairs = set(pairwise(words))
    reach = 1 + len(words) // PASSAGE_WORDS + min(len(stretches) - 1, 3)
    for number in passages.likeliest(words, list(held), OTHER_JUDGMENTS):
        excerpt = passages.around(number, reach)
        if len(pairs.intersection(pairwise(plain_words(excerpt.text)))) < LEAST_SHARED_PAIRS * len(pairs):
            continue
        comparison = compare(stretches, excerpt.text, passages.frequency, passages.index.segmentations)
        is_own = excerpt.judgment in held
        if not _is_the_same_passage(comparison, LEAST_AGREEMENT if is_own else LEAST_AGREEMENT_ELSEWHERE):
            continue
        if is_own:
            yield Source(excerpt, comparison, Relation.ITSELF, held[excerpt.judgment])
        else:
            case = _quoted_case(
                passages, excerpt.judgment, excerpt.start + comparison.spans[0][0], list(cases)
            )
            yield Source(
                excerpt, comparison, Relation.QUOTES_IT if case or not cases else Relation.UNRELATED, case
            )


def _is_the_same_passage(comparison: Comparison, least_agreement: float) -> bool:
    compared = comparison.agreed + comparison.differing
    if comparison.longest_run < LEAST_RUN or comparison.agreed < least_agreement * compared:
        return False
    # A few words of a long quotation are a turn of phrase that any judgment may have.
    return comparison.agreed >= max(LEAST_WORDS, min(comparison.missing, 4 * LEAST_WORDS))


def _quoted_case(
    passages: Passages, judgment: int, offset: int, cases: list[DraftCitation]
) -> DraftCitation | None:
    """The case, of those given, that a judgment cites shortly before an offset or just after it."""
    near = passages.around(passages.index.passage_at(judgment, offset), CITATION_REACH // 800)
    at = offset - near.start
    words = near.text[max(at - CITATION_REACH, 0) : at + CITATION_REACH // 3]
    names = name_keys(words)
    if case := next((case for case in cases if case.is_named_by(names)), None):
        return case
    references = {each.canonical for each in find_reports(words)}
    references |= {each.canonical for each in find_case_numbers(words)}
    return next((case for case in cases if references.intersection(case.references)), None)
