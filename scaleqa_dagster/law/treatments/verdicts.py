"""Reads the verdicts in one sentence, and whether the court gives each itself or only tells of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scaleqa_dagster.law.models import Verdict
from scaleqa_dagster.law.treatments.attachment import place_of_case, suits_only_a_case, verb_group_before
from scaleqa_dagster.law.treatments.cues import CUES, Cue
from scaleqa_dagster.law.treatments.outlines import CASE, Outline, loosely
from scaleqa_dagster.law.treatments.references import Reference
from scaleqa_dagster.law.voices.cues import SUBMISSION

_CLAUSE_BREAK = re.compile(
    r"[;:]|\bbut(?!\s?(?:was|were|is|are|only|also)\b)|,\s?and\b|\band(?=\s?(?:i|we|it)\b)|\.(?=\si\s)"
)
_DENIAL = loosely(
    r"(?<!a)not(?!ic|e|ion|ar|with| only)|never|\bno\b(?!\.| (?:doubt|hesitation|alternative|option))",
    r"\bnor\b|unlikely|neither|hardly|nothing|without",
    "(?:unable|impossible|difficult|fail(?:s|ed)?|free|open|power|competent|necessary) "
    r"(?:for (?:us|me|this court) |\w{1,8}\s)?to",
    r"(?:attempt|sought|seek|trie|try|endeavou?r|ask|invit|urg|press)\w{0,3} (?:\w{2,6}\s){0,3}to",
)
_I_DO_NOT_THINK = loosely(
    r"\b(?:i|we) (?:\w{2,9},? ){0,3}(?:(?:do|can) not|unable to|fail to),? (?:\w{5,9}, )?"
    "(?:think|see|consider|regard|understand|believe) (?:that|how)?"
    r"(?:(?!that|not|\bno\b|\bso\b|\bi\s)[^;]){0,110}$"
)
_GIVES_A_GROUND = loosely("in (?:view|(?:the )?light) of|(?:up)?on the authority")
_SUPPOSITION = loosely(r"\bif\b|whether|unless|assuming|in case\b|until|\bwere (?:i|we)\b|reason why")
_ASSUMED = loosely(r"(?:assuming|^\W*unless|^\W*if it)\b.{0,80}that[^,]*,?[^,]{0,12}$")
_ASKED = loosely(
    r"(?:decide|question|consider|determine|see|is|as to) whether(?!.*,\s?(?:$|(?:i|we)\s))",
    "too late|(?:asked|invited|urged).{0,40}to (?:say|hold)|it (?:is|was) (?:said|suggested) that",
)
_CONCESSION = loosely(r"though|even if|\bwhile\b|whilst|no doubt(?! that)|it is true|may be")
_STILL_BOUND = loosely(r"(?:i|we) (?:am|are|feel) (?:\w{3,12}\s)?bound (?:by it|to follow it)")
_FIRST_PERSON = loosely(
    r"(?<![\w(])(?:i|we)\s[a-z]{2}|\b(?:my|our) (?:\w{4,12}\s)?(?:view|opinion|judgment|mind)|to (?:me|us)\b",
    "hereby|this court (?:is|cannot|holds|finds|must|will|would|does)",
)
_TOLD = loosely(
    "(?:held|observed|said|stated|thought|considered|decided|determined|pointed out|declared|found|concluded)"
    r"(?<!be\sobserved)(?<!be\sstated)(?<!be\ssaid)(?<!be\sfound)(?<!be\sheld)[^;]{0,60}?that",
    "(?:conclusion|opinion|view|ground|authority for the \\w{4,11}) that|in which|whereby",
)
_SAID_BEFORE_A_QUOTE = loosely("(?:said|observed|stated|held|remarked)\\W{0,3}“")
_PAST = loosely(r"\b(?:was|were|had|did)|been")
# These say what a case is, and not what was done to it, so they are the speaker's own in any tense.
_AN_OPINION = loosely(
    "wrong|error|erroneous|correct|mistaken|too far|decided|incuri|obiter|different|context|applic|point",
    "turn|depend|proceed|rest|bearing|relevan|concern|involve",
)
_AN_ACT = loosely(
    r"\w{3}ed\b|ing\b|did|dissent|doubt|could|would|unable|bound|guided|authority|strength|view of"
    "|light of|rul"
)
_ANOTHER_ACTOR = loosely(
    r"\b[acl]?\.?j{1,2}\b|court|bench|council|lord|justice|judge|\b(?:he|they|who)\b|which|§",
    "counsel|respondent|appellant|petitioner|magistrate|held",
)
_A_PAST_ACT = loosely(
    r"\b(?:declined|refused|dissented|departed|disagreed|disapproved|doubted|felt|did not|over ruled)"
)
_COURT_BELOW = loosely(
    "(?:district|trial|high court|learned) judge(?!s)|magistrate|commissioner (?!gen)|tribunal|impugned",
    "court below|(?:district|high) court",
)
_ANOTHERS_VIEW = loosely(", (?:he|they|it is) (?:consider|think|thought|sa[yi]|held)")
_BY_A_CASE = loosely(r"(?: of)?[\s,]{0,2}(?:by|in)(?:(?!\bthat\s)[^;§]){0,90}?§")


class Finding(NamedTuple):
    """A verdict that a sentence gives on some cases."""

    verdict: Verdict
    reference: Reference | None  # None for the case under discussion.
    is_reported: bool  # Another court gave it.
    by: Reference | None  # The case in which that court gave it.
    is_answer: bool  # It is in the first person or follows a "but", so it may answer another's argument.
    is_plain: bool  # Its words are hardly ever said of anything but a cited case.


class _Clause(NamedTuple):
    """The words that lead up to a cue within its clause, less any aside between its subject and its verb."""

    words: str
    start: int
    follows_but: bool


def read_verdicts(outline: Outline) -> Iterator[Finding]:
    """Read the verdicts that a sentence asserts."""
    claimed: list[tuple[int, int]] = []
    for cue in CUES:
        for match in cue.pattern.finditer(outline.text):
            is_claimed = any(start < match.end() and match.start() < end for start, end in claimed)
            if is_claimed or (place := place_of_case(cue, match)) is None:
                continue
            clause = _clause_of(cue, match, place)
            if cue.is_denied_ahead and not _I_DO_NOT_THINK.search(clause.words):
                continue
            claimed.append(match.span())
            is_asserted = cue.is_denied_ahead or _is_asserted(cue, match, clause)
            if is_asserted and (finding := _finding(cue, match, clause, place, outline)):
                yield finding


def _clause_of(cue: Cue, match: re.Match[str], place: int) -> _Clause:
    text = match.string
    breaks = list(_CLAUSE_BREAK.finditer(text, 0, match.start()))
    start = breaks[-1].end() if breaks else 0
    words = text[start : match.start()]
    if (
        cue.role == "subject"
        and place >= start
        and not re.search(r"\bit\s", text[place : match.start()][-30:])
    ):
        words = text[start : place + 1] + verb_group_before(match)
    return _Clause(words, start, bool(breaks) and breaks[-1][0] == "but")


def _is_asserted(cue: Cue, match: re.Match[str], clause: _Clause) -> bool:
    """Whether the clause states the verdict, and does not deny, suppose, concede or argue it."""
    nearest = re.split(r",(?=[^,]{12}|\s?(?:i|we)\s)", clause.words + match[0][:3])[-1][:-3]
    # "The appeal cannot succeed in view of" denies something else.
    is_denied = _DENIAL.search(nearest[-70:]) and not _GIVES_A_GROUND.match(match[0])
    is_supposed = _SUPPOSITION.search(nearest) or _ASSUMED.search(clause.words)
    if is_denied or is_supposed or _ASKED.search(clause.words):
        return False
    argued = list(SUBMISSION.finditer(match.string, clause.start, match.start()))
    if argued and "that" in match.string[argued[-1].start() : match.start()] and "that" in clause.words:
        return False
    if cue.verdict == "followed":
        return True
    is_conceded = _CONCESSION.search(nearest) and cue.verdict in ("distinguished", "doubted")
    return not is_conceded and not _STILL_BOUND.search(match.string, match.end())


def _finding(cue: Cue, match: re.Match[str], clause: _Clause, place: int, outline: Outline) -> Finding | None:
    """Say who gives a verdict. What the court below did with a case is none, since that is under appeal."""
    text, phrase = outline.text, clause.words + match[0]
    told = list(_TOLD.finditer(clause.words))
    personal = list(_FIRST_PERSON.finditer(phrase + text[match.end() : match.end() + 3]))
    # In "I think that" and "I have come to the conclusion that" it is the court that tells.
    is_own = bool(personal) and (not told or personal[-1].end() > told[-1].start() - 40)
    agent = text.rfind(CASE, clause.start, min(match.start(), place) if place >= 0 else match.start())
    is_quoted = text.rfind("“", 0, match.start()) > max(text.rfind(mark, 0, match.start()) for mark in '”"')
    is_reported = (bool(told) and not is_own) or (
        is_quoted and bool(_SAID_BEFORE_A_QUOTE.search(text, 0, match.start()))
    )
    if cue.role == "subject":
        by = _BY_A_CASE.match(text, match.end())
        is_reported = is_reported or bool(_ANOTHERS_VIEW.search(text, max(place, 0), match.start()))
        if (by or _PAST.search(verb_group_before(match) + match[0])) and not _AN_OPINION.search(match[0]):
            is_reported, agent = True, by.end() - 1 if by else agent
            phrase += text[match.end() : match.end() + 40]
    elif cue.role == "object" and not is_own:
        is_by_another = _ANOTHER_ACTOR.search(clause.words) and _AN_ACT.search(match[0])
        is_reported = is_reported or bool(is_by_another or _A_PAST_ACT.search(phrase[-60:]))
    # After "It was considered in A v. B", the case in "He refused to follow it" is another.
    is_unclear = cue.role == "object" and place < 0
    if is_reported and (is_unclear or _COURT_BELOW.search(phrase)):
        return None
    return Finding(
        verdict=cue.verdict,
        reference=outline.references.get(place),
        is_reported=is_reported,
        by=outline.references.get(agent) if is_reported else None,
        is_answer=is_own or clause.follows_but,
        is_plain=cue.role != "subject" or cue.is_denied_ahead or suits_only_a_case(match),
    )
