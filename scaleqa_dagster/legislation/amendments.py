"""Ties each amending section to the statute and the provisions that it changes.

Only a section's own words count. What it quotes, to be put into another statute, amends nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase

from scaleqa_dagster.law.statutes.extraction import CONSTITUTION
from scaleqa_dagster.legislation.commencement import Commencement, stated_effect
from scaleqa_dagster.legislation.models import Action, Amendment, Enactment
from scaleqa_dagster.legislation.particulars import casebase_title, tidy_title
from scaleqa_dagster.legislation.patterns import NEW_SECTIONS, NUMBER_AND_YEAR
from scaleqa_dagster.legislation.provisions import find_provisions
from scaleqa_dagster.legislation.sections import Body

OPERATIVE = re.compile(
    r"\b(?:(?:is|are),? ?(?P<hereby>here-? ?by,? ?)?|shall (?:be|stand) )(?:further |also )?"
    r"(?:with effect from[^;\n]{5,40}?,? )?(?:deemed to (?:be|have been) )?"
    r"(?P<verb>amended|repealed|inserted|added|substituted|replaced|re-?numbered|omitted|deleted)\b"
)
_LINK = "of|and|the|for|to|or|on|in|by|from|against|&"
_TITLE_WORD = rf"(?:\(? ?['‘]?[A-Z][\w'’.-]* ?\)?,?|\([a-z]\w+|[a-z]+\)|{_LINK})"
NAMED = re.compile(
    r"(?P<title>(?:\w+(?:-\w+)? Amendment to the )?Constitution\b(?! of (?!the Dem|Sri))"
    rf"|(?<![\w'’-])(?!(?:The|This|That|Sections?|Schedules?|Parts?|Chapters?|[IVXL]+|[A-Z]|[A-Z]{{1,5}} of)\b)"
    rf"[A-Z][\w'’.-]*,? ?"
    rf"(?:{_TITLE_WORD} ){{0,22}}?(?:Act|Ordinance|Law|Code)\b(?! (?:Act|Ord|of [A-Z]|\(Amend)))"
    rf"(?:[,.]? ?{NUMBER_AND_YEAR})?"
)
# What stands before a title, and may look like its first words.
BEFORE_TITLE = re.compile(r"^.*\b(?:Schedules?|Parts?|Chapters?|Form|Column)\b.*? (?:of|to|in) (?:the )?")
REFERS_BACK = re.compile(
    r"(?i)princip\w+ ?enact|\b(?:the|that|such|said|aforesaid) (?:Act|Ordinance|Law|Code|enactment)\b"
)
DEFINED = re.compile(r"referred to as\W{1,4}(?:the\W{1,4})?princip")
ASIDES = re.compile(
    r"“[^“”]{0,900}”|\"[^\"]{0,900}\"|\((?:here|in this)[^()]{0,120}\)"
    r"|\bas (?:last |further )?(?:amended|inserted|substituted),? by\b(?:(?!\b(?:is|are) )[^\n]){0,200}"
    r"|\b(?:other than|except)\b(?:(?!\b(?:is|are|of the words?) )[^;\n]){0,300}"
)
SENTENCE_START = re.compile(r"(?:\n|; |(?<!No)(?<!Cap)(?<![A-Z])\. (?=[A-Z(]))(?:\(\w{1,3}\) ?)*")
NO_STATUTE = re.compile(
    r"(?i)\b(?:regulations?|rules?|orders?|by-laws?|notifications?|proclamations?)\b.*\b(?:made|under|published)\b"
)
CONDITION = re.compile(r"(?i)\b(?:if|where|when|unless|until|which|that is|whether)\b")
OTHER = re.compile(
    r"(?i:long title|preamble)|(?:[A-Z][a-z]+(?:st|nd|rd|th) )?Schedule(?: [\"“']?(?:[IVX]{1,4}|[A-H]|\d)\b)?"
    r"|(?P<division>Chapter|Part)s? (?P<numerals>[IVXL]{1,7}(?: ?[A-Z])?\b(?:(?:, ?| and )[IVXL]{1,7}[A-Z]?\b)*)"
)
HEADING = re.compile(r"(?i)\b(?:sub-?)?headings?\b")
HAS_EFFECT_AS = re.compile(r"(?:effect|numbered),? (?:respectively,? )?as,? (?:the )?(?:new )?")

IN_OWN_SCHEDULE = re.compile(r"(?:specified|set out|mentioned|listed) in\b.{0,60}Schedule (?:hereto|to this)")
BARE_PROVISION = re.compile(r"\d{1,3}[A-Z]{0,2}(?: ?\(\w{1,3}\))*(?: (?!of \d|rupees|thousand)[A-Za-z“\"]|$)")
ITEM_BREAK = re.compile(r";|\n(?=\()|,? and (?=by the)")
LONGEST_PASSAGE = 500


@dataclass(frozen=True)
class _Law:
    title: str
    number: int | None = None
    year: int | None = None


@dataclass(frozen=True)
class _Change:
    action: Action
    target: str | None = None
    other: str | None = None


@dataclass(frozen=True)
class _Sentence:
    """An operative sentence. Its asides and quotations are blanked out of the subject and the predicate."""

    subject: str
    verb: str
    predicate: str
    is_hereby: bool
    written: str


def find_amendments(statute: Enactment, body: Body, commencement: Commencement) -> list[Amendment]:
    """Return every change that a statute makes in other laws, once for each section and provision."""
    amendments: dict[tuple[object, ...], Amendment] = {}
    principal = last = _principal_by_title(statute)
    for section in statute.sections:
        for sentence in _sentences(body.own_words[section.number]):
            laws = _laws_changed(sentence, principal, last)
            if laws and (
                DEFINED.search(sentence.written) or (principal and principal.title == laws[0].title)
            ):
                principal = (
                    laws[0]
                    if laws[0].number or not principal or principal.title != laws[0].title
                    else principal
                )
                laws[0] = principal
            last = laws[-1] if laws else last
            for law, change in _changes(sentence, laws, body, section.number):
                new = next(
                    (each for each in body.quoted[section.number] if each.number == change.target), None
                )
                amendment = Amendment(
                    section=section.number,
                    action=change.action,
                    statute=casebase_title(law.title),
                    statute_title=law.title,
                    statute_number=law.number,
                    statute_year=law.year,
                    target=change.target,
                    other=change.other,
                    passage=sentence.written,
                    new_section=new if change.action in ("inserts", "replaces") else None,
                    certified=statute.certified,
                    commencement=stated_effect(f"{sentence.subject} {sentence.verb}{sentence.predicate[:60]}")
                    or commencement.of(section.number),
                )
                amendments.setdefault((section.number, law, change.target, change.other), amendment)
    return list(amendments.values())


def _principal_by_title(statute: Enactment) -> _Law | None:
    """What an amending Act's long title names, for when its sections only say "the principal enactment"."""
    if statute.title.endswith("Amendment to the Constitution"):
        return _Law(CONSTITUTION)
    found = re.search(
        r"(?i)to amend the (.*?\b(?:Act|Ordinance|Law|Code))\b(?! of| Act)", statute.long_title or ""
    )
    if not found or "Amendment" not in statute.title:
        return None
    stem, kind = statute.title.rpartition("(Amendment)")[0].strip(), found[1].split()[-1].title()
    numbered = re.match(rf"(?i),? ?{NUMBER_AND_YEAR}", found.string[found.end() :])
    title = stem if stem.endswith(kind) else f"{stem} {kind}"
    return _Law(title, *(map(int, numbered.groups()) if numbered else ())) if stem else None


