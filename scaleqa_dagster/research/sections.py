"""A held statute's contents, and one section's text, amendments and construing passages."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, Field

from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.precedence import court_rank
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.answering.sentences import text_at
from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.statute_book.mentions import Mention
from scaleqa_dagster.retrieval.statute_book.models import Change, HeldSection, Law, Wording
from scaleqa_dagster.retrieval.statute_book.quoting import before_amendments, section_cautions
from scaleqa_dagster.text.models import Span

MOST_PASSAGES = 12
MOST_OF_ONE_JUDGMENT = 2
MOST_READ = 200  # Passages, among which repeats are looked for.
REPEATED = 0.6  # The share of a passage's 4-grams that another has, if it says the same.


class ListedSection(BaseModel, frozen=True):
    """One line of a statute's contents."""

    number: str
    heading: str | None
    division: str | None
    status: str | None = Field(description="amended, inserted, replaced or repealed, since the edition.")
    judgments: int


class SectionText(BaseModel, frozen=True):
    """What is held of one section. No text is composed: each is as one file prints it."""

    number: str
    heading: str | None
    division: str | None
    latest: Wording | None = Field(description="The last whole text printed. Null if repealed or not held.")
    superseded: Wording | None = Field(
        description="The edition's text, if it was since replaced or repealed."
    )
    amendments: list[Change] = Field(description="All that are known, in order of date.")
    cautions: list[str]


class Construing(Source, frozen=True):
    """A passage in which a court says, in its own words, what a section means."""

    times_cited: int = Field(description="By how many judgments here its judgment is cited.")
    repeated_in: int = Field(description="How many other judgments here have much the same words.")


def list_sections(sections: Sequence[HeldSection], counts: Counter[str]) -> list[ListedSection]:
    """Give a statute's contents, with how many judgments name each section."""
    return [
        ListedSection(
            number=each.number,
            heading=each.latest_heading,
            division=each.division,
            status=each.status,
            judgments=counts[each.number],
        )
        for each in sections
    ]


def describe_section(law: Law, section: HeldSection) -> SectionText:
    """Give a section's last printed text, apart from any that it took the place of."""
    is_superseded = section.recast_by or section.is_repealed
    return SectionText(
        number=section.number,
        heading=section.latest_heading,
        division=section.division,
        latest=section.latest,
        superseded=section.printed if is_superseded else None,
        amendments=section.amendments,
        cautions=section_cautions(law, section)
        + before_amendments(section.unapplied if section.latest else []),
    )


def construing_passages(index: Index, mentions: Sequence[Mention]) -> list[Construing]:
    """Give the passages that construe a section, the most relied on first.

    A passage is relied on where its judgment is cited, and where other judgments repeat it.
    """
    found = {
        (index.places[each.judgment], each.passage.start, each.passage.end): each.strength
        for each in mentions
        if each.passage
    }

    def reliance(place: int) -> tuple[bool, int, int]:
        judgment = index.judgments[place]
        return judgment.stands, judgment.times_cited or 0, court_rank(judgment.court)

    groups: list[tuple[tuple[int, int, int], str, set[int]]] = []
    for at in sorted(found, key=lambda at: (*reliance(at[0]), found[at]), reverse=True)[:MOST_READ]:
        text = text_at(index, at[0], Span(start=at[1], end=at[2]))
        alike = (judgments for _, other, judgments in groups if ngram_containment(text, other) >= REPEATED)
        if (judgments := next(alike, None)) is not None:
            judgments.add(at[0])
        elif sum(other[0] == at[0] for other, *_ in groups) < MOST_OF_ONE_JUDGMENT:
            groups.append((at, text, {at[0]}))
    groups.sort(key=lambda group: (not reliance(group[0][0])[0], -reliance(group[0][0])[1] - len(group[2])))
    return [
        Construing(
            **dict(source_at(index, *at)), times_cited=reliance(at[0])[1], repeated_in=len(judgments) - 1
        )
        for at, _, judgments in groups[:MOST_PASSAGES]
    ]
