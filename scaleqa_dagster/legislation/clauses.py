"""Finds a section's operative clauses, and the laws that each changes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scaleqa_dagster.law.statutes.extraction import CONSTITUTION
from scaleqa_dagster.legislation.models import Enactment
from scaleqa_dagster.legislation.particulars import tidy_title
from scaleqa_dagster.legislation.patterns import NUMBER_AND_YEAR
from scaleqa_dagster.legislation.provisions import OTHER, find_provisions

OPERATIVE = re.compile(
    r"\b(?:(?:is|are),? ?(?P<hereby>here?-? ?by,? ?)?|shall (?:be|stand) )(?:further |also )?"
    r"(?:with effect from[^;\n]{5,40}?,? )?(?:deemed to (?:be|have been) )?"
    r"(?P<verb>amended|repealed|inserted|added|substituted|replaced|re-?numbered|omitted|deleted)\b"
)
_LINK = "of|and|the|for|to|or|on|in|by|from|against|&"
_TITLE_WORD = rf"(?:\(? ?['‘]?[A-Z][\w'’.-]* ?\)?,?|\([a-z]\w+|[a-z]+\)|{_LINK})"
_BEFORE_A_TITLE = "The|This|That|Sections?|Schedules?|Parts?|Chapters?|[IVXL]+|[A-Z]|[A-Z]{1,5} of"
NAMED = re.compile(
    r"(?P<title>(?:\w+(?:-\w+)? Amendment to the )?Constitution\b(?! of (?!the Dem|Sri))"
    rf"|(?<![\w'’-])(?!(?:{_BEFORE_A_TITLE})\b)[A-Z][\w'’.-]*,? ?"
    rf"(?:{_TITLE_WORD} ){{0,22}}?(?:Act|Ordinance|Law|Code)\b(?! (?:Act|Ord|of [A-Z]|\(Amend)))"
    rf"(?:[,.]? ?{NUMBER_AND_YEAR})?"
)
# What stands before a title, and may look like its first words.
BEFORE_TITLE = re.compile(r"^.*\b(?:Schedules?|Parts?|Chapters?|Form|Column)\b.*? (?:of|to|in) (?:the )?")
REFERS_BACK = re.compile(
    r"(?i)princip\w+ ?enact\w*|\b(?:the|that|such|said|aforesaid) (?:Act|Ordinance|Law|Code|enactment)\b"
)
ASIDES = re.compile(
    r"“[^“”]{0,900}”|\"[^\"]{0,900}\"|\((?:here|in this)[^()]{0,120}\)"
    r"|\bas (?:last |further )?(?:amended|inserted|substituted),? by\b(?:(?!\b(?:is|are) )[^\n]){0,200}"
    r"|\b(?:other than|except)\b(?:(?!\b(?:is|are|shall|of the words?) )[^;\n]){0,300}"
)
SENTENCE_START = re.compile(r"(?:^|\n|; |(?<!No)(?<!Cap)(?<![A-Z])\. (?=[A-Z(]))(?:\(\w{1,3}\) ?)*")
NO_STATUTE = re.compile(
    r"(?i)\b(?:regulation|rule|order|by-law|notification|proclamation)s?\b.{0,200}"
    r"\b(?:made|under|published)\b"
)
CONDITION = re.compile(r"(?i)\b(?:if|where|when|unless|until|which|that is|whether)\b")
LIMITS = re.compile(
    r"\b(?:other than|except|save|so far as|insofar|to the extent|so much|in its application)\b"
)
SAVING = re.compile(
    r"^(?:Without prejudice|Notwithstanding|Subject to)\b.*?, (?=[Tt]he |[Ss]ection|Part|Chapter)"
)
NAMES_A_PROVISION = re.compile(r"(?:[Tt]he )?(?:[A-Z]|following|long title|words?|provisions|sections?)")
LISTS_LAWS = re.compile(r"(?i)the following (?:enactments|Acts|Ordinances|(?:written )?laws)")
MODAL = re.compile(r"\b(?:shall|may|any|every)\b")
LONGEST_PASSAGE = 500


@dataclass(frozen=True)
class Law:
    """A law as another names it."""

    title: str
    number: int | None = None
    year: int | None = None


@dataclass(frozen=True)
class Clause:
    """An operative clause. Its asides and quotations are blanked out of the subject and the predicate."""

    subject: str
    verb: str
    predicate: str
    is_hereby: bool
    written: str

    @property
    def head(self) -> str:
        """The clause as far as the words just after its verb."""
        return f"{self.subject} {self.verb}{self.predicate[:60]}"

    @property
    def is_limited(self) -> bool:
        """Whether it excepts something, so that a repeal is not of the whole."""
        return bool(LIMITS.search(self.written.partition("substitut")[0]))


def principal_by_title(statute: Enactment) -> Law | None:
    """What an amending Act's long title names, for when its sections only say "the principal enactment"."""
    if statute.title.endswith("Amendment to the Constitution"):
        return Law(CONSTITUTION)
    found = re.search(
        r"(?i)to amend the (.*?\b(?:Act|Ordinance|Law|Code))\b(?! of| Act)", statute.long_title or ""
    )
    if not found or "Amendment" not in statute.title:
        return None
    stem, kind = statute.title.rpartition("(Amendment)")[0].strip(), found[1].split()[-1].title()
    numbered = re.match(rf"(?i),? ?{NUMBER_AND_YEAR}", found.string[found.end() :])
    title = stem if stem.endswith(kind) else f"{stem} {kind}"
    return Law(title, *(map(int, numbered.groups()) if numbered else ())) if stem else None


