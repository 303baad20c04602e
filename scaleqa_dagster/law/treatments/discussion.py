"""Follows which cases a court is discussing, so that "that case" and "these decisions" can be resolved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scaleqa_dagster.law.first_letters import with_first_letters
from scaleqa_dagster.law.patterns import any_case, either, glued
from scaleqa_dagster.law.treatments.references import NAMED, Form, Reference
from scaleqa_dagster.law.voices.models import SentenceVoice

_ONE = glued("[ceo]a[sd]e, de-?ci-?sion, judge?-?ment, ruling, authority, dictum, precedent")
_SEVERAL = glued("[ceo]ases, de-?ci-?sions, judge?-?ments, rulings, authorities, dicta, precedents")
_VIEW = glued(
    "views?, opinions?, reasoning, principles?, observations?, interpretation, construction, remarks",
    "statement of (?:the )? law, proposition, passage, guidelines",
)
_ABOVE = glued(
    r"(?:above|afore)\W? (?:mentioned|said|cited|quoted|stated|referred|discussed|noted)?",
    r"said, cited, mentioned, foregoing, last\W? (?:mentioned|named|cited), latter, later, former, earlier",
)
_CITED = glued(
    "cited, relied (?:up)?on, (?:just|above|already) (?:cited|referred to|quoted|mentioned)",
    "(?:referred to|quoted|mentioned|discussed) above",
)
_COUNT = glued("two, three, four, several, judicial, decided, legal, Indian, English")
_BACK_REFERENCE = re.compile(
    with_first_letters(
        r"(?i:"
        + either(
            r"(?P<present>this\s?(?:case|judge?ment)|(?:the|his)\s?"
            r"(?:decision|judge?ment|ruling|authority|dictum)(?=\s?(?:is|has|was|does|must|can)))(?!s)",
            rf"(?P<several>(?:these|those|both(?:\s?the(?:se)?)?|the\s?{_ABOVE})\s?(?:{_COUNT}\s?)?{_SEVERAL}"
            rf"|the\s?(?:{_COUNT}\s?)?{_SEVERAL}\s?{_CITED})",
            rf"(?P<one>(?:that|this(?:\s?(?:last|latter))?|the\s?{_ABOVE})\s?(?:{_COUNT}\s?)?{_ONE}"
            rf"|the\s?{_ONE}\s?{_CITED})(?!s\b)",
            rf"(?P<view>(?:that|this|these|those|the\s?{_ABOVE})\s?(?:legal\s)?{_VIEW})",
        )
        + ")"
    )
)
# "The said judgment of the High Court" and "that case of theft" say what they mean.
_SPECIFIED = re.compile(
    r"\s?(?:of\b|dated|marked|[Nn]o\b|bearing|record|\(?[A-Z]\s?\d|law\b|stated"
    r"|by\s?the\s?(?:\w{4,8}\s){0,3}(?:[Jj]udge|Magistrate))"
)
_ANOTHER_CASE = any_case(
    rf"\bthe\s?(?:{_ABOVE}\s?(?:supreme\s?court|court\s?of\s?appeal)|other|first|second)\s?{_ONE}",
    rf"\b(?:an?|another|some|other|several)\s(?:[\w-]{{1,12}}\s){{0,2}}(?:{_ONE}|{_SEVERAL})\s?"
    + glued("reported, decided, cited, of this court, in which it, from, where it"),
    r"\b(?:D\W{0,2}C|C\W{0,2}R|P\W{0,2}C)\W{1,3}(?-i:[A-Z][a-z]+),?\s?(?:No\W{1,2})?\d",
    r"(?-i:[a-z]\s[vu]s?[.,]\s?[A-Z]|’s\s?[Cc]ase\b(?<!iff’s\scase)(?<!nt’s\scase)(?<!ion’s\scase))",
    r"case\sno\b",
)
_DECISION_BELOW = any_case(
    rf"(?:{_ONE}|order)\s?(?:of|by)\s?the\s?(?:learned\s?)?"
    + glued("district, high court, magistrate, trial, commissioner, labour, tribunal, civil appell"),
    glued(
        "impugned, appealed (?:from|against), under appeal, (?:entered|delivered|gave|pronounced) "
        "(?:the |his )?judg"
    ),
)
_JUDGE_BELOW = any_case(glued("(?:district|trial|high court) judge, magistrate, commissioner of requests"))
_OPENS_WITH_IN = re.compile(r"(?:In|(?:But|However,?|And)\s?in)\s?(?:the\s?(?:\w{3,10}\s?)?cases?\s?of\s?)?$")
_ENDS_WITH_IN = re.compile(r"\b[Ii]n\s?(?:the\s?(?:\w{3,10}\s?)?case\s?of\s?)?$")
_TURNS_TO_ANOTHER = any_case(
    r";|\bbut\b|however|whereas|while|(?:\b(?:and|again|also|later|by)|,)\s?in\s?(?:the\s?case\s?of\s?)?$"
)
_GOES_ON_WITH_IT = any_case(r";|but|\band\b|\b(?:in|of)\s?$")
_TREATS_ANOTHER = any_case(
    r"\W{0,3}which\s?(?:\w{2,12}\s){0,2}(?:doubt|overrul|question|disapprov)[\w\s]{0,40}"
)
_IN_BRACKETS = re.compile(r"[({][^(){}]{0,20}$")
_LISTED = re.compile(
    r"(?:[\W\d]|\b[a-z]\b|and|also|or|in|of|the|cases?|supra|at|pp?|pages?|see)*+", re.IGNORECASE
)
_LONGEST_LINK = 45
_UNNAMED_REACH = 2  # Sentences between a case and a verdict that does not name it.
# How many of the court's own sentences may stand between a case and each kind of reference back to it.
_REACH: dict[Form, int] = {"that case": 6, "this case": 2, "that view": 1}


@dataclass
class Discussion:
    """The cases that were named last, and how long ago."""

    groups: list[tuple[int, ...]] = field(default_factory=list)  # Of this run of citations, oldest first.
    latest: int = 0  # How many of the groups the last sentence to name any gave.
    speaker: tuple[int, ...] = ()  # The case in which that sentence says that the others were discussed.
    since: int = 0  # Sentences, other than quotations, since a case was referred to.
    start: int = 0  # Of the sentence that last named a case.
    is_passing: bool = False  # They stood in brackets, and the sentence was about something else.
    was_urged: bool = False  # A party cited them, or a lower court did.

    @property
    def is_open(self) -> bool:
        """True while a sentence could still refer back to them."""
        return bool(self.groups) and self.since <= _REACH["that case"]

    @property
    def subject(self) -> tuple[int, ...]:
        """The cases that a verdict is about if it names none."""
        is_near = self.groups and self.since <= _UNNAMED_REACH and not self.is_passing
        return (self.speaker or self.groups[-1]) if is_near else ()

    def references_in(self, words: str, offset: int, named: list[Reference]) -> list[Reference]:
        """Give a sentence's references in order: named ones, lists joined, and those that refer back."""
        named = list(_join_lists(words, offset, named))
        found = list(named)
        for match in _BACK_REFERENCE.finditer(words):
            start, end = offset + match.start(), offset + match.end()
            if _SPECIFIED.match(words, match.end()) or any(r.start < end and start < r.end for r in named):
                continue
            earlier = [
                each.cases
                for each in named
                if each.end <= start
                and each.form != "bare name"
                and not _is_the_setting(words, offset, each, match)
            ]
            form = _FORMS[match.lastgroup or ""]
            if (earlier or self.since <= _REACH[form]) and (cases := self._meant(match, earlier)):
                found.append(Reference(start, end, cases, form))
        return sorted(found)

    def _meant(self, match: re.Match[str], earlier: list[tuple[int, ...]]) -> tuple[int, ...]:
        groups = [*(self.groups if self.is_open else []), *earlier]
        is_vague = match["view"] or re.search("(?i)former|latter", match[0])
        if not groups or (
            not earlier and ((match["view"] and self.was_urged) or (is_vague and self.is_passing))
        ):
            return ()
        if match["view"] and self.speaker and not earlier:
            return self.speaker
        if match["several"]:
            count = max(len(earlier) or self.latest, 1)
            count = count if count > 1 else 2 if re.search("(?i)both|two", match[0]) else 3
            # "These decisions" are a list, or else those that were gone through one by one.
            return (
                groups[-1] if len(groups[-1]) > 1 else tuple({case: 0 for g in groups[-count:] for case in g})
            )
        last = tuple({case: 0 for group in groups[-2:] for case in group})[-2:]
        if re.search("(?i)former|earlier", match[0]):
            return last[:1] if len(last) == 2 else ()
        if re.search("(?i)lat?ter|last", match[0]):
            return groups[-1][-1:]
        return groups[-1] if len(groups[-1]) == 1 or match["view"] else ()

    def note(self, words: str, voice: SentenceVoice, references: list[Reference]) -> None:
        """Take in a sentence."""
        named = [each for each in references if each.form in NAMED]
        if voice.voice == "quoted" and (voice.lead_in or not named or self.since == 0):
            return  # A case that a quotation cites is not the one under discussion.
        if named:
            carried = self.groups if self.is_open else []
            self.groups = [*carried, *(each.cases for each in named)][-4:]
            self.latest = min(len(named), 4)
            self.speaker = _speaker(words, voice.start, named)
            self.since, self.start = 0, voice.start
            self.is_passing = bool(_IN_BRACKETS.search(words, 0, named[-1].start - voice.start))
            self.was_urged = voice.voice in ("party", "lower court")
        elif _ANOTHER_CASE.search(words) or _DECISION_BELOW.search(words):
            self.groups = []
        elif any(each.form == "that case" for each in references):
            self.since = 0
            self.was_urged = self.was_urged and voice.voice != "court"
        else:
            # After a word on the court below, "I am unable to agree" is about that court.
            self.since += 1 + _UNNAMED_REACH * bool(_JUDGE_BELOW.search(words))


