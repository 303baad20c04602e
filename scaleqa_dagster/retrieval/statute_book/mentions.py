"""Ties the sections that a judgment names to the laws held, and finds where the court construes one."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from pydantic import BaseModel

from scaleqa_dagster.law.patterns import any_case, phrases
from scaleqa_dagster.law.statutes.references import ActNumber, References, SectionReference
from scaleqa_dagster.law.statutes.sections import A_NUMBERED_SECTION, whole_section
from scaleqa_dagster.law.statutes.titles import KINDS
from scaleqa_dagster.law.voices.lead_ins import is_left_open
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS
from scaleqa_dagster.retrieval.statute_book.models import HeldSection, Law
from scaleqa_dagster.retrieval.statute_book.names import LawNames, name_by_number
from scaleqa_dagster.text.models import Span

MOST_OWN_SECTIONS = 40  # Few amending Acts have more, so a higher number is the principal enactment's.
LEAST_CONSTRUING = 1.5  # On the sum of the cues below and a sentence's log-odds of stating law.
OLD_CODES_ONLY = 1900  # Stands for the year of a text that has none.
MOST_SENTENCES_ON = 15  # After a section is named, within which "this section" may still mean it.
SUBJECT_REACH = 250  # Characters on either side of a title.
FEWEST_SUBJECT_TERMS = 3
MOST_TITLES = 200
FEWEST_WORDS, MOST_WORDS = 12, 130

_CUES = [
    (
        any_case(
            r"\b"
            + phrases(
                r"interpret\w*, constru(?:e|ed|ing|ction), legislat(?:ure|ive intent\w*), means",
                r"(?:plain|careful|literal) reading, the (?:words?|terms?|phrase|expression|language)",
                "meaning, scope, ambit, purview, mandatory, directory, ingredients?, elements",
                "purpose of, object of",
            )
            + r"\b"
        ),
        1.0,
    ),
    (
        any_case(
            r"\b"
            + phrases(
                "requires, contemplates, envisages, applies, does not apply, confers, empowers, permits",
                "imposes, casts, mandates, prohibits, precludes, enables, makes it, vests, postulates",
            )
            + r"\b"
        ),
        0.7,
    ),
    (  # It tells what happened under the section, or the order that is made under it.
        any_case(
            r"\b(?:was|were|been|is|are|stands?)\s(?:\w+\s){0,2}(?:indicted|charged|convicted|sentenced|filed)",
            r"\b(?:this|instant|present)\s(?:is\san?\s)?(?:appeal|application|petition)\b",
            r"\b(?:I|we)\s(?:\w+\s){0,2}(?:convict|sentence|substitute|impose|acquit|set\saside|direct)\b",
            r"\bin\sthe\smatter\sof\b|\b(?:counsel|submi(?:ts|tted|ssions?)|contend(?:s|ed)|ground\sof)\b",
            r"\bquestions?:|\b(?:response|argument|contention|position)\s(?:is|was)\sthat|\bnot\snecessary\b",
        ),
        -1.5,
    ),
    (  # It applies the section to the parties, or names it only to say which offence is meant.
        any_case(
            r"\bthe\s(?:\w+[\s-])?(?:appellant|respondent|petitioner)s?\b|\b(?:present|instant|this)\scase\b",
            r"\b(?:has|have|was|were)\s(?:not\s)?(?:been\s)?complied\swith|\bI\sdecided\b",
            r"\boffences?\s(?:\w+\s)?under\s(?:the\s)?sections?\b|\b(?:argument|contention)\b",
        ),
        -1.0,
    ),
]
_EMPTY_WORDS = FUNCTION_WORDS | set(terms("section article offence person court certain"))
_SET_UP_BY = any_case(r"\bestablished\s(?:by|under)\s(?:the\s)?(?:articles?\s?)?$")
_THAT_SECTION = any_case(
    r"\b(?:this|that|the\s(?:said|above|aforesaid))\s(?:sub-?\s?)?(?:section|article|provision)\b(?!s|\s?[\d(])"
)


class Mention(BaseModel, frozen=True):
    """One row of section_mentions: a place at which a judgment names a held law, or a section of it."""

    judgment: str
    law: str
    section: str  # Without its subsection. Empty where only the law is named.
    cited: str  # With its subsection.
    start: int
    end: int
    passage: Span | None = None  # The court's own sentences, where they construe the section.
    strength: float = 0  # How surely they do.
    is_implied: bool = False  # The place names only the law, but speaks of what this section's heading does.


class Tie(NamedTuple):
    """A place in a text, and the section of a held law that it names."""

    law: Law
    cited: str
    start: int
    end: int


class SectionResolver:
    """Says which held law's section a text means."""

    def __init__(self, laws: Sequence[Law], sections: Sequence[HeldSection]) -> None:
        """Of the sections, only those that have amendments are needed."""
        self.names = LawNames(laws)
        self.recast_subjects: dict[str, list[tuple[str, frozenset[str]]]] = {}
        # For an Act's name and a section of it, each law and section that it changes.
        self._changed: dict[tuple[str, str | None], list[tuple[str, str]]] = {}
        for section in (each for each in sections if not each.is_schedule):
            for change in section.amendments:
                self._changed.setdefault((change.act, change.section), []).append(
                    (section.law, section.number)
                )
            for subject in _recast_subjects(section):
                self.recast_subjects.setdefault(section.law, []).append((section.number, subject))
        self._targets = {(act, *target) for (act, _), own in self._changed.items() for target in own}

    def changed_by(self, act: str, section: str) -> list[tuple[str, str]]:
        """Give each law and section that a section of an Act changes."""
        return self._changed.get((act, section), [])

    def may_tie(self, references: References) -> bool:
        """Say whether a text has the title or the number of any law here."""
        numbers = filter(None, (each.statute.number for each in references.sections))
        titles = {*references.numbers, *(each.statute.title or "" for each in references.sections)}
        return any(map(self.names.titled, titles)) or any(map(self.names.numbered, numbers))

    def tie(self, references: References, year: int | None) -> list[Tie]:
        """Give the sections of these laws that a text of some year names."""
        return [
            Tie(law, cited, each.start, each.end)
            for each in references.sections
            for law, cited in self.meant(each, references.numbers, year)
        ]

    def meant(
        self, reference: SectionReference, numbers: Mapping[str, set[ActNumber]], year: int | None
    ) -> list[tuple[Law, str]]:
        """Give the section that a reference means. An amending section brings those that it changes."""
        (title, number, is_amending), cited = reference.statute, reference.section
        act = self.names.numbered(number) if number else None
        principal = self._principal(title, numbers, year) if title else None
        if act and act.is_amending and (not title or (principal and principal.name in act.amends)):
            # "Section 5 of the X Ordinance, No. 41 of 2022" gives an amendment's number for the Ordinance's.
            return self.of_amending(act, cited) if is_amending or not title else self._own(principal, cited)
        if not title:
            return self._own(act, cited)
        if not is_amending:
            return self._own(
                self.names.meant(title, [number] if number else numbers.get(title, ()), year), cited
            )
        # The amending Act is not held, so only the edition's notes or the number itself can tell.
        whole = whole_section(cited)
        noted = principal and number and (name_by_number(number), principal.name, whole)
        is_principals = not whole.isdigit() or int(whole) > MOST_OWN_SECTIONS or noted in self._targets
        return self._own(principal, cited) if is_principals else []

    def _principal(self, title: str, numbers: Mapping[str, set[ActNumber]], year: int | None) -> Law | None:
        """The "Forest (Amendment) Act" may amend an Act, an Ordinance, a Code or a Law."""
        titles = [title, *(f"{title.rpartition(' ')[0]} {kind}" for kind in KINDS)]
        return next(
            filter(None, (self.names.meant(each, numbers.get(each, ()), year) for each in titles)), None
        )

    def _own(self, law: Law | None, cited: str) -> list[tuple[Law, str]]:
        return [(law, cited)] if law else []

    def of_amending(self, act: Law, cited: str) -> list[tuple[Law, str]]:
        """Judges write "section 83 of the (Amendment) Act" for the section that it put in the principal."""
        whole, laws = whole_section(cited), self.names.by_name
        if own := self.changed_by(act.name, whole):
            return [(act, cited), *((laws[law], number) for law, number in own if len(own) == 1)]
        changed = [(laws[law], cited) for law in act.amends if (act.name, law, whole) in self._targets]
        is_principals = not whole.isdigit() or int(whole) > MOST_OWN_SECTIONS
        return changed or [(laws[act.amends[0]] if is_principals and len(act.amends) == 1 else act, cited)]