def find_clauses(words: str) -> Iterator[Clause]:
    """Yield the clauses that say that something is amended, repealed, inserted or the like."""
    if not OPERATIVE.search(words):
        return
    words = re.sub(r"(?<=No\.)\n|\n(?=[a-z])", " ", words)
    plain = ASIDES.sub(lambda aside: " " * len(aside[0]), words)
    verbs: list[re.Match[str]] = []
    starts: list[int] = []
    floor = 0
    for verb in OPERATIVE.finditer(plain):
        start = max((found.end() for found in SENTENCE_START.finditer(plain, floor, verb.start())), default=0)
        floor = verb.end()
        # "... is repealed and the following section is substituted" is one sentence.
        if start or not verbs:
            verbs.append(verb)
            starts.append(start)
    for verb, start, end in zip(verbs, starts, [*starts[1:], len(plain)], strict=False):
        # Unless the clause opens a list, what the next paragraph says is no longer of this change.
        if (stop := plain[verb.end() : end].partition(":")[0].find(".\n(")) >= 0:
            end = verb.end() + stop + 1
        passage = words[start:end].partition("\n")[0]
        yield Clause(
            subject=SAVING.sub("", " ".join(plain[start : verb.start()].split()), count=1),
            verb=verb[0],
            predicate=re.sub(" +", " ", plain[verb.end() : end]),
            is_hereby=bool(verb["hereby"]),
            written=passage[: max(LONGEST_PASSAGE, verb.end() - start)],
        )


def named_laws(words: str) -> list[Law]:
    """Return the laws that the words name by title."""
    laws = []
    for found in NAMED.finditer(words):
        title = tidy_title(BEFORE_TITLE.sub("", found["title"]))
        if " " in title or title == CONSTITUTION:
            laws.append(Law(title, *(map(int, found.group("number", "year")) if found["number"] else ())))
    return laws


def laws_changed(clause: Clause, principal: Law | None, last: Law | None) -> list[Law]:
    """Return the laws that a clause changes, given the principal enactment and the law that was last named.

    Without "hereby", a clause may only suppose a change, as in "where the articles are amended".
    """
    subject = clause.subject
    if NO_STATUTE.search(subject) or (not clause.is_hereby and CONDITION.search(subject)):
        return []
    if LISTS_LAWS.match(subject):
        return named_laws(clause.predicate) if clause.is_hereby else []
    is_new = bool(re.match(r"(?i)the following|there\b", subject))
    words = f"{subject} {clause.predicate}".partition("\n")[0] if is_new else subject
    if laws := named_laws(words):
        is_operative = clause.is_hereby or (NAMES_A_PROVISION.match(subject) and not MODAL.search(subject))
        return (laws[:1] if is_new else laws) if is_operative else []
    if back := REFERS_BACK.search(words):
        law = principal if back[0].lower().startswith("princip") else last
        return [law] if law and (clause.is_hereby or law is principal) else []
    names_a_provision = is_new or find_provisions(subject) or OTHER.search(subject)
    return [last] if last and clause.is_hereby and names_a_provision and "this Act" not in subject else []