def _sentences(words: str) -> Iterator[_Sentence]:
    if not OPERATIVE.search(words):
        return
    words = re.sub(r"(?<=No\.)\n|\n(?=[a-z])", " ", words)
    plain = ASIDES.sub(lambda aside: " " * len(aside[0]), words)
    verbs: list[re.Match[str]] = []
    starts: list[int] = []
    for verb in OPERATIVE.finditer(plain):
        floor = verbs[-1].end() if verbs else 0
        start = max((found.end() for found in SENTENCE_START.finditer(plain, floor, verb.start())), default=0)
        # "... is repealed and the following section is substituted" is one sentence.
        if start or not verbs:
            verbs.append(verb)
            starts.append(start)
    for verb, start, end in zip(verbs, starts, [*starts[1:], len(plain)], strict=False):
        # What is said in the next subsection is no longer of this change.
        if words.startswith("(") and re.search(r"\.\n\(\d", plain[verb.end() : end].partition(":")[0]):
            end = plain.index(".\n(", verb.end()) + 1
        passage = words[start:end].partition("\n")[0]
        yield _Sentence(
            subject=" ".join(plain[start : verb.start()].split()),
            verb=verb[0],
            predicate=re.sub(" +", " ", plain[verb.end() : end]),
            is_hereby=bool(verb["hereby"]),
            written=passage[: max(LONGEST_PASSAGE, verb.end() - start)],
        )


