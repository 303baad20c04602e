"""Reads whether a sentence says that a cited case is overruled, not followed, distinguished or per incuriam."""

import re

from scaleqa_dagster.law.models import Treatment
from scaleqa_dagster.law.voice import SUBMISSION

_CASE = "§"  # Stands for the case in question; other cases in the sentence become "¤".
_WORDS = r"[^§¤;]"
_BE = r"(?:is|are|was|were|be|been|being|stands?)"
_ADVERBS = r"(?:(?:\w{2,12}ly|hereby|also|since|now|later|thus|therefore|however|quite)[\s,]{1,2}){0,2}"
_SUBJECT = rf"{_CASE}(?:[\s,]{{0,2}}(?:and\s)?¤){{0,4}}{_WORDS}{{0,70}}?"
_DECISION = r"(?:(?:the|that|this|its|an?|earlier|previous|own|decisions?|judge?ments?|cases?|ruling|view|dictum|dicta|reasoning|ratio|authority|principle|facts|expressed|taken|laid|down|court|appeal|supreme|full|bench|of|in|from)\s){0,10}"
_OBJECT = rf"\s(?!in\b|by\b){_DECISION}(?:¤[\s,]{{1,2}}(?:and\s)?){{0,4}}{_CASE}"
_REFUSES = r"(?:declines?d?|refuse[sd]?|unable|not\s(?:prepared|inclined|bound))\sto|cannot|(?:do|did|would|will|need)\snot"
_FORMS: list[tuple[Treatment, str]] = [
    ("per incuriam", rf"{_SUBJECT}per\s?incuriam"),
    (
        "overruled",
        rf"{_SUBJECT}{_BE}\s{_ADVERBS}over-?\s?ruled|{_CASE}[\s,(]{{1,3}}over-?ruled(?=\)|\s(?:by|in)\b)",
    ),
    ("overruled", rf"\bover-?\s?rul(?:e[sd]?|ing){_OBJECT}"),
    (
        "not followed",
        rf"{_SUBJECT}(?:not|never|no\slonger)\s(?:(?:to\s)?be\s|been\s)?followed|{_SUBJECT}{_BE}\s(?:dissented\sfrom|wrongly\sdecided|no\slonger\sgood\slaw)",
    ),
    ("not followed", rf"(?:(?:{_REFUSES})\sfollow|dissent(?:ed)?\sfrom){_OBJECT}"),
    ("distinguished", rf"{_SUBJECT}{_BE}\s{_ADVERBS}distinguish(?:ed|able)"),
    ("distinguished", rf"(?<!\bas\s)\bdistinguish(?:e[sd]|able|ing)?{_OBJECT}"),
]
_PATTERNS = [(treatment, re.compile(form, re.IGNORECASE)) for treatment, form in _FORMS]
CUE = re.compile(r"(?i)incuriam|over-?\s?rul|distinguish|follow|dissent|wrongly\sdecided|good\slaw")
_DENIED = re.compile(
    r"(?i)\b(?:not|never|no|nor|neither|cannot|hardly|whether|if|unless|(?:attempt\w{0,3}|sought|seeks?|tried|asked|invited)(?:\s\w{1,9})?\sto)\b"
)
_ANOTHER_SUBJECT = re.compile(r"(?i)\b(?:objections?|procedure|held\sthat|where|plea)\b")


def read_treatment(before: str, after: str) -> Treatment | None:
    """`before` and `after` are the sentence on either side of the case, with other cases as OTHER_CASE."""
    before, after = before[-300:].replace(_CASE, ""), after[:300].replace(_CASE, "")
    sentence = " ".join(f"{before}{_CASE}{after}".split())
    if not CUE.search(sentence):
        return None
    for treatment, pattern in _PATTERNS:
        if (match := pattern.search(sentence)) and _is_asserted(sentence, match, treatment):
            return treatment
    return None


OTHER_CASE = "¤"


def _is_asserted(sentence: str, match: re.Match[str], treatment: Treatment) -> bool:
    lead_up = sentence[: match.start()]
    if (
        SUBMISSION.search(sentence[: match.end()])
        or sentence.rstrip().endswith("?")
        or _ANOTHER_SUBJECT.search(match[0])
    ):
        return False
    # "In X it was overruled" speaks of some other case.
    if match[0].startswith(_CASE) and re.search(
        r"(?i)(?:^|[,;]\s|\bby\s|\bbut\s)in\s(?:the\scase\sof\s)?$|\bby\s$", lead_up
    ):
        return False
    clause = re.split(r"[,;]|\bbut\b|\band\b", lead_up)[-1]
    return not _DENIED.search(clause if treatment == "not followed" else clause + match[0])
