"""A draft's quotations, each tied to the case that the draft says it is from."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scaleqa_dagster.drafts.citations import DraftCitation, name_keys, position_in_body
from scaleqa_dagster.law.patterns import any_case, either, phrases
from scaleqa_dagster.law.voices.cues import WITNESS
from scaleqa_dagster.law.voices.lead_ins import cites_a_case, origin_of_quotation
from scaleqa_dagster.law.voices.quotations import SHORTEST, find_quotations
from scaleqa_dagster.text.models import Footnote, JudgmentText, Span
from scaleqa_dagster.text.segmentation.abbreviations import ends_sentence

# "case": the draft says that the words are a court's. "unclear": it does not say, so they are reported
# only if a case that it cites has them. "other": a statute's, a witness's, a writer's or a document's.
Attribution = Literal["case", "unclear", "other"]

LONGEST_LEAD_IN = 500
RECENT = 3000  # Characters within which "His Lordship added" still speaks of the case last cited.
_SINGLE_MARKS = re.compile(
    rf"(?<![^\s(\[:—])['‘](?=[\w.…\[ ])"
    rf"(?:[^'‘’\n“”\"]|(?<=\w)['’](?=\w)|(?<=s)['’](?= [a-z])){{{SHORTEST},3000}}+"
    r"(?<=[\w.,;?!…\])])['’](?!\w)"
)
_NESTED = re.compile(r"“[^“”\n]{1,9000}”")
_OTHER_MARKS = str.maketrans("«»„", "“”“")
_SPACE_AFTER_A_STOP = re.compile(r"(?<=[.?!”\"’)])\s+|\n+")
_SOURCE_FOLLOWS = re.compile(
    r"[\s.,]{0,3}(?:[(\[][^()\[\]]{0,12}(?i:emphasis)[^()\[\]]{0,20}[)\]][\s.]{0,3})?"
    r"(?:[(\[:–—-]\s{0,2}|(?=(?i:per|see|vide)\b))(?:(?i:per|see|vide)\b[^\n“”\"]{0,60}?)?\W{0,2}"
)
_ONLY_CITES = re.compile(r"[ ,.]{0,3}")
_REFERS_BACK = re.compile(r"\W{0,2}(?i:ibid|id\b)")
_NOTE_NUMBER = re.compile(r"\b(?:n\.?|note|fn\.?) ?(\d{1,3})\b")
_COURT_BELOW = any_case(
    phrases(r"learned (?:\w+ ){0,2}(?:judge|magistrate), (?:trial|high court|district) judge, magistrate")
)
_NOT_A_PRECEDENT = any_case(
    WITNESS, phrases(r"counsel, clause, agreement, contract, letter, affidavit, petition\b, plaint\b, deed")
)
_HOLDS = re.compile(r"\b(?:held|observ|opined|dict(?:um|a)|[Ll]ordship|[Ll]adyship|Justice|C?\.?J\b)")
_PROVISION_LAST = re.compile(
    either(
        r"(?i:section|article|rule|regulation|clause)s? ?\(?\d", r"\b(?:Act|Ordinance|Code|Constitution)\b"
    )
    + r"(?:(?!(?i:held|observ|said|stat(?:ed|ing)|lordship|court)).){0,120}$",
    re.DOTALL,
)
_PARAGRAPH_AFTER_A_COLON = re.compile(
    rf"(?:[:;,]\s?[-–—]?|thus\.?|follows\.?)\n+([^\n“\"‘'][^\n]{{{SHORTEST},}})"
)


@dataclass(frozen=True)
class DraftQuotation:
    """A quotation's span, without its marks, and the cases that it may be from, likeliest first."""

    start: int
    end: int
    attribution: Attribution
    cases: list[DraftCitation]
    marked: bool = True  # False for a paragraph that is only set off, which may as well be a paraphrase.


def find_draft_quotations(text: JudgmentText, cited: list[DraftCitation]) -> list[DraftQuotation]:
    """Find a draft's quotations, in the body and the footnotes, and say whose words each gives."""
    attributor, regular = _Attributor(text, cited), _with_regular_marks(text.text)
    quotations: list[DraftQuotation] = []
    for part in [Span(start=0, end=text.body.end), *text.footnotes]:
        floor, before = part.start, None
        for span, marked in _spans(regular, part):
            quotation = attributor.attribute(span, floor, part.end, before)
            if not marked and quotation.attribution != "case":
                quotations.append(
                    replace(quotation, attribution="other", marked=False)
                )  # A section's, perhaps.
                continue
            words = regular[span.start : span.end]
            start = span.end - len(words.lstrip('“"‘ \n'))
            end = span.start + len(words.rstrip('”"’ \n'))
            quotations.append(replace(quotation, start=start, end=max(start, end), marked=marked))
            floor, before = span.end, quotation
    return sorted(quotations, key=lambda each: position_in_body(text, each.start))


def _with_regular_marks(text: str) -> str:
    """Make the outer marks double and curly, and hide straight ones inside them. Offsets are kept."""
    text = _NESTED.sub(lambda match: match[0].replace('"', "'"), text.translate(_OTHER_MARKS))
    doubled = [span for span in find_quotations(text, 0, len(text)) if text[span.start] in '“"']
    starts = [span.start for span in doubled]

    def double(match: re.Match[str]) -> str:
        at = bisect_left(starts, match.start())
        return match[0] if at and match.start() < doubled[at - 1].end else f"“{match[0][1:-1]}”"

    return _SINGLE_MARKS.sub(double, text)


