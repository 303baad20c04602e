"""Reuse, with no language model: the few runs of sentences most likely to hold the court's answer."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp

from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.sentence_scores import SENTENCES_READ, Candidate
from scaleqa_dagster.retrieval.index import Index

MOST_SOURCES = 3
FEWEST_WORDS = 6
WORDS_A_QUOTE = 100
DIVERSITY_WEIGHT = 2  # What it is worth to show a likely judgment that no quote has shown yet.
# As shares of the best sentence's odds. Anything less would be padding.
LEAST_TO_QUOTE, LEAST_TO_ADJOIN = 0.02, 0.002
WIDEST_GAP = 2  # Characters between two sentences that follow each other.


def select_quotes(index: Index, candidates: Sequence[Candidate]) -> list[Source]:
    """Choose a few runs of sentences greedily by their odds, with a bonus for a new judgment."""
    odds = {each: exp(each.score - candidates[0].score) for each in candidates}
    unshown: defaultdict[int, float] = defaultdict(float)
    for each in candidates:
        unshown[each.case.judgment] += odds[each]
    sources: list[Source] = []
    while len(sources) < MOST_SOURCES:
        runs = [
            _with_its_neighbours(each, odds)
            for each in candidates[:SENTENCES_READ]
            if odds.get(each, 0) >= LEAST_TO_QUOTE
            and _length(each) >= FEWEST_WORDS
            and not any(each.sentence.text in source.quote for source in sources)
        ]
        if not runs:
            break
        run = max(
            runs,
            key=lambda run: (
                sum(map(odds.__getitem__, run)) + DIVERSITY_WEIGHT * unshown[run[0].case.judgment]
            ),
        )
        judgment = run[0].case.judgment
        unshown[judgment] = 0
        odds = {each: chance for each, chance in odds.items() if each not in run}
        sources.append(source_at(index, judgment, run[0].sentence.start, run[-1].sentence.end))
    return sources


def source_at(index: Index, judgment: int, start: int, end: int) -> Source:
    """Cut a quote from the judgment's own text, so that it cannot differ from it."""
    first, last = (index.passage_at(judgment, offset) for offset in (start, end - 1))
    rows = [index.passage(number) for number in range(first, last + 1)]
    text = ""
    for row in rows:
        text = text.ljust(row["start"] - rows[0]["start"]) + row["text"]
    begun = [span["page"] for span in rows[0]["sentences"] if span["start"] <= start]
    return Source(
        **dict(index.judgments[judgment].heading(start, end)),
        page=begun[-1] if begun else rows[0]["page"],
        quote=text[start - rows[0]["start"] : end - rows[0]["start"]],
        start=start,
        end=end,
    )


def _with_its_neighbours(seed: Candidate, odds: dict[Candidate, float]) -> list[Candidate]:
    """Grow a sentence into a run, since a holding often has its reason and then "therefore"."""
    own = [
        each for each in odds if each.case.judgment == seed.case.judgment and odds[each] >= LEAST_TO_ADJOIN
    ]
    run = [seed]
    while True:
        room, start, end = WORDS_A_QUOTE - sum(map(_length, run)), run[0].sentence.start, run[-1].sentence.end
        beside = (
            each
            for each in own
            if (0 <= each.sentence.start - end <= WIDEST_GAP or 0 <= start - each.sentence.end <= WIDEST_GAP)
            and _length(each) <= room
        )
        if not (added := next(beside, None)):
            return run
        run = sorted([*run, added], key=lambda each: each.sentence.start)


def _length(candidate: Candidate) -> int:
    return len(candidate.sentence.text.split())