def year_of(text: str) -> int:
    """Give a year that an undated text cannot be earlier than. A year that it has once may be a misprint."""
    years = Counter(map(int, re.findall(r"\b(?:1[89]|20)\d\d\b", text)))
    return max(
        (year for year, count in years.items() if count > 1), default=min(years, default=OLD_CODES_ONLY)
    )


def mentions_in(
    resolver: SectionResolver,
    key: str,
    text: str,
    references: References,
    year: int,
    voices: Sequence[SentenceVoice],
    dissents: Sequence[Span],
) -> Iterator[Mention]:
    """Yield each place at which a judgment names a held section, and each held law that it names alone."""
    ties = resolver.tie(references, year)
    starts = [each.start for each in voices]
    for law, cited, start, end in ties:
        at = bisect_right(starts, start) - 1
        is_usable = at >= 0 and start < min(end, voices[at].end) and _is_the_subject(text, voices[at], start)
        is_dissent = any(span.start <= start < span.end for span in dissents)
        speaking = _sentences_about(text, voices, at) if is_usable and not is_dissent else []
        passage, strength = max(
            (_construing(text, voices, each) for each in speaking), key=itemgetter(1), default=(None, 0)
        )
        yield Mention(
            judgment=key,
            law=law.name,
            section=whole_section(cited),
            cited=cited,
            start=start,
            end=end,
            passage=passage,
            strength=strength,
        )
    tied = {each.law.name for each in ties}
    yield from _implied(resolver, key, text, references, year, tied)
    for title, numbers in references.numbers.items():
        if (named := resolver.names.meant(title, numbers, year)) and named.name not in tied:
            yield Mention(judgment=key, law=named.name, section="", cited="", start=0, end=0)