def _spans(text: str, part: Span) -> Iterator[tuple[Span, bool]]:
    """The quotations in marks, and between them the paragraphs that a colon sets off."""
    done = part.start
    for span in [*find_quotations(text, part.start, part.end), Span(start=part.end, end=part.end)]:
        for block in _PARAGRAPH_AFTER_A_COLON.finditer(text, done, span.start):
            if block.end() < span.start or span.start == part.end:
                yield Span(start=block.start(1), end=block.end()), False
        if span.end > span.start:
            yield span, True
        done = span.end


class _Attributor:
    def __init__(self, text: JudgmentText, cited: list[DraftCitation]) -> None:
        self._text, self._cited = text, cited
        places = [(place, each) for each in cited for place in each.places]
        self._places = sorted(places, key=lambda pair: pair[0].start)
        self._notes = sorted((note for note in text.footnotes if note.anchor is not None), key=_anchor)

    def attribute(self, span: Span, floor: int, limit: int, before: DraftQuotation | None) -> DraftQuotation:
        """Read the words around a quotation. `floor` is the end of the one before it."""
        start = self._sentence_start(floor, span.start)
        lead_in = self._text.text[start : span.start]
        introduced = self._cited_within(start, span.start)[::-1] + self._noted(start, span.start)[::-1]
        following = self._cited_after(span.end, limit)
        earlier = self._cited_within(max(floor, span.start - RECENT), start)[::-1]
        earlier += self._noted(max(floor, span.start - RECENT), start)[::-1]
        carried = before.cases[:2] if before and span.start - floor < RECENT else []
        named = self._named_in(lead_in, span.start)
        cases = list(dict.fromkeys(following + introduced or named + earlier[:1] + carried + earlier[1:3]))
        if before and not (following or introduced) and sum(map(str.isalpha, lead_in)) < 12:
            return replace(before, start=span.start, end=span.end)
        return DraftQuotation(span.start, span.end, self._whose(lead_in, start, bool(following)), cases)

    def _whose(self, lead_in: str, start: int, source_follows: bool) -> Attribution:
        origin = origin_of_quotation(lead_in, None)
        places = [place for place, _ in self._within(start, start + len(lead_in))]
        # In "the case of A v. B, section 5 of the Act, which says", the nearer cue tells.
        last_words = lead_in[places[-1].end - start :] if places else lead_in
        if origin and origin.kind != "case" and not places:
            return "unclear" if source_follows or origin.voice == "party" else "other"
        if not (places or source_follows or cites_a_case(lead_in)):
            return "unclear"
        if origin and origin.kind == "statute":
            return "other"
        is_doubtful = (
            _COURT_BELOW.search(lead_in)
            or _PROVISION_LAST.search(last_words)
            or (_NOT_A_PRECEDENT.search(last_words) and not _HOLDS.search(last_words))
        )
        return "unclear" if is_doubtful or (origin and origin.kind == "commentary") else "case"

    def _sentence_start(self, floor: int, end: int) -> int:
        text, floor = self._text.text, max(floor, end - LONGEST_LEAD_IN)
        for space in reversed(list(_SPACE_AFTER_A_STOP.finditer(text, floor, end))):
            after = text[space.end() : end]
            is_a_break = "\n" in space[0] or ends_sentence(
                text[max(floor, space.start() - 120) : space.start()], after
            )
            if is_a_break and sum(map(str.isalpha, after)) >= 12:
                return space.end()
        return floor

    def _within(self, start: int, end: int) -> list[tuple[Span, DraftCitation]]:
        first, last = (bisect_left(self._places, at, key=lambda pair: pair[0].start) for at in (start, end))
        return self._places[first:last]

    def _cited_within(self, start: int, end: int) -> list[DraftCitation]:
        return [each for _, each in self._within(start, end)]

    def _noted(self, start: int, end: int) -> list[DraftCitation]:
        """The cases in the footnotes whose marks stand in a span, by way of "ibid" and "(n 3)"."""
        first, last = (bisect_left(self._notes, at, key=_anchor) for at in (start + 1, end + 1))
        cases: list[DraftCitation] = []
        for at in range(first, last):
            while at and _REFERS_BACK.match(self._text.text, self._notes[at].start):
                at -= 1
            note = self._notes[at]
            words = self._text.text[note.start : note.end]
            if (number := _NOTE_NUMBER.search(words)) and not self._within(note.start, note.end):
                note = next((each for each in self._notes if each.mark == number[1]), note)
            cases += self._cited_within(note.start, note.end) or self._named_in(words, _anchor(note))
        return cases

    def _cited_after(self, end: int, limit: int) -> list[DraftCitation]:
        """The case that a footnote, a bracket or a dash gives as the source straight after the quotation."""
        text = self._text.text
        for place, each in self._within(end, min(end + 120, limit))[:1]:
            if _SOURCE_FOLLOWS.fullmatch(text, end, place.start):
                return [each]
            if (
                _ONLY_CITES.fullmatch(text, end, place.start)
                and text[place.end : limit][:3].strip(" .)")[:1] in "\n"
            ):
                return [each]
        return self._noted(end - 2, end + 2) if end < self._text.body.end + 1 else []

    def _named_in(self, words: str, before: int) -> list[DraftCitation]:
        """The cases, cited earlier, of which one party is named alone, as in "Corea's case"."""
        keys = name_keys(words)
        return [
            each
            for each in reversed(self._cited)
            if each.is_named_by(keys) and position_in_body(self._text, each.places[0].start) < before
        ][:2]


def _anchor(note: Footnote) -> int:
    return note.anchor or 0
