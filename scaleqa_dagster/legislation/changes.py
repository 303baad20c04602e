"""Reads what an operative clause does, and to which provisions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase

from scaleqa_dagster.legislation.clauses import LISTS_LAWS, NAMED, REFERS_BACK, Clause, Law, named_laws
from scaleqa_dagster.legislation.models import Action, Schedule
from scaleqa_dagster.legislation.patterns import NEW_SECTIONS
from scaleqa_dagster.legislation.provisions import MISREAD_LETTERS, OTHER, find_provisions

HEADING = re.compile(r"(?i)\b(?:sub-?)?headings?\b")
HAS_EFFECT_AS = re.compile(r"(?:effect|numbered),? (?:respectively,? )?as,? (?:the )?(?:new )?")
IN_OWN_SCHEDULE = re.compile(r"(?:specified|set out|mentioned|listed) in\b.{0,60}Schedule (?:hereto|to this)")
BARE_PROVISION = re.compile(r"\d{1,3}[A-Z]{0,2}(?: ?\(\w{1,3}\))*(?: (?!of \d|rupees|thousand)[A-Za-z“\"]|$)")
PART_OF_ANOTHER = re.compile(r"(?i)\b(?:sub-? ?section|paragraph|proviso|definition|item|form|schedule|entr)")
PART_OF_A_LIST = re.compile(
    r"(?i)\b(?:items?|forms?|entr(?:y|ies)|paragraphs?|columns?|Part \w+ of the \w* ?Schedule)\b"
)
# What may stand beside the titles in a clause that repeals whole statutes.
BESIDE_TITLES = re.compile(r"(?i)\b(?:the|and|of Sri Lanka|provisions of)\b|\(Chapter[^)]*\)|\W")
REMOVAL_OF = re.compile(r"(?:repeal|omission|deletion) of $|substitution,? for $")
ITEM_LABEL = re.compile(r"(?<=\n)\(\w{1,4}\)")
ITEM_BREAK = re.compile(r";|\n(?=\()|,? and (?=by the)")


@dataclass(frozen=True)
class Change:
    """What is done to a section, to an `other` provision or, with neither, to the whole statute."""

    action: Action
    target: str | None = None
    other: str | None = None


def find_changes(
    clause: Clause, laws: list[Law], quoted: list[str], schedules: list[Schedule]
) -> Iterator[tuple[Law, Change]]:
    """Yield each change that a clause makes, given the numbers of the sections that it quotes."""
    if IN_OWN_SCHEDULE.search(clause.subject):
        yield from _changes_in_schedule(clause, laws, schedules)
        return
    subjects = [clause.subject]
    if LISTS_LAWS.match(clause.subject):
        subjects = _up_to_each_title(clause.predicate)
    elif len(laws) > 1:
        subjects = _up_to_each_title(clause.subject)
    for law, subject in zip(laws, subjects, strict=False):
        for change in _changes_of(subject, clause, quoted):
            yield law, change


def _up_to_each_title(words: str) -> list[str]:
    """Split a list of laws, each of whose provisions are named before it."""
    ends = [found.end() for found in NAMED.finditer(words)]
    return [ITEM_LABEL.sub("", words[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _changes_in_schedule(
    clause: Clause, laws: list[Law], schedules: list[Schedule]
) -> Iterator[tuple[Law, Change]]:
    """A table in the Act's own schedule lists what is changed, in its first column."""
    action: Action = "repeals" if clause.verb.endswith("repealed") else "amends"
    entries = [
        re.sub(r"^\(?\d+[.)] ?", "", line)
        for schedule in schedules[:1]
        for line in schedule.text.splitlines()
    ]
    if laws:
        cells = (f"section {entry}" if BARE_PROVISION.match(entry) else entry for entry in entries)
        listed = [each for cell in cells for each in find_provisions(cell) if each.start == 0]
        changes = [Change("amends" if each.in_part else action, each.number) for each in listed]
        yield from ((laws[0], change) for change in changes or [Change("amends")])
    elif clause.is_hereby:
        # The table may limit a repeal to some sections, so no more is claimed than a change.
        for entry in entries:
            if NAMED.match(entry.removeprefix("The ")):
                yield from ((law, Change("amends")) for law in named_laws(entry)[:1])


