"""The statutes that are held or that judgments name, and the judgments under each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from itertools import islice

from pydantic import BaseModel, Field

from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.law.models import CaseRecord, Statute
from scaleqa_dagster.law.statutes.sections import UNIT, section_order, whole_section
from scaleqa_dagster.law.statutes.titles import abbreviated_titles
from scaleqa_dagster.research.sections import (
    Construing,
    ListedSection,
    SectionText,
    construing_passages,
    describe_section,
    list_sections,
)
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import Heading, IndexedJudgment
from scaleqa_dagster.retrieval.query.filters import sections_within, statute_titles
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.mentions import Mention
from scaleqa_dagster.retrieval.statute_book.models import Law, names_a_schedule, schedule_name
from scaleqa_dagster.retrieval.statute_book.named_sections import law_named, typed_section

MOST_TRIED = 50
BEFORE_A_SECTION, AFTER_A_SECTION = 60, 160  # In characters, within which its statute is named.


class Under(Heading, frozen=True):
    """A judgment that names a statute, with the sections that it names."""

    statute: str
    sections: list[str]
    start: int | None = None  # With `end`, where it first names one of them, if the statute is held.
    end: int | None = None
    predates: list[str] = Field(default=[], description="The Acts that have since changed the section.")


class StatuteView(BaseModel, frozen=True):
    """A statute, or one section of it, with the judgments that name it."""

    title: str = Field(description="As judgments name it.")
    name: str = Field(description="With its number and year, where those tell it from its namesakes.")
    label: str = Field(description="With the section.")
    section: str | None
    sections: dict[str, int]  # Each section of the whole statute, with how many judgments name it.
    judgments: list[Under]
    law: Law | None = Field(default=None, description="Null unless it is held, or a held Act amends it.")
    namesakes: list[str] = []
    doubtful: list[Under] = Field(
        default=[], description="They have its title, but seem to mean another law."
    )
    contents: list[ListedSection] = Field(default=[], description="Empty if one section was asked for.")
    text: SectionText | None = Field(
        default=None, description="Null unless something is held of the section."
    )
    changes: list[tuple[str, str]] = Field(default=[], description="Each law and section that it changes.")
    construed: list[Construing] = Field(default=[], description="The most relied on first.")
    previous: str | None = Field(default=None, description="With `next`, the sections on either side.")
    next: str | None = None

    @property
    def is_of_a_schedule(self) -> bool:
        """True if a schedule was asked for. Judgments are not tied to schedules, so it lists none."""
        return names_a_schedule(self.section or "")


def count_statutes(judgments: Sequence[IndexedJudgment]) -> dict[str, int]:
    """Count the judgments that name each statute, the most named first."""
    return dict(
        Counter(statute.title for judgment in judgments for statute in judgment.statutes).most_common()
    )


def describe_statute(index: Index, hidden: Collection[str], title: str, section: str | None) -> StatuteView:
    """Gather what is held of a statute or of one section, and the judgments that name it, newest first."""
    _refuse_an_ambiguous_abbreviation(title)
    judgments, book = [each for each in index.judgments if each.key not in hidden], index.statutes
    held = law_named(book, title) if book else None
    # The Criminal Procedure Code is a name for the Act of 1979, but also the title of the law before it.
    if book and held and (held.title == title or title not in count_statutes(judgments)):
        return _describe_held(index, book, hidden, held, section)
    naming = _naming(judgments, statute_titles(title))
    if not naming:
        if book and (law := law_named(book, title, loosely=True)):
            return _describe_held(index, book, hidden, law, section)
        known = {
            name.casefold(): name
            for name in [*count_statutes(judgments), *(book.names.by_name if book else ())]
        }
        close = "; ".join(known[name] for name in get_close_matches(title.casefold(), known))
        raise UnknownName(f"No judgment here names '{title}'." + (f" Nearest: {close}." if close else ""))
    counts = Counter(number for _, statute in naming for number in set(map(whole_section, statute.sections)))
    name = title if held else max(naming, key=lambda pair: str(pair[0].decided or ""))[1].title
    unit = "Article" if name == "Constitution" else "section"
    return StatuteView(
        title=name,
        name=name,
        label=f"{name}, {unit} {section}" if section else name,
        section=section,
        sections=_in_order(counts),
        judgments=_by_their_records(naming, section),
        namesakes=[held.name] if held else [],
    )


def _refuse_an_ambiguous_abbreviation(title: str) -> None:
    if len(titles := sorted(abbreviated_titles(title))) > 1:
        raise UserError(
            f"'{title}' stands for the {' and for the '.join(titles)}. Give the title that you mean."
        )


def _naming(
    judgments: Sequence[IndexedJudgment], titles: Collection[str]
) -> list[tuple[IndexedJudgment, Statute]]:
    return [
        (each, statute)
        for each in judgments
        for statute in each.statutes
        if statute.title.casefold() in titles
    ]


def _by_their_records(naming: Sequence[tuple[IndexedJudgment, Statute]], section: str | None) -> list[Under]:
    under = [
        Under(**dict(judgment.heading()), statute=statute.title, sections=sections)
        for judgment, statute in naming
        if (sections := sections_within(section, statute) if section else statute.sections) or not section
    ]
    return _newest_first(under)


def describe_without_judgments(book: StatuteBook, title: str, section: str | None) -> StatuteView:
    """Give what is held of a statute or of one section, in a home that has no search index."""
    _refuse_an_ambiguous_abbreviation(title)
    if not (law := law_named(book, title, loosely=True)):
        raise UnknownName(f"No statute named '{title[:200]}' is held.")
    return _describe_text(book, *_meant(book, law, section), Counter())


def _describe_held(
    index: Index, book: StatuteBook, hidden: Collection[str], law: Law, section: str | None
) -> StatuteView:
    law, cited = _meant(book, law, section)
    shown = index.places.keys() - set(hidden)
    counts = Counter(number for key, number in book.sections_named(law.name) if number and key in shown)
    within = {"section": whole_section(cited)} if cited else {}
    by_judgment: defaultdict[str, list[Mention]] = defaultdict(list)
    for each in book.mentions_where(law=law.name, is_implied=False, **within):
        if each.judgment in shown and (not cited or f"{each.cited}(".startswith(f"{cited}(")):
            by_judgment[each.judgment].append(each)
    under = [_under(index, book, law, own, bool(cited)) for own in by_judgment.values()]
    construed = (
        construing_passages(index, [each for own in by_judgment.values() for each in own]) if cited else []
    )
    view = _describe_text(book, law, cited, counts)
    others = [
        each
        for each in index.judgments
        if not (each.key in hidden or each.key in by_judgment or each.is_just_added)
    ]
    doubtful = _by_their_records(_naming(others, {law.title.casefold()}), cited)
    found = {"judgments": _newest_first(under), "doubtful": doubtful, "construed": construed}
    return view.model_copy(update=found)


def _meant(book: StatuteBook, law: Law, section: str | None) -> tuple[Law, str]:
    """A section that an amending Act lacks is taken to be the principal enactment's."""
    if section and names_a_schedule(section):
        return law, _schedule_meant(book, law, section)
    cited = _checked(section, law.title)
    if law.is_amending and cited and not book.section(law.name, whole_section(cited)):
        return book.resolver.of_amending(law, cited)[0]
    return law, cited


