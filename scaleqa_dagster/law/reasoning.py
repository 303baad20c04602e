"""Picks the court's findings, its conclusions and a summary from the sentences of its opinion."""

import re

from scaleqa_dagster.law.voice import SUBMISSION
from scaleqa_dagster.text.models import Sentence

_FINDS = re.compile(
    r"(?i)\b(?:(?:I|we|this\scourt)\s(?:(?:therefore|also|accordingly|do|would|must|can|cannot|not|further)\s){0,2}"
    r"(?P<holds>holds?|concludes?|answer|declare)?(?(holds)|(?:finds?|think|consider|see\sno|agree\swith|accept|reject|have\sno\s(?:doubt|hesitation)"
    r"|(?:am|are|is)\s(?:of\s(?:the\s)?(?:\w{1,12}\s)?(?:view|opinion)|satisfied|convinced|unable\sto|not\s(?:satisfied|inclined|convinced))))"
    r"|in\s(?:my|our)\s(?:considered\s)?(?:view|opinion|judgment)|it\sis\s(?:my|our)\s(?:considered\s)?(?:view|opinion)"
    r"|it\sis\s(?:\w{1,12}\s)?(?:clear|evident|apparent|manifest)\sthat|(?P<merit>(?:no|without(?:\sany)?|devoid\sof(?:\sany)?)\smerit|is\sanswered))\b"
)
_SUMS_UP = re.compile(
    r"(?i)^\W{0,3}(?:\d{1,3}\W{1,3})?(?:for\s(?:all\s)?the(?:se)?\s(?:\w{1,15}\s){0,2}reasons|in\s(?:the|these)\s(?:\w{1,12}\s)?(?:circumstances|result)"
    r"|accordingly|therefore|hence|thus|in\sconclusion|considering|in\sview\sof|as\ssuch)"
)
_STATES_THE_CASE = re.compile(
    r"(?i)this\sis\san?\s(?:appeal|application|action|case)|indicted|was\s(?:charged|convicted)|instituted|filed\s(?:this|the\sinstant|an?\s)"
    r"|preferred\s(?:this|an)|seek(?:s|ing)|\bsued?\b|the\s(?:only\s|main\s)?(?:question|point|issue)|convicted|sentenced|aggrieved|appeals?\s(?:is\s)?(?:from|against)"
)
_MOST_FINDINGS = 12
_MOST_CONCLUSIONS = 5
_OPENING_SENTENCES = 15
_READABLE = range(40, 900)


def read_reasons(sentences: list[Sentence], order: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Findings, then conclusions: those that the court holds, or sums up with as it closes."""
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
        if match["holds"] or match["merit"] or sums_up:
            conclusions.append(sentence)
        else:
            findings.append(sentence)
    findings = sorted(findings + conclusions[:-_MOST_CONCLUSIONS], key=lambda sentence: sentence.start)
    return findings[-_MOST_FINDINGS:], conclusions[-_MOST_CONCLUSIONS:]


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
    stating = [sentence for sentence in opening[1:] if _STATES_THE_CASE.search(sentence.text)]
    reasons = [sentence for sentence in conclusions if sentence not in order]
    final = [sentence for sentence in order if len(sentence.text) < _READABLE.stop]
    chosen = {*opening[:1], *(stating[:2] or opening[1:2]), *reasons[-1:], *final[-2:]}
    return sorted(chosen, key=lambda sentence: sentence.start)