def _named(words: str) -> list[_Law]:
    laws = []
    for found in NAMED.finditer(words):
        title = tidy_title(BEFORE_TITLE.sub("", found["title"]))
        if " " in title or title == CONSTITUTION:
            laws.append(_Law(title, *(map(int, found.group("number", "year")) if found["number"] else ())))
    return laws


def _laws_changed(sentence: _Sentence, principal: _Law | None, last: _Law | None) -> list[_Law]:
    subject = sentence.subject
    if NO_STATUTE.search(subject) or (not sentence.is_hereby and CONDITION.search(subject)):
        return []
    is_new = subject.lower().startswith(("the following", "there"))
    # A saving may come first: "Without prejudice to the X Act, section 3 of the Y Act is repealed".
    subject = re.sub(
        r"^(?:Without prejudice|Notwithstanding|Subject to)\b.*?, (?=[Tt]he |[Ss]ection|Part|Chapter)",
        "",
        subject,
    )
    words = subject + sentence.predicate.partition("\n")[0] if is_new else subject
    if laws := _named(words):
        starts_as_a_law = re.match(
            r"(?:\(\w+\) ?)?(?:(?:The|the) )?(?:[A-Z]|following|long title|provisions|sections?)", subject
        )
        is_operative = sentence.is_hereby or (
            starts_as_a_law and not re.search(r"\b(?:shall|may|any|every)\b", subject)
        )
        return (laws[:1] if is_new else laws) if is_operative else []
    if back := REFERS_BACK.search(words):
        law = principal if back[0].lower().startswith("princip") else last
        return [law] if law and (sentence.is_hereby or law is principal) else []
    names_a_provision = is_new or find_provisions(subject) or OTHER.search(subject)
    return [last] if last and sentence.is_hereby and names_a_provision and "this Act" not in subject else []