def _schedule_meant(book: StatuteBook, law: Law, typed: str) -> str:
    held = [each.number for each in book.sections_of(law.name) if each.is_schedule]
    if (name := schedule_name(typed)) not in held:
        others = f" It has: {', '.join(held)}." * bool(held)
        raise UnknownName(f"No '{typed[:50]}' was found in the copy held of the {law.name}.{others}")
    return name


def _checked(section: str | None, title: str) -> str:
    if section and not (cited := typed_section(section, title)):
        raise UserError(f"'{section[:50]}' is no section. Give its number, such as 296 or 12(1).")
    return cited if section else ""


def _describe_text(book: StatuteBook, law: Law, cited: str, counts: Counter[str]) -> StatuteView:
    held = book.section(law.name, whole_section(cited))
    previous, following = book.neighbours(law.name, whole_section(cited))
    return StatuteView(
        title=law.title,
        name=law.name,
        label=law.label(cited) if cited else law.name,
        section=cited or None,
        sections=_in_order(counts),
        judgments=[],
        law=law,
        namesakes=[each.name for each in book.names.titled(law.title) if each != law and not law.is_amending],
        contents=[] if cited else list_sections(book.sections_of(law.name), counts),
        text=describe_section(law, held) if held else None,
        changes=book.resolver.changed_by(law.name, whole_section(cited)) if law.amends and cited else [],
        previous=previous,
        next=following,
    )


def _under(index: Index, book: StatuteBook, law: Law, mentions: list[Mention], of_a_section: bool) -> Under:
    """On a section's page, every judgment that predates an amendment of that section says so."""
    judgment = index.judgments[index.places[mentions[0].judgment]]
    later = book.amended_since(judgment, mentions) if of_a_section else []
    first = next((each for each in mentions if each.start < each.end), None)
    return Under(
        **dict(judgment.heading()),
        predates=list(dict.fromkeys(each.change.act for each in later)),
        statute=law.title,
        sections=list(dict.fromkeys(each.cited for each in mentions if each.cited)),
        start=first.start if first else None,
        end=first.end if first else None,
    )


def _in_order(counts: Counter[str]) -> dict[str, int]:
    return {number: counts[number] for number in sorted(counts, key=section_order)}


def _newest_first(judgments: list[Under]) -> list[Under]:
    return sorted(judgments, key=lambda each: str(each.decided or ""), reverse=True)


def place_of_statute(text: str, record: CaseRecord, title: str, section: str = "") -> tuple[int, int] | None:
    """Give the span at which a judgment first names one section of a statute, or else the statute."""
    from scaleqa_dagster.law.statutes.extraction import find_statutes

    if number := re.search(r"\d+", section):
        provision = rf"{UNIT}[^.\n]{{0,40}}?(?<![\d(]){number[0]}(?!\d)(?: ?[A-Z]\b)?(?: ?\(\w{{1,4}}\))*"
        spans = [each.span() for each in islice(re.finditer(provision, text), MOST_TRIED)]
        for start, end in spans:
            around = find_statutes(text[max(start - BEFORE_A_SECTION, 0) : end + AFTER_A_SECTION])
            if any(each.title == title and sections_within(section, each) for each in around):
                return start, end
        if spans:  # As in "section 5 of the said Act", where the title stands far off.
            return spans[0]
    item = next((place for place, each in enumerate(record.statutes) if each.title == title), -1)
    return next(
        ((at.start, at.end) for at in record.evidence if (at.field, at.item) == ("statutes", item)), None
    )
