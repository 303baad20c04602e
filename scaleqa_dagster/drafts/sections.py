"""Checks the sections that a draft names, and its quotations of them, against the statutes held."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from scaleqa_dagster.drafts.comparison import Change as Alteration
from scaleqa_dagster.drafts.comparison import Comparison, compare, stretches_of
from scaleqa_dagster.drafts.models import CheckedQuotation, CheckedSection, ShownSection
from scaleqa_dagster.drafts.passages import Passages
from scaleqa_dagster.drafts.places import Places
from scaleqa_dagster.drafts.quotation_verdicts import MOST_WORDS, SURELY_QUOTED, difference, omissions
from scaleqa_dagster.drafts.quotations import DraftQuotation
from scaleqa_dagster.drafts.sources import LEAST_AGREEMENT, LEAST_WORDS
from scaleqa_dagster.law.statutes.references import find_references
from scaleqa_dagster.law.statutes.sections import whole_section
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.extracts import subsection_at
from scaleqa_dagster.retrieval.statute_book.mentions import Tie
from scaleqa_dagster.retrieval.statute_book.models import DONE, HeldSection, Wording, as_changed
from scaleqa_dagster.retrieval.statute_book.quoting import before_amendments, section_cautions

LEAD_IN_REACH, SOURCE_REACH = 400, 40  # Characters between a quotation and the section before or after it.
MOST_TRIED = 3

_SAYS_IT_READS = re.compile(
    r"(?i)\b(?:reads?|provides?|states?|says|enacts?|stipulates?|follows|thus|defines?)\b|:"
)
_ANOTHER_SPEAKS = re.compile(r"(?i)\b(?:held|observed|court|judge|counsel|witness|said)\b|[a-z]{3}\.\s+[A-Z]")
_OWN_NUMBER = re.compile(r"^\W{0,3}(?:(?i:section|article)\s)?\d{1,3}(?:\s?[A-Z]{1,5}\b(?=\s?[.(]))?")


class _Printed(NamedTuple):
    wording: Wording
    cautions: list[str]
    is_latest: bool = False
    is_whole: bool = True  # False for an amendment, beyond whose words a quotation may rightly go.


class _Compared(NamedTuple):
    tie: Tie
    section: HeldSection
    printed: _Printed
    comparison: Comparison

    def has(self, words: float) -> bool:
        """Whether the text has so many of the quotation's words, and could have had them all."""
        return self.comparison.agreed >= words and (self.printed.is_whole or not self.comparison.uncovered)