def _implied(
    resolver: SectionResolver,
    key: str,
    text: str,
    references: References,
    year: int,
    numbered: set[str],
) -> Iterator[Mention]:
    """Many bail decisions apply "the provisions of the Ordinance", and give no section of it a number."""
    named = set()
    for title, start, end in references.titles[:MOST_TITLES]:
        law = resolver.names.meant(title, references.numbers[title], year)
        if not (law and law.name not in numbered and (subjects := resolver.recast_subjects.get(law.name))):
            continue
        near = set(terms(text[max(start - SUBJECT_REACH, 0) : end + SUBJECT_REACH]))
        for number, subject in subjects:
            if subject <= near and (law.name, number) not in named:
                named.add((law.name, number))
                yield Mention(
                    judgment=key,
                    law=law.name,
                    section=number,
                    cited=number,
                    start=start,
                    end=end,
                    is_implied=True,
                )


def _recast_subjects(section: HeldSection) -> Iterator[frozenset[str]]:
    """The telling words of each heading that a section had or got when it was replaced or repealed."""
    recast = [each for each in section.amendments if each.action in ("replaces", "repeals")]
    for heading in [section.heading, *(each.new_heading for each in recast)] if recast else []:
        subject = (
            {term for term in terms(heading or "") if term.isalpha()} - _EMPTY_WORDS - set(terms(section.law))
        )
        if len(subject) >= FEWEST_SUBJECT_TERMS:
            yield frozenset(subject)


def _is_the_subject(text: str, sentence: Span, start: int) -> bool:
    """A sentence is about the first section that it names, and not one that it says made a court."""
    before = text[sentence.start : start]
    return not (A_NUMBERED_SECTION.search(before) or _SET_UP_BY.search(before))


def _sentences_about(text: str, voices: Sequence[SentenceVoice], at: int) -> Iterator[int]:
    """The sentence that names a section, and those that go on to "this section", often after quoting it."""
    yield at
    if len(A_NUMBERED_SECTION.findall(text, voices[at].start, voices[at].end)) > 1:
        return
    for later, each in enumerate(voices[at + 1 : at + MOST_SENTENCES_ON], start=at + 1):
        if each.voice != "quoted" and A_NUMBERED_SECTION.search(text, each.start, each.end):
            return
        if _THAT_SECTION.search(text, each.start, each.end):
            yield later


def _construing(text: str, voices: Sequence[SentenceVoice], at: int) -> tuple[Span | None, float]:
    """A court's sentence about a section, with those that carry it on, if it says what that means."""
    first = voices[at]
    sentence = text[first.start : first.end]
    strength = first.holding + sum(weight for cue, weight in _CUES if cue.search(sentence))
    if (
        first.voice != "court"
        or first.asks
        or strength < LEAST_CONSTRUING
        or is_left_open(sentence)
        or not FEWEST_WORDS <= len(sentence.split()) <= MOST_WORDS
    ):
        return None, 0
    end = first.end
    for each in voices[at + 1 : at + 3]:
        carries_on = each.voice == "court" and each.holding > 0 and "\n" not in text[end : each.start]
        if not carries_on or is_left_open(text[each.start : each.end]):
            break
        if len(text[first.start : each.end].split()) > MOST_WORDS:
            break
        end = each.end
    return Span(start=first.start, end=end), round(strength, 2)
