"""Cuts a judgment into its judges' opinions, and tells the court's opinion from a dissent."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from scaleqa_dagster.law.captions.bench import JUDICIAL_OFFICE, SILK_SUFFIX, judge_name, same_judge, surname
from scaleqa_dagster.law.first_letters import first_letters
from scaleqa_dagster.law.models import Opinion, OpinionKind, Outcome
from scaleqa_dagster.law.opinions.outcome import is_closing_line, read_disposition
from scaleqa_dagster.law.patterns import any_case, either, phrases, words
from scaleqa_dagster.text.models import Sentence

_FORENAME = r"(?:[A-Z][A-Za-z'’-]{0,24}+|de)(?:[. ]{1,3}+|(?<=\b[A-Z]), ?)"
_NAME = rf"(?P<name>(?:{_FORENAME}){{0,8}}?[A-Z][A-Za-z'’-]{{2,24}})"
_PRESIDENT = either(
    r"\([^()\n]{1,45}\)", r"(?:Act\w{0,3}\.? )?P ?/ ?C\.?A", r"P ?C/A", r"President[^\n]{0,30}"
)
_PRESIDING = rf"(?:[ ,./–-]{{0,4}}{_PRESIDENT})?"
_OFFICES = rf"{_PRESIDING}(?:[ ,.–-]{{1,4}}{JUDICIAL_OFFICE}\.?)?{_PRESIDING}"
_TITLES = rf"(?:[ ,.]{{1,3}}{SILK_SUFFIX})?(?P<office>{_OFFICES})"
# The name opens a line, or follows the signature, heading or date that does.
_LINE_START = either(
    "^", "(?<=(?i:appeal) )", "(?<=(?i:court|order) )", "(?<=MENT )", r"(?<=\d{4}[.,] )", r"(?<=\d{4})"
)
_LINE_END = either(
    "[ .,:]{0,3}[—–]",
    "[ .,:-]{0,80}$",
    r"[ .,:]{1,3}(?=I\s{1,3}(?i:agree)|Agreed)",
    r"(?<=J\.) ?(?=Th(?:e|is) )",
)
_MAY_START = rf"(?=[\W{first_letters(_NAME)}])"  # For speed.
_AUTHOR_LINE = re.compile(
    rf"(?m){_MAY_START}{_LINE_START}[^\w\n]{{0,80}}+{_NAME}{_TITLES}(?P<after>{_LINE_END})"
)
_COLLEAGUE = any_case(
    phrases("brother, sister, lordship, ladyship, majority, my lord, chief justice, colleague, draft")
)
_DISAGREES = any_case(
    rf"\b{phrases('cannot, can not, unable to, do not, inability to')}\s?(?:agree|concur)",
    r"\b(?:disagree|differ\sfrom|divergence\sof\sopinion)",
)
_DISSENTS = any_case(
    rf"\bI\s{words(2)}dissent\b",
    r"^\W{0,3}dissenting|\(dissent",
    r"\bmajority\s(?:judge?ment|view|opinion)\sof\s(?:my|this)",
)
_AGREES = any_case(
    r"\bI\s{0,3}(?:(?!not|cannot|unable|dis)\w{1,12}\s){0,2}(?:agree|concur)",
    r"same\sopinion",
    r"\bagreed\W{0,2}$",
)
_CLOSING_SENTENCES = 8
_FIRST_LINES = 150
_OPENING = 700
_SHORTEST_REASONED_OPINION = 400  # An opinion shorter than this only joins another.


@dataclass(frozen=True)
class _Segment:
    author: str | None
    start: int
    end: int
    opening: str

    @property
    def disagrees(self) -> bool:
        """Whether the opening dissents, or disagrees with a colleague."""
        if _DISSENTS.search(self.opening):
            return True
        found = None if _AGREES.search(self.opening, 0, 20) else _DISAGREES.search(self.opening)
        near = self.opening[max(found.start() - 250, 0) : found.end() + 120] if found else ""
        return bool(found) and (
            self.end - self.start < _SHORTEST_REASONED_OPINION or bool(_COLLEAGUE.search(near))
        )

    @property
    def only_joins(self) -> bool:
        """Whether it is a bare concurrence, such as "I agree"."""
        return self.end - self.start < _SHORTEST_REASONED_OPINION and not self.disagrees


def read_opinions(
    text: str, start: int, end: int, bench: list[str], sentences: list[Sentence]
) -> list[Opinion]:
    """The opinions between two offsets of the text, in order."""
    speeches = _segments(text, start, end, bench)
    reasoned = [speech for speech in speeches if not speech.only_joins] or speeches[:1]
    sides = {speech: _side(speech, reasoned, sentences) for speech in reasoned}
    for at, speech in enumerate(speeches):
        if speech not in sides:
            sides[speech] = sides[_opinion_joined(speech, speeches[:at], reasoned)]
    votes = Counter(sides[speech] for speech in speeches)
    # A dissent is often issued as a file of its own, with no majority in it.
    majority = votes[True] >= votes[False] or len(reasoned) == 1
    lead = next((speech for speech in reasoned if sides[speech] == majority), None)

    def kind(speech: _Segment) -> OpinionKind:
        return "lead" if speech is lead else "concurring" if sides[speech] == majority else "dissenting"

    return [Opinion(author=s.author, kind=kind(s), start=s.start, end=s.end) for s in speeches]


def sentences_within(sentences: list[Sentence], start: int, end: int) -> list[Sentence]:
    """The sentences that overlap a span of the text."""
    first, last = (
        bisect_left(sentences, offset, key=lambda sentence: sentence.end) for offset in (start + 1, end + 1)
    )
    if last < len(sentences) and sentences[last].start < end:
        last += 1
    return sentences[first:last]


def _segments(text: str, start: int, end: int, bench: list[str]) -> list[_Segment]:
    headings: list[tuple[str | None, int, int]] = []
    for match in _AUTHOR_LINE.finditer(text, start, end):
        author = _author(match, bench, opens=match.start() - start < _FIRST_LINES and not headings)
        if author and not any(other and same_judge(author, other) for other, _, _ in headings[-20:]):
            headings.append((author, match.start("name"), match.end()))
    # Reasons that come before any name are an opinion whose author is not given.
    first = headings[0] if headings else None
    if not first or (
        first[1] - start > _OPENING and (bench or _AGREES.search(text, first[2], first[2] + 60))
    ):
        headings.insert(0, (None, start, start))
    ends = [heading_start for _, heading_start, _ in headings[1:]] + [end]
    return [
        _Segment(author, begins, ends[at], text[words : min(words + _OPENING, ends[at])])
        for at, (author, begins, words) in enumerate(headings)
        if text[begins : ends[at]].strip()
    ]


def _author(match: re.Match[str], bench: list[str], opens: bool) -> str | None:
    if not (name := judge_name(match["name"].replace(",", "."))):
        return None
    titled = bool(re.search(r"J|P ?/|(?i:pres|act)", match["office"])) or "justice" in match["name"].lower()
    agrees = bool(_AGREES.match(match.string[match.end() : match.end() + 40].lstrip(" \n—–")))
    signs = bool(_AGREES.search(match.string, max(match.start() - 14, 0), match.start()))
    sitting = [
        judge
        for judge in bench
        if same_judge(surname(name), surname(judge)) or surname(name).endswith(surname(judge))
    ]
    if sitting and (titled or agrees or signs or (opens and " " in name)):
        return next((judge for judge in sitting if same_judge(name, judge)), sitting[0])
    # Judges of other courts are quoted under their names, so a stranger needs more than a title.
    heads_an_opinion = opens or agrees or (not bench and ("—" in match["after"] or name.upper() in match[0]))
    return name if titled and heads_an_opinion else None


def _side(speech: _Segment, reasoned: list[_Segment], sentences: list[Sentence]) -> bool:
    """True for the side that voices no disagreement, which also wins a tie."""
    if len(reasoned) == 1:
        return not _DISSENTS.search(speech.opening)
    if speech.disagrees:
        return False
    first = next((other for other in reasoned if not other.disagrees), speech)
    if speech is first or _AGREES.search(speech.opening, 0, 200):
        return True
    return {_verdict(first, sentences), _verdict(speech, sentences)} != {"allowed", "dismissed"}


def _verdict(speech: _Segment, sentences: list[Sentence]) -> Outcome | None:
    own = [
        sentence
        for sentence in sentences_within(sentences, speech.start, speech.end)
        if not is_closing_line(sentence)
    ]
    found = read_disposition(own[-_CLOSING_SENTENCES:])
    return found.outcome if found else None


def _opinion_joined(speech: _Segment, earlier: list[_Segment], reasoned: list[_Segment]) -> _Segment:
    """ "I agree" goes to the judge it names, or else to the reasons just before it."""
    named = (other for other in reasoned if other.author and surname(other.author) in speech.opening.lower())
    before = (other for other in reversed(earlier) if not other.only_joins)
    return next(named, None) or next(before, reasoned[0])