class SectionChecker:
    """One draft's sections."""

    def __init__(self, book: StatuteBook, passages: Passages, text: str, places: Places) -> None:
        self._book, self._passages, self._text, self._places = book, passages, text, places
        self._ties = book.resolver.tie(find_references(text), None)

    def sections(self) -> list[CheckedSection]:
        """Give each held law's section that the draft names, with what has become of it."""
        named: dict[tuple[str, str], list[Tie]] = {}
        for tie in self._ties:
            named.setdefault((tie.law.name, whole_section(tie.cited)), []).append(tie)
        return [self._checked(number, ties) for (_, number), ties in named.items()]

    def check(self, quotation: DraftQuotation) -> CheckedQuotation | None:
        """Check a quotation against the section named beside it, or give None if it is not a section's."""
        words = self._text[quotation.start : quotation.end]
        stretches = stretches_of(_OWN_NUMBER.sub(lambda number: " " * len(number[0]), words))
        if not LEAST_WORDS <= (count := sum(map(len, stretches))) <= MOST_WORDS:
            return None
        beside = [(tie, section) for tie in self._beside(quotation) if (section := self._section(tie))]
        compared = [
            _Compared(
                tie, section, printed, compare(stretches, printed.wording.text, self._passages.frequency, {})
            )
            for tie, section in beside
            for printed in _printings(section)
        ]
        known = {"as_written": words, "place": self._places.at(quotation.start)}
        least = LEAST_AGREEMENT if quotation.marked else SURELY_QUOTED
        if found := [each for each in compared if each.has(least * count)]:
            best = min(found, key=lambda each: each.comparison.differing + each.comparison.missing)
            return CheckedQuotation.model_validate(known | _verdict(*best, words))
        if not (
            quotation.marked and beside and beside[0][1].latest and self._is_given_to(beside[0][0], quotation)
        ):
            return None
        label = beside[0][0].law.label(beside[0][1].number)
        reason = (
            f"These words were not found in what is held of {label}. "
            "They may be from an amendment that is not held."
        )
        verdict = {"status": "not found", "authority": label, "reason": reason}
        return CheckedQuotation.model_validate(known | verdict)

    def _section(self, tie: Tie) -> HeldSection | None:
        return self._book.section(tie.law.name, whole_section(tie.cited))

    def _checked(self, number: str, ties: Sequence[Tie]) -> CheckedSection:
        law, section = ties[0].law, self._section(ties[0])
        cautions = law.cautions
        if section:
            later = (
                [section.recast_by] if section.recast_by and section.recast_by.action == "replaces" else []
            )
            cautions = section_cautions(law, section) + [
                f"{DONE[each.action].capitalize()} by {each.source}." for each in [*later, *section.unapplied]
            ]
        elif law.editions:
            cautions = [*cautions, "It was not found in the copy held. An amendment may have added it."]
        return CheckedSection(
            law=law.name,
            section=number,
            label=law.label(number),
            heading=section.latest_heading if section else None,
            is_held=section is not None,
            cautions=cautions,
            places=list(dict.fromkeys(self._places.at(each.start) for each in ties)),
        )

    def _beside(self, quotation: DraftQuotation) -> list[Tie]:
        """The sections named in the lead-in, the nearest first, and then any named straight after."""
        at = bisect_left(self._ties, quotation.start, key=attrgetter("start"))
        before = [
            each
            for each in self._ties[max(at - MOST_TRIED, 0) : at]
            if quotation.start - each.end < LEAD_IN_REACH
        ]
        at = bisect_left(self._ties, quotation.end, key=attrgetter("start"))
        after = [
            each for each in self._ties[at : at + MOST_TRIED] if each.start - quotation.end < SOURCE_REACH
        ]
        return before[::-1] + after

    def _is_given_to(self, tie: Tie, quotation: DraftQuotation) -> bool:
        between = self._text[tie.end : quotation.start]
        is_read_out = _SAYS_IT_READS.search(between) and not _ANOTHER_SPEAKS.search(between)
        return quotation.attribution != "case" and bool(is_read_out) and "“" not in between[:-3]


def _printings(section: HeldSection) -> Iterator[_Printed]:
    """Every text that was printed of a section, the latest first."""
    if latest := section.latest:
        yield _Printed(latest, [], is_latest=True)
    no_longer = "These words are no longer the section's."
    if (change := section.recast_by) and change.action != "repeals":
        no_longer = f"These words were replaced by {change.source}."
    recast_at = section.amendments.index(change) if change else 0
    for at, each in reversed(list(enumerate(section.amendments))):
        if each.words:
            yield _Printed(as_changed(each, each.words.text), [no_longer] * (at < recast_at), is_whole=False)
    if section.printed and section.printed is not latest:
        yield _Printed(section.printed, [no_longer])
    for wording in section.earlier:
        yield _Printed(wording, ["These words are from an earlier edition. The latest held differs."])


def _verdict(tie: Tie, section: HeldSection, printed: _Printed, comparison: Comparison, words: str) -> dict:
    label, (wording, cautions, is_latest, _) = tie.law.label(section.number), printed
    changes = comparison.changes + [
        Alteration(each[0].start, each[-1].end, "") for each in comparison.uncovered
    ]
    lines = wording.text.split("\n")
    first, last = (
        wording.text.count("\n", 0, edge) for edge in (min(comparison.spans)[0], max(comparison.spans)[1])
    )
    quoted = {subsection_at(lines, line) for line in range(first, last + 1)}
    later = [each for each in section.unapplied if is_latest and any(map(each.touches, quoted))]
    reason = (
        f"It {'differs from' if changes else 'agrees with'} the text held ({wording.edition.description})."
    )
    if changes and later:
        reason += " An amendment may account for that."
    elif changes:
        reason += " Our copy may be the one at fault."
    elif later:
        cautions = cautions + before_amendments(later)
    following = lines[last + 1 : last + 2]
    return {
        "status": "altered" if changes else "exact",
        "authority": label,
        "reason": reason,
        "compared_with": "the statute",
        "differences": [difference(words, each) for each in sorted(changes)],
        "cautions": section_cautions(tie.law, section) + cautions + omissions(comparison),
        "notes": [f"Amended by {each.source}." for each in later if changes]
        + ["A proviso follows these words."] * any(each.startswith("Provided") for each in following),
        "section": ShownSection(
            law=tie.law.name,
            section=section.number,
            label=label,
            text="\n".join(lines[first : last + 1]),
            edition=wording.edition,
            page=wording.page,
        ),
    }
