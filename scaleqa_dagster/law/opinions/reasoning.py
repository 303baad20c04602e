"""Picks the court's findings, its conclusions and a summary from the sentences of its opinion."""

import re

from scaleqa_dagster.law.patterns import any_case, either, phrases, words
from scaleqa_dagster.law.voices.cues import SUBMISSION
from scaleqa_dagster.text.models import Sentence

_QUALIFIER = phrases("therefore, also, accordingly, do, would, must, can, cannot, not, further")
_WE = rf"(?:I|we|this\scourt)\s(?:{_QUALIFIER}\s){{0,2}}"
_IS_PERSUADED = either(
    rf"of\s{words(2)}(?:view|opinion)",
    phrases("(?:not )?satisfied, (?:not )?convinced, not inclined, unable to"),
)
_HOLDS = either(
    _WE + phrases("holds?, concludes?, answer, declare"),
    phrases("no merit, without (?:any )?merit, devoid of (?:any )?merit, is answered"),
)
_THINKS = either(
    _WE
    + phrases("finds?, think, consider, see no, agree with, accept, reject, have no (?:doubt|hesitation)"),
    rf"{_WE}(?:am|are|is)\s{_IS_PERSUADED}",
    phrases(
        "(?:in|it is) (?:my|our) (?:considered )?(?:view|opinion|judgment), (?:view|opinion) of this court"
    ),
    rf"it\sis\s{words(1)}(?:clear|evident|apparent|manifest)\sthat",
    r"(?:has|have|had)\s(?:\w{1,12}ly\s)?failed\sto\s(?:prove|establish)",
    r"(?:has|have|had)\s\w{1,12}ly\s(?:proved|established|convicted|held)",
    phrases("(?:is|was) a (?:clear |serious )?misdirection"),
    phrases("creates? a (?:serious|reasonable) doubt (?:on|in|about) the"),
)
_FINDS = any_case(rf"\b(?:(?P<holds>{_HOLDS})|{_THINKS})\b")
_SUMS_UP = any_case(
    rf"for\s(?:all\s)?the(?:se)?\s{words(2)}reasons",
    rf"in\sthe(?:se)?\s{words(1)}(?:circumstances|result)",
    phrases("accordingly, therefore, hence, thus, in conclusion, considering, in view of, as such"),
)
_STATES_THE_CASE = any_case(
    phrases(
        "this is an? (?:appeal|application|action|case), appeals? (?:is )?(?:from|against)",
        r"indicted, was charged, convicted, sentenced, aggrieved, instituted, seeks, seeking, \bsued?\b",
        r"filed (?:this|the instant|an?\b), preferred (?:this|an)",
        "the (?:only |main )?(?:question|point|issue)",
    )
)
_INTRODUCES_A_LIST = re.compile(r"[:;,-]$|as follows|below")
_MOST_FINDINGS = 12
_MOST_CONCLUSIONS = 5
_LEAD_UP = 4
_OPENING_SENTENCES = 15
_READABLE = range(40, 900)


def read_findings_and_conclusions(
    sentences: list[Sentence], order: list[Sentence]
) -> tuple[list[Sentence], list[Sentence]]:
    """The court's findings, and the conclusions that it holds or sums up with as it closes."""
    findings, conclusions = [], []
    closing = sentences[-max(len(sentences) // 5, 6) :][0].start if sentences else 0
    for sentence in sentences:
        if (
            len(sentence.text) not in _READABLE
            or not sentence.prose
            or not (match := _FINDS.search(sentence.text))
        ):
            continue
        if _is_reported(sentence.text[: match.start()], match[0]):
            continue
        sums_up = sentence.start >= closing and (_SUMS_UP.match(sentence.text) or sentence in order)
        if match["holds"] or sums_up:
            conclusions.append(sentence)
        else:
            findings.append(sentence)
    if not conclusions and order:  # Some judges conclude without speaking in the first person.
        before = [sentence for sentence in sentences if sentence.end <= order[0].start][-_LEAD_UP:]
        conclusions = [s for s in before if s.prose and len(s.text) in _READABLE and _sums_up_unprompted(s)]
        findings = [sentence for sentence in findings if sentence not in conclusions]
    findings = sorted(findings + conclusions[:-_MOST_CONCLUSIONS], key=lambda sentence: sentence.start)
    return findings[-_MOST_FINDINGS:], conclusions[-_MOST_CONCLUSIONS:]


def _sums_up_unprompted(sentence: Sentence) -> bool:
    return bool(_SUMS_UP.match(sentence.text)) and not SUBMISSION.search(sentence.text)


def _is_reported(before: str, cue: str) -> bool:
    """Whether the words are counsel's, a witness's or another court's."""
    if re.search(r"[“\"][^”\"]*$|\b(?:held|observed|stated|said|says)\b[^.]{0,12}$", before[-300:]):
        return True
    return bool(SUBMISSION.search(before)) and not re.search(r"(?i)\b(?:I|we|my|our|court)\b", cue)


def summarise(
    sentences: list[Sentence], conclusions: list[Sentence], order: list[Sentence]
) -> list[Sentence]:
    """What the case is about, what the court concluded and what it ordered, in the text's order."""
    opening = [s for s in sentences if s.prose and len(s.text) in _READABLE][:_OPENING_SENTENCES]
    whole = [sentence for sentence in opening[1:] if not _INTRODUCES_A_LIST.search(sentence.text[-25:])]
    stating = [sentence for sentence in whole if _STATES_THE_CASE.search(sentence.text)]
    reasons = [sentence for sentence in conclusions if sentence not in order]
    final = [sentence for sentence in order if len(sentence.text) < _READABLE.stop]
    chosen = {*opening[:1], *(stating[:2] or whole[:1]), *reasons[-1:], *final[-2:]}
    return sorted(chosen, key=lambda sentence: sentence.start)