def _changes(
    sentence: _Sentence, laws: list[_Law], body: Body, section: str
) -> Iterator[tuple[_Law, _Change]]:
    if IN_OWN_SCHEDULE.search(sentence.subject):
        yield from _changes_in_schedule(sentence, laws, body)
        return
    quoted = [each.number for each in body.quoted[section]]
    # Each law's provisions are named before it.
    subjects = [sentence.subject]
    if len(laws) > 1:
        ends = [found.end() for found in NAMED.finditer(sentence.subject)]
        subjects = [sentence.subject[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    for law, subject in zip(laws, subjects, strict=False):
        for change in _changes_of(subject, sentence, quoted):
            yield law, change


def _changes_in_schedule(sentence: _Sentence, laws: list[_Law], body: Body) -> Iterator[tuple[_Law, _Change]]:
    """A table in the Act's own schedule lists what is changed, in its first column."""
    action: Action = "repeals" if sentence.verb.endswith("repealed") else "amends"
    entries = [
        re.sub(r"^\(?\d+[.)] ?", "", line)
        for schedule in body.schedules[:1]
        for line in schedule.text.splitlines()
    ]
    if laws:
        cells = (f"section {entry}" if BARE_PROVISION.match(entry) else entry for entry in entries)
        listed = [each for cell in cells for each in find_provisions(cell) if each.start == 0]
        changes = [_Change("amends" if each.in_part else action, each.number) for each in listed]
        yield from ((laws[0], change) for change in changes or [_Change("amends")])
    elif sentence.is_hereby:
        # The table may limit a repeal to some sections, so no more is claimed than a change.
        for entry in entries:
            if NAMED.match(entry.removeprefix("The ")):
                yield from ((law, _Change("amends")) for law in _named(entry)[:1])


def _changes_of(subject: str, sentence: _Sentence, quoted: list[str]) -> list[_Change]:
    predicate, verb = sentence.predicate, sentence.verb.split()[-1]
    head = predicate.partition("\n")[0]
    if verb in ("inserted", "added") and NEW_SECTIONS.search(subject):
        return _insertions(head, quoted)
    if verb in ("inserted", "added", "substituted") and "following" in subject:
        return _changes_by_predicate(
            f"{'substitution' if verb == 'substituted' else 'insertion'}{head}", quoted
        )
    action: Action = "amends"
    if verb in ("repealed", "omitted", "deleted", "replaced"):
        action = "replaces" if verb == "replaced" or re.search("substitut", head[:150]) else "repeals"
    provisions = find_provisions(subject)
    if HEADING.search(subject) and "marginal" not in subject:
        return [_Change(action, other="heading")]
    changes = [_Change("amends" if each.in_part else action, each.number) for each in provisions]
    others = _others(subject)
    if action == "amends":
        within = (
            []
            if provisions or any("Schedule" in other for other in others)
            else _changes_by_predicate(predicate, quoted)
        )
        return changes or within or [_Change(action, other=other) for other in others] or [_Change(action)]
    if others and not provisions and action == "replaces" and "Schedule" not in others[-1]:
        changes = [_Change(action, number) for number in quoted]
    is_part = re.search(
        r"(?i)\b(?:items?|forms?|paragraphs?|Part \w+ of the \w* ?Schedule|so much)\b", subject
    )
    whole: Action = "amends" if is_part else action
    return [
        _Change(whole, other=other) for other in others if not any(each.in_part for each in provisions)
    ] + changes or [_Change(whole)]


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


def _insertions(words: str, quoted: list[str]) -> list[_Change]:
    """What is inserted is what "shall have effect as", and never the section that it follows."""
    effect = words[found.end() :] if (found := HAS_EFFECT_AS.search(words)) else ""
    numbers = [each.number for each in find_provisions(effect)] or quoted
    # OCR reads a small capital as a digit: what follows section 15A is 15B, and not 158.
    for anchor in find_provisions(words)[:1]:
        stem = anchor.number.rstrip(ascii_uppercase)
        numbers = [{f"{stem}4": f"{stem}A", f"{stem}8": f"{stem}B"}.get(each, each) for each in numbers]
    changes = [_Change("inserts", other=other) for other in _others(effect)]
    return changes + [_Change("inserts", number) for number in numbers] or [_Change("amends")]


def _changes_by_predicate(predicate: str, quoted: list[str]) -> list[_Change]:
    """The changes in "The Act is amended by the repeal of section 3; and in section 4, by ..."."""
    changes: list[_Change] = []
    for item in ITEM_BREAK.split(predicate):
        if re.search("insertion|addition", item) and NEW_SECTIONS.search(item):
            changes += _insertions(item, quoted)
            continue
        for each in find_provisions(item):
            before = item[: each.start]
            if each.in_part or (
                re.search(r"\b(?:in|of|to) $", before)
                and not re.search(r"(?:repeal|omission|deletion) of $", before)
            ):
                changes.append(_Change("amends", each.number))
            elif re.search(r"(?:repeal|omission|deletion) of $|substitution,? for $", before):
                changes.append(_Change("replaces" if "substitut" in item else "repeals", each.number))
        if not find_provisions(item) and "wherever" not in item:
            changes += [_Change("amends", other=other) for other in _others(item) if other != "Schedule"]
    return changes
