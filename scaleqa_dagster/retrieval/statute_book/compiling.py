"""Gathers the files of statutes into laws: the edition to show, and each section with its amendments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.law.statutes.references import ActNumber
from scaleqa_dagster.law.statutes.sections import section_order
from scaleqa_dagster.law.statutes.titles import known_number, title_key
from scaleqa_dagster.legislation.models import Amendment, Enactment, Schedule, Section
from scaleqa_dagster.retrieval.judgments import spelt_out
from scaleqa_dagster.retrieval.statute_book.changes import change_made
from scaleqa_dagster.retrieval.statute_book.models import (
    Change,
    Edition,
    HeldSection,
    Law,
    Wording,
    schedule_name,
)
from scaleqa_dagster.retrieval.statute_book.names import (
    LawNames,
    is_the_usual,
    name_by_number,
    written_number,
)

SAME_WORDS = 0.85  # The share of a new section's 4-grams that an edition has, if it prints that section.
LEAST_PRINTED = 0.7  # Of an Act's new sections. A few alone may be old words that it brought back.
CONSTITUTION_YEAR = 1978

_AMENDING = re.compile(r"(?i)\bamendment\b|\(repeal\)")
_LAPSES = re.compile(
    r"(?i)\bthis Act shall\b[^.]{0,60}?\b(?:in force|in operation|operative) for a period of"
)


class StatuteFile(NamedTuple):
    """One file, as it was read."""

    key: str
    file: str
    fictional: bool
    enactment: Enactment


def compile_book(files: Iterable[StatuteFile]) -> tuple[list[Law], list[HeldSection]]:
    """Give the laws, and their sections in order."""
    held = dict(_laws_held(files))
    names = LawNames(law for law, _ in held.values())
    changes: defaultdict[str, list[tuple[str | None, Change]]] = defaultdict(list)
    made = [each for law, own in held.values() for each in _changes_made(law, own[0])]
    # Those that give a number come first, so that a law which is not held is known by it.
    for amendment, change in sorted(made, key=lambda pair: pair[0].statute_number is None):
        changes[_amended_law(names, amendment, change).name].append((amendment.target, change))
    amends = defaultdict(list)
    laws, sections = list[Law](), list[HeldSection]()
    for name, law in names.by_name.items():
        own, dated = held[name][1] if name in held else [], sorted(changes[name], key=lambda p: _date(p[1]))
        laws.append(_with_history(law, names, own, dated))
        sections += [*_sections(law, own, dated), *_schedules(law, own, dated)]
        for act in laws[-1].amended_by:
            amends[act].append(name)
    return [law.model_copy(update={"amends": amends[law.name]}) for law in laws], sections


def _laws_held(files: Iterable[StatuteFile]) -> Iterator[tuple[str, tuple[Law, list[StatuteFile]]]]:
    """Group the editions of each law. One that prints no number goes with the only namesake that does."""
    titled: defaultdict[str, defaultdict[ActNumber | None, list[StatuteFile]]]
    titled = defaultdict(lambda: defaultdict(list))
    for each in sorted(files, key=lambda each: each.key):
        number, year = each.enactment.number, each.enactment.year
        title = title_key(each.enactment.cited_as) or each.key
        titled[title][(number, year) if number and year else None].append(each)
    for groups in titled.values():
        if None in groups and len(groups) == 2 and not _AMENDING.search(groups[None][0].enactment.title):
            unnumbered = groups.pop(None)
            next(iter(groups.values())).extend(unnumbered)
        for numbered, editions in groups.items():
            editions.sort(key=_recency, reverse=True)
            law = _law(editions, numbered, has_namesakes=len(groups) > 1)
            yield law.name, (law, editions)


def _law(editions: list[StatuteFile], number: ActNumber | None, has_namesakes: bool) -> Law:
    shown = editions[0].enactment
    number = number or (None if has_namesakes else known_number(shown.cited_as))
    certified = next(filter(None, (each.enactment.certified for each in editions)), None)
    year = shown.year or (certified and certified.year)
    return Law(
        name=_name(shown.cited_as, number, has_namesakes),
        title=shown.cited_as,
        number=number and number[0],
        year=number[1] if number else year or (CONSTITUTION_YEAR if shown.unit == "Article" else None),
        certified=certified,
        long_title=shown.long_title,
        unit=shown.unit,
        editions=list(map(_edition, editions)),
        is_amending=bool(_AMENDING.search(shown.title)),
        commencement_note=None if shown.edition == "consolidation" else shown.commencement_note,
        lapses_under=next((each.number for each in shown.sections if _LAPSES.search(each.text)), None),
    )


def _name(title: str, number: ActNumber | None, has_namesakes: bool) -> str:
    is_known_by_title = not (has_namesakes or title.endswith(("Act", "Law")))
    return title if is_known_by_title or not number else f"{title}, No. {written_number(number)}"


def _noted(enactment: Enactment) -> set[ActNumber]:
    """The amending laws that an edition lists under its title or notes on a section."""
    tags = [*enactment.incorporates, *(tag for section in enactment.sections for tag in section.tags)]
    return {(tag.number, tag.year) for tag in tags}


def _last_noted(enactment: Enactment) -> int:
    return max((year for _, year in _noted(enactment)), default=0)


def _recency(file: StatuteFile) -> tuple[int, bool, int, int]:
    """The edition that takes in the latest amendment is shown, and of two alike the better read."""
    read = file.enactment
    year = read.edition_year or _last_noted(read)
    return year, read.edition == "consolidation", len(read.sections), -len(read.warnings)


def _edition(file: StatuteFile) -> Edition:
    read, noted = file.enactment, _last_noted(file.enactment)
    if read.edition == "as enacted":
        description = "as enacted" + f", certified on {spelt_out(read.certified)}" * bool(read.certified)
    elif read.edition_year:
        description = f"consolidation of {read.edition_year}"
    elif noted:
        description = f"consolidation that notes amendments up to {noted}"
    else:
        description = "undated consolidation" if read.edition else "undated edition"
    description += ", read by OCR" * bool(read.ocr_pages)
    warnings = [f"This copy {warning}." for warning in read.warnings]
    return Edition(
        key=file.key, file=file.file, description=description, fictional=file.fictional, warnings=warnings
    )


def _changes_made(law: Law, file: StatuteFile) -> Iterator[tuple[Amendment, Change]]:
    sections = {section.number: section for section in file.enactment.sections}
    for each in file.enactment.amendments:
        # With no number, as in the Constitution's repeal of "the Constitution", no namesake can be told.
        if each.statute_number or title_key(each.statute) != title_key(law.title):
            yield each, change_made(law.name, file.enactment, law.editions[0], each, sections[each.section])


def _amended_law(names: LawNames, amendment: Amendment, change: Change) -> Law:
    """Find the law that an amendment changes, and make it known if it is not held."""
    title, number, year = amendment.statute, amendment.statute_number, amendment.statute_year
    numbered = (number, year) if number and year else None
    namesakes = [each for each in names.titled(title) if each.name != change.act]
    if numbered:  # An Act makes no slip in the number of the one that it amends.
        law = next((each for each in namesakes if (each.number, each.year) == numbered), None)
        law = law or next((each for each in namesakes if not each.number), None)
        if not law and (other := names.numbered(numbered)) and other.title.split()[-1] == title.split()[-1]:
            law = other
    else:
        law = next((each for each in namesakes if (each.year or 0) <= (change.year or 9999)), None)
    if law:
        return law
    has_namesakes = bool(names.titled(title))
    numbered = numbered or (None if has_namesakes else known_number(title))
    printed = amendment.statute_title  # Judgments may know it by only the end of its title.
    name = _name(printed if printed.endswith(title) else title, numbered, has_namesakes)
    law = Law(
        name=f"{name} (earlier)" if name in names.by_name else name,
        title=title,
        number=numbered and numbered[0],
        year=numbered[1] if numbered else CONSTITUTION_YEAR if title == "Constitution" else None,
        unit="Article" if title == "Constitution" else "section",
    )
    names.add(law)
    return law


def _date(change: Change) -> tuple[date, tuple[int, str]]:
    return change.certified or date(change.year or 1, 12, 31), section_order(change.section or "")


def _with_history(
    law: Law, names: LawNames, editions: Sequence[StatuteFile], changes: Sequence[tuple[str | None, Change]]
) -> Law:
    acts = [names.by_name[name] for name in dict.fromkeys(change.act for _, change in changes)]
    numbers = {(act.number, act.year) for act in acts if act.number and act.year}
    numbers.update(*(_noted(each.enactment) for each in editions))
    latest = names.titled(law.title)[0]
    is_succeeded = (
        not law.is_amending and law.year and (latest.year or 0) > law.year and not is_the_usual(law)
    )
    return law.model_copy(
        update={
            "amended_by": [act.name for act in acts],
            "amending_numbers": list(map(written_number, sorted(numbers))),
            "changes": [change for target, change in changes if not target],
            "later_namesake": latest.name if is_succeeded else None,
        }
    )


def _sections(
    law: Law, editions: Sequence[StatuteFile], changes: Sequence[tuple[str | None, Change]]
) -> Iterator[HeldSection]:
    printings: defaultdict[str, list[tuple[int, Section]]] = defaultdict(list)
    for place, each in enumerate(editions):
        for section in each.enactment.sections:
            printings[section.number].append((place, section))
    changed: defaultdict[str, list[Change]] = defaultdict(list)
    for target, change in changes:
        for number in [target] if target else _within(change, printings):
            changed[number].append(change)
    before_gaps = [_before_gaps(each.enactment) for each in editions]
    taken_in = [_acts_taken_in(each.enactment, changed) for each in editions]
    misread = [change for _, change in changes if change.misread_as]
    for number in sorted({*printings, *changed}, key=section_order):
        own = _distinct(changed[number])
        is_new = any(each.new_text and each.act not in taken_in[0] for each in own) if editions else True
        if number not in printings:
            is_dropped = not is_new and any(each.new_text for each in own)
            yield HeldSection(law=law.name, number=number, amendments=own, is_dropped=is_dropped)
            continue
        (place, section), *others = printings[number]
        yield HeldSection(
            law=law.name,
            number=number,
            heading=section.heading,
            division=section.division,
            printed=Wording(text=section.text, edition=law.editions[place], page=section.page),
            earlier=[
                Wording(text=other.text, edition=law.editions[at], page=other.page)
                for at, other in others
                if other.text != section.text
            ],
            printed_as_repealed=section.repealed,
            may_run_on=number in before_gaps[place],
            is_dropped=place > 0 and not is_new,
            amendments=_against_the_edition(own, section, taken_in[place]),
            perhaps_changed_by=[
                change.source
                for change in misread
                if _may_be_read_as(number, change.misread_as or "") and change.act not in taken_in[place]
            ],
        )


def _may_be_read_as(number: str, misread: str) -> bool:
    """Whether a section has a letter, and the digits with which a doubtful number starts."""
    digits = str(section_order(number)[0])
    return digits != number and digits in (str(section_order(misread)[0]), misread[:-1])


def _schedules(
    law: Law, editions: Sequence[StatuteFile], changes: Sequence[tuple[str | None, Change]]
) -> Iterator[HeldSection]:
    """The schedules of the edition that is shown, each with the changes that name it."""
    if not editions:
        return
    edition, parts = editions[0].enactment, defaultdict[str, list[Schedule]](list)
    for each in edition.schedules:
        parts[schedule_name(each.name)].append(each)
    taken_in = _acts_taken_in(edition, _by_target(changes))
    for name, own in parts.items():
        text = "\n".join(each.text for each in own)
        named = [
            # What is inserted is an item or a form, which leaves the rest of the schedule standing.
            change.model_copy(update={"action": "amends"}) if change.action == "inserts" else change
            for _, change in changes
            if schedule_name(change.provision or "") == name
        ]
        yield HeldSection(
            law=law.name,
            number=name,
            division="Schedules",
            printed=Wording(text=text, edition=law.editions[0], page=own[0].page),
            amendments=_against_the_edition(named, Section(number=name, text=text), taken_in),
        )


def _by_target(changes: Sequence[tuple[str | None, Change]]) -> dict[str, list[Change]]:
    changed = defaultdict(list)
    for target, change in changes:
        changed[target or ""].append(change)
    return changed


def _before_gaps(edition: Enactment) -> set[str]:
    numbers = [each.number for each in edition.sections]
    return {one for one, other in pairwise(numbers) if section_order(other)[0] > section_order(one)[0] + 1}


def _within(change: Change, printings: dict[str, list[tuple[int, Section]]]) -> list[str]:
    """The sections of a Chapter or Part that is repealed or replaced as a whole."""
    if not change.provision or change.action not in ("repeals", "replaces"):
        return []
    wanted = change.provision.casefold().replace(" ", "")
    return [
        number
        for number, [(_, section), *_] in printings.items()
        if (section.division or "").partition(":")[0].casefold().replace(" ", "") == wanted
    ]


def _distinct(changes: list[Change]) -> list[Change]:
    """Keep one change for each amending section. A section that a new Chapter does not have is repealed."""
    best: dict[tuple[str, str | None], Change] = {}
    for each in sorted(changes, key=lambda each: each.provision is not None):
        is_left_out = each.provision and not each.new_text
        best.setdefault(
            (each.act, each.section), each.model_copy(update={"action": "repeals"}) if is_left_out else each
        )
    return sorted(best.values(), key=_date)


def _acts_taken_in(edition: Enactment, changed: Mapping[str, list[Change]]) -> set[str]:
    """Name the amending Acts that an edition has: by its list, its notes' years, or the words it prints."""
    if edition.edition == "as enacted":
        return set()
    acts = {each.act: each for own in changed.values() for each in own}
    if listed := {written_number((tag.number, tag.year)) for tag in edition.incorporates}:
        return {name for name in acts if _number_in(name) in listed}
    printed, prints = {each.number: each.text for each in edition.sections}, defaultdict(list)
    for number, own in changed.items():
        for each in own:
            if each.new_text:
                prints[each.act].append(_is_alike(each.new_text, printed.get(number, "")))
    last = max(
        (_date(acts[name])[0] for name, own in prints.items() if fmean(own) > LEAST_PRINTED), default=date.min
    )
    year = edition.edition_year or _last_noted(edition)
    return {name for name, each in acts.items() if _date(each)[0] <= last or (each.year or year) < year}


def _is_alike(one: str, other: str) -> bool:
    return min(ngram_containment(one, other), ngram_containment(other, one)) >= SAME_WORDS


def _number_in(name: str) -> str:
    return name.rpartition("No. ")[2]


def _against_the_edition(changes: list[Change], section: Section, taken_in: set[str]) -> list[Change]:
    """Mark the changes that the edition has, and add those that only its notes tell of."""
    noted = {written_number((tag.number, tag.year)): tag for tag in section.tags}
    marked = [
        each.model_copy(
            update={"in_edition": bool(noted.pop(_number_in(each.act), None)) or each.act in taken_in}
        )
        for each in changes
    ]
    marked += [
        Change(
            action="amends",
            act=name_by_number((tag.number, tag.year)),
            section=tag.section,
            year=tag.year,
            in_edition=True,
        )
        for tag in noted.values()
    ]
    marked.sort(key=_date)
    last = max((at for at, each in enumerate(marked) if each.in_edition), default=-1)
    return [each.model_copy(update={"in_edition": at <= last}) for at, each in enumerate(marked)]