def _changes_of(subject: str, clause: Clause, quoted: list[str]) -> list[Change]:
    verb = clause.verb.split()[-1]
    head = clause.predicate.partition("\n")[0]
    is_whole = NEW_SECTIONS.search(subject) or (quoted and not PART_OF_ANOTHER.search(subject))
    if verb in ("inserted", "added") and is_whole:
        return _insertions(head, quoted)
    if verb in ("inserted", "added", "substituted") and "following" in subject:
        noun = "substitution" if verb == "substituted" else "insertion"
        return _changes_by_predicate(noun + head, quoted) or [Change("amends")]
    action: Action = "amends"
    if verb in ("repealed", "omitted", "deleted", "replaced") and not clause.is_limited:
        action = "replaces" if verb == "replaced" or "substitut" in head[:150] else "repeals"
    if HEADING.search(subject) and "marginal" not in subject:
        return [Change(action, other="heading")]
    if "following" in subject:  # "The following provisions of the Act are repealed", and then a list.
        subject = clause.predicate
    if changes := _changes_by_subject(subject, action, quoted):
        # "Part II of the Act is amended by the insertion of the following section" names the section later.
        is_division = all(change.other and change.other.startswith(("Part", "Chapter")) for change in changes)
        within = _changes_by_predicate(clause.predicate, quoted) if is_division and verb == "amended" else []
        return within or changes
    if action == "amends":
        return _changes_by_predicate(clause.predicate, quoted) or [Change("amends")]
    # A whole statute is repealed only where nothing but its name is the subject.
    rest = BESIDE_TITLES.sub("", REFERS_BACK.sub("", NAMED.sub("", subject)))
    return [Change("amends" if rest else action)]


def _changes_by_subject(subject: str, action: Action, quoted: list[str]) -> list[Change]:
    """The changes in "Sections 3 and 4 and the Schedule are repealed"."""
    provisions, others = find_provisions(subject), _others(subject)
    is_schedule = bool(others) and "Schedule" in others[0]
    if is_schedule and PART_OF_A_LIST.search(subject):
        return [Change("amends", other=others[0])]
    changes = [Change("amends" if each.in_part else action, each.number) for each in provisions]
    if action == "replaces" and not is_schedule:
        # A Chapter is replaced by the sections quoted, and one section may be replaced by several.
        named = [each.number for each in provisions]
        changes += [
            Change("inserts" if named else "replaces", number)
            for number in quoted
            if number not in named and (not named or number.rstrip(ascii_uppercase) in named)
        ]
    # In "section 5 of Part II", the Part only says where the section is.
    if provisions and others and not is_schedule and provisions[0].start < subject.find(others[0].split()[0]):
        return changes
    return [Change(action, other=other) for other in others] + changes


def _others(words: str) -> list[str]:
    """The schedules, Chapters and Parts that the words name."""
    found = list(OTHER.finditer(words))
    if schedules := [each[0] for each in found if "Schedule" in each[0]]:
        return [re.sub("[\"“']", "", schedules[0])]
    return [
        f"{each['division']} {numeral.replace(' ', '')}" if each["division"] else each[0].lower()
        for each in found[:1]
        for numeral in re.split(", ?| and ", each["numerals"] or "")
    ]


def _insertions(words: str, quoted: list[str]) -> list[Change]:
    """What is inserted is what "shall have effect as", and never the section that it follows."""
    effect = words[found.end() :] if (found := HAS_EFFECT_AS.search(words)) else ""
    numbers = [each.number for each in find_provisions(effect)] or quoted
    # OCR reads a small capital as a digit: what follows section 15A is 15B, and not 158.
    for anchor in find_provisions(words)[:1]:
        stem = anchor.number.rstrip(ascii_uppercase)
        misread = {stem + digit: stem + letter for digit, letter in MISREAD_LETTERS.items()}
        numbers = [misread.get(each, each) for each in numbers]
        if (
            anchor.number in numbers
            and "after" in words[: anchor.start]
            and effect
            and anchor.end < len(words) - len(effect)
        ):
            return [
                Change("inserts", other=f"a new section after section {anchor.number}")
            ]  # Its letter was lost.
    changes = [Change("inserts", other=other) for other in _others(effect)]
    return changes + [Change("inserts", number) for number in numbers] or [Change("amends")]


def _changes_by_predicate(predicate: str, quoted: list[str]) -> list[Change]:
    """The changes in "The Act is amended by the repeal of section 3; and in section 4, by ..."."""
    changes: list[Change] = []
    for item in ITEM_BREAK.split(predicate):
        if re.search("insertion|addition", item) and NEW_SECTIONS.search(item):
            changes += _insertions(item, quoted)
            continue
        for each in find_provisions(item):
            before = item[: each.start]
            if REMOVAL_OF.search(before[-30:]) and not each.in_part:
                changes.append(Change("replaces" if "substitut" in item else "repeals", each.number))
            elif each.in_part or before.endswith((" in ", " of ", " to ")):
                changes.append(Change("amends", each.number))
        if not find_provisions(item) and "wherever" not in item:
            changes += [Change("amends", other=other) for other in _others(item) if other != "Schedule"]
    return changes
