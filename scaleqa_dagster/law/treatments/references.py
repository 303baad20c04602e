"""Finds where a judgment names the cases that it cites, in full or by a short name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from scaleqa_dagster.law.citations.name_matching import party_tokens, same_case_name
from scaleqa_dagster.law.models import CITATIONS, CaseRecord, CitedCase
from scaleqa_dagster.text.models import JudgmentText

Form = Literal["citation", "short name", "bare name", "that case", "that view", "this case"]
NAMED: tuple[Form, ...] = ("citation", "short name", "bare name")

_NAME = r"[A-Z][a-z]{2,20}(?:\s(?:de\s|of\s)?[A-Z][a-z]{1,20}){0,3}"
_MARKER = re.compile(
    r"[’'”]?s?[’']?\s?(?:[Cc]ase\b|[Jj]udge?ment\b|[Dd]ecision\b|,?\s?\(\s?(?:ubi\s)?[Ss]upra)"
)
_NAME_BEFORE = re.compile(rf"(?<![A-Z]){_NAME}$")
_CASE_OF = re.compile(rf"case\s{{1,2}}of\s{{1,2}}((?>{_NAME}))(?!\s?[vV]s?\b)")
_LONGEST_NAME = 70
_A_PERSON_BEFORE = re.compile(r"(?:Justice|Mrs?\.?|Dr\.?|Lord|Hon\.?|\b[A-Z]\.)\s?$")
_A_PERSON_AFTER = re.compile(r",?\s?(?:[ACLP]\.?\s?){0,3}J\b|\s?[vVu]s?\b|[’']s|[a-z]|\s[A-Z][a-z]")
_INSTITUTIONS = re.compile(r"Court|Council|Bench|Judge|Magistrate|Indian?|English|Ceylon|Appeal")
_NOT_NAMES = {"state", "crown"}
_SAME_WORD = 88  # The least similarity, of 100, between two spellings of one name.
_MOST_CASES = 400  # Beyond this a file is an index of cases, and has no short names.


class Reference(NamedTuple):
    """Words that mean one or more cited cases, which are given by their positions in `cases_cited`."""

    start: int
    end: int
    cases: tuple[int, ...]
    form: Form


def find_named_references(text: JudgmentText, record: CaseRecord) -> list[Reference]:
    """Find each citation and short name in a judgment, in order and without overlaps."""
    cases = record.cases_cited
    references = sorted(
        Reference(place.start, place.end, (place.item or 0,), "citation")
        for place in record.evidence
        if place.field == CITATIONS
    )
    if not 0 < len(cases) <= _MOST_CASES:
        return references
    for reference in (*_short_names(text, cases), *_bare_names(text, record)):
        at = bisect_right(references, reference.start, key=lambda other: other.start)
        is_clear = (not at or references[at - 1].end <= reference.start) and (
            at == len(references) or reference.end <= references[at].start
        )
        if is_clear:
            references.insert(at, reference)
    return references


def _short_names(text: JudgmentText, cases: list[CitedCase]) -> Iterator[Reference]:
    """Find "Silva's case", "the Merchant Bank judgment", "Silva (supra)" and "the case of Silva"."""
    words, found = text.text, []
    for marker in _MARKER.finditer(words, text.body.start):
        if name := _NAME_BEFORE.search(words, max(marker.start() - _LONGEST_NAME, 0), marker.start()):
            found.append((name[0], name.start(), name.end() if "(" in marker[0] else marker.end()))
    found += [(match[1], *match.span(1)) for match in _CASE_OF.finditer(words, text.body.start)]
    meanings: dict[str, int | None] = {}
    for written, start, end in found:
        opening = re.match(r"(?:(?:In|The|But|See|As|And|Both|That|This)\b\s?)*", written)
        skipped = opening.end() if opening else 0
        if (short := written[skipped:]) not in meanings:
            meanings[short] = None if _INSTITUTIONS.search(short) else _case_called(short, cases)
        if (position := meanings[short]) is not None:
            yield Reference(start + skipped, end, (position,), "short name")


def _case_called(short: str, cases: list[CitedCase]) -> int | None:
    """Give the one case with a party of this name. A case is called after its first party, as a rule."""
    wanted = [word for word in party_tokens(short)[0] if word not in _NOT_NAMES]
    for side in (0, 1) if wanted else ():
        bearers = [
            position
            for position, case in enumerate(cases)
            for party in party_tokens(case.name or "")[side : side + 1]
            if all(any(fuzz.ratio(word, each) >= _SAME_WORD for each in party) for word in wanted)
        ]
        if bearers:
            # One case may have been listed twice, under two citations.
            first = cases[bearers[0]].name or ""
            return bearers[0] if all(same_case_name(first, cases[at].name or "") for at in bearers) else None
    return None


def _bare_names(text: JudgmentText, record: CaseRecord) -> Iterator[Reference]:
    """Find a party's name that stands alone for a case already cited, as in "the ruling in Silva"."""
    people = " ".join([record.title or "", *record.judges, *(party.name for party in record.parties)]).lower()
    meanings = {
        short: position
        for position, case in enumerate(record.cases_cited)
        for short in _short_forms(case.name or "")
        if short.lower() not in people and _case_called(short, record.cases_cited) == position
    }
    if not meanings:
        return
    words = text.text
    for match in re.finditer("|".join(sorted(meanings, key=len, reverse=True)), words):
        position, (start, end) = meanings[match[0]], match.span()
        is_a_person = _A_PERSON_BEFORE.search(words, max(start - 9, 0), start) or _A_PERSON_AFTER.match(
            words, end
        )
        if not is_a_person and any(each.start < start for each in record.cases_cited[position].mentions[:1]):
            yield Reference(start, end, (position,), "bare name")


def _short_forms(name: str) -> set[str]:
    """Give the opening words and the surname of the first party that is not the State."""
    for party, tokens in zip(name.split(" v. ", 1), party_tokens(name), strict=False):
        if _NOT_NAMES.isdisjoint(tokens) and (run := re.search(_NAME, party.removeprefix("The "))):
            words = run[0].split()
            forms = {run[0], " ".join(words[:2]), words[-1]}
            return {form for form in forms if len(form) > 4 and not _INSTITUTIONS.search(form)}
    return set()