_FORMS: dict[str, Form] = {
    "present": "this case",
    "several": "that case",
    "one": "that case",
    "view": "that view",
}


def _speaker(words: str, offset: int, named: list[Reference]) -> tuple[int, ...]:
    """In "The court in A v. B declined to follow C v. D", the view is that of A v. B."""
    first, last = named[0], named[-1]
    is_a_place = _ENDS_WITH_IN.search(words, max(first.start - offset - 40, 0), first.start - offset)
    between = words[first.end - offset : last.start - offset]
    is_spoken_of = len(named) > 1 and not _TURNS_TO_ANOTHER.search(between)
    return first.cases if is_a_place and is_spoken_of else ()


def _is_the_setting(words: str, offset: int, named: Reference, back: re.Match[str]) -> bool:
    """In "In A v. B that decision was not followed", "that decision" is another case than A v. B."""
    between = words[named.end - offset : back.start()]
    if _TREATS_ANOTHER.fullmatch(between):
        return True
    is_a_place = _OPENS_WITH_IN.search(words, max(named.start - offset - 40, 0), named.start - offset)
    return bool(is_a_place) and len(between) < 100 and not _GOES_ON_WITH_IT.search(between)


def _join_lists(words: str, offset: int, named: list[Reference]) -> Iterator[Reference]:
    """Make one reference of "A v. B, C v. D and E v. F"."""
    last = None
    for each in named:
        link = words[last.end - offset : each.start - offset] if last else ""
        is_listed = (
            len(link) <= _LONGEST_LINK and _LISTED.fullmatch(link) and not re.fullmatch(r"\W*in\W*", link)
        )
        if last and is_listed:
            last = last._replace(end=each.end, cases=tuple(dict.fromkeys(last.cases + each.cases)))
            continue
        if last:
            yield last
        last = each
    if last:
        yield last
