"""Quotes a section from the last text that was printed of it, with all that a reader must beware of."""

from collections.abc import Collection, Sequence

from scaleqa_dagster.law.statutes.sections import whole_section
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.extracts import (
    Passage,
    block_at,
    is_displaced,
    is_item,
    join_lines,
    quoted_lines,
    subsection_at,
    subsection_lines,
    wordings_of,
)
from scaleqa_dagster.retrieval.statute_book.models import (
    BY_ORDER,
    Change,
    HeldSection,
    Law,
    SectionQuote,
    Wording,
    as_changed,
    is_left_to_an_order,
)
from scaleqa_dagster.retrieval.statute_book.named_sections import NamedSection

ONLY_THE_AMENDMENT = "The section's own text is not held. These are the words of an amendment to it."
AN_AMENDMENT = "These are the words of an amendment. Read them with the section."
ONLY_A_PART = "This is a part of the section. Read the rest, which may have exceptions."
STATUTE_NOT_HELD = "The statute itself is not held, but only Acts that amend it."
RUNS_ON = "The next {} was not found in this copy, so this text may run on into it. Check the original."
TABLES = "A table or a form loses its layout here. Check the original."
PERHAPS_CHANGED = (
    "It may have been changed by {}. That Act is a scan, in which a section's number is unclear."
)
DROPPED = "The latest edition held does not have it, so it may have been repealed."


def section_cautions(law: Law, section: HeldSection) -> list[str]:
    """Say why a section may not be in force at all."""
    change = section.recast_by
    cautions = [
        section.is_repealed
        and (f"Repealed by {change.source}." if change else "This edition prints it as repealed."),
        section.is_dropped and not section.is_repealed and DROPPED,
        section.may_run_on and section.latest is section.printed and RUNS_ON.format(law.unit),
        section.is_schedule and TABLES,
        *map(PERHAPS_CHANGED.format, section.perhaps_changed_by),
        change and is_left_to_an_order(change.commencement_note) and f"{change.act}: {BY_ORDER}",
    ]
    return [*law.cautions, *(each for each in cautions if each)]


def before_amendments(changes: Sequence[Change]) -> list[str]:
    """Say that a text does not show some amendments."""
    sources = "; and by ".join(each.source for each in changes)
    return [f"This is the wording before it was amended by {sources}."] if changes else []


def quote_named(
    book: StatuteBook, named: NamedSection, passage: Passage | None, hidden: Collection[str]
) -> SectionQuote | None:
    """Quote a section or subsection that was asked for. For a repealed one, the repeal is quoted."""
    law, number = named.law, whole_section(named.cited)
    if not (section := book.section(law.name, number)):
        return None
    if section.is_repealed:
        change = section.recast_by
        wording = as_changed(change, change.words.text) if change and change.words else section.printed
        assert wording
        lines = wording.text.split("\n")
        quote = join_lines(lines, quoted_lines(lines, 0, 1, whole=True))
        return _quote(book, law, section, wording, quote, [], [], hidden, named=True)
    wordings = wordings_of(section)
    standing = (at for at in range(1, len(wordings)) if not is_displaced(section, at, None))
    place = passage.wording if passage else 0 if wordings[0] else next(standing, 0)
    if not (wording := wordings[place]):
        return None
    lines = wording.text.split("\n")
    part = None if place else subsection_lines(lines, named.cited.partition("(")[2].partition(")")[0])
    kept = part or quoted_lines(lines, *(passage[1:] if passage else (0, 1)), whole=True)
    return _of_wording(book, law, section, place, kept, hidden, named=True)


def quote_passage(
    book: StatuteBook, name: str, number: str, passage: Passage, asked: set[str], hidden: Collection[str]
) -> SectionQuote | None:
    """Quote a passage that the index found, or give None if a run has since changed the book."""
    section = book.section(name, number)
    wordings = wordings_of(section)[passage.wording :] if section else []
    lines = wordings[0].text.split("\n") if wordings and wordings[0] else []
    if not section or passage.end > len(lines):
        return None
    first, end = passage.first, passage.end
    opening = block_at(lines, first).start
    # A question that only the heading and the lead-in answer to is about the whole list, and not one item.
    if asked.intersection(terms(" ".join(lines[first:end]))) <= set(
        terms(f"{section.latest_heading} {lines[opening]}")
    ):
        first, end = (opening, opening + 1) if is_item(lines[first]) else (first, end)
    kept = quoted_lines(lines, first, end, whole=not section.unapplied[passage.wording :])
    return _of_wording(book, book.names.by_name[name], section, passage.wording, kept, hidden, named=False)


def _of_wording(
    book: StatuteBook,
    law: Law,
    section: HeldSection,
    place: int,
    kept: Sequence[int],
    hidden: Collection[str],
    named: bool,
) -> SectionQuote:
    wording = wordings_of(section)[place]
    assert wording
    lines, later = wording.text.split("\n"), section.unapplied[place:]
    quoted = {None} if place else {subsection_at(lines, line) for line in kept}
    touching = [each for each in later if any(map(each.touches, quoted))]
    cautions = before_amendments(touching)
    cautions += [
        f"Another part of it was amended by {each.source}." for each in later if each not in touching
    ]
    cautions += [AN_AMENDMENT if section.latest else ONLY_THE_AMENDMENT] * bool(place)
    cautions += [STATUTE_NOT_HELD] * (not (law.editions or place))
    cautions += [ONLY_A_PART] * (len(kept) < len(lines) and not place)
    return _quote(book, law, section, wording, join_lines(lines, kept), touching, cautions, hidden, named)


def _quote(
    book: StatuteBook,
    law: Law,
    section: HeldSection,
    wording: Wording,
    quote: str,
    amendments: list[Change],
    cautions: list[str],
    hidden: Collection[str],
    named: bool,
) -> SectionQuote:
    return SectionQuote(
        law=law.name,
        section=section.number,
        label=law.label(section.number),
        heading=section.latest_heading,
        quote=quote,
        edition=wording.edition,
        page=wording.page,
        amendments=amendments,
        cautions=section_cautions(law, section) + cautions,
        named=named,
        judgments=book.count_judgments(law.name, section.number, hidden),
    )
