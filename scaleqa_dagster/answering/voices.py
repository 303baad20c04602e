"""Whose words a sentence gives: the court's holding, counsel's argument, or a question yet to be answered."""

import re

from scaleqa_dagster.law.opinions.voice import SUBMISSION
from scaleqa_dagster.law.patterns import any_case, either, phrases

_THE_COURT = any_case(
    r"\b"
    + either(
        r"(?:I|we)\s(?:\w+\s){0,2}"
        + phrases("hold, find, conclude, think, consider, answer, agree, accept, reject, cannot, see no"),
        r"(?:my|our)\s(?:\w+\s)?(?:view|opinion|judgment)",
        r"(?:am|are)\s(?:\w+\s){0,3}(?:view|opinion|unable|satisfied|inclined)",
        phrases(
            "no merit, (?:without|devoid of) (?:any )?merit, untenable, cannot be (?:accepted|sustained)"
        ),
    )
    + r"\b"
)
_STATES_THE_LAW = any_case(
    r"\b"
    + phrases(
        "therefore, accordingly, hence, thus, it follows, held, trite, settled, principle, the law is",
        r"it is (?:\w+ )?(?:clear|evident|apparent)",
    )
    + r"\b"
)
_A_PARTY_SPEAKS = any_case(
    r"\b(?:counsel|[DA]\.?S\.?G\b\.?|solicitor general)\b[^.]{0,90}\b"
    + phrases(
        "says, said, states, stated, point(?:s|ed) out, relie[sd]",
        "maintain(?:s|ed), stresse[sd], claim(?:s|ed)",
    )
    + r"\b|\baccording to (?:the )?(?:learned|counsel)|\bgrounds? of appeal\b"
)
_CUES = [
    (_THE_COURT, 0.7),
    (_STATES_THE_LAW, 0.25),
    (
        any_case(
            r"\b(?:must|shall|should|cannot|can|may|ought|would)\b",
            r"\b(?:duty|entitled|necessary|required|only|unless)\b",
        ),
        0.45,
    ),
    (any_case(r"\b(?:is|are|has|does|lies)\b"), 0.6),
    (any_case(r"\b(?:was|were|had)\b"), -0.55),
]
_PLEADS = any_case(
    r"\bYour (?:Lordship|Ladyship|Honour)|\bbe pleased to\b",
    r"\b(?:argument|submission|contention)s? (?:advanced|made|put)",
    r"^\W{0,3}(?:\w{1,3}\W{1,2})?(?-i:That) (?:the|by|in|on)\b",
    r"\baccording to (?:him|her|them|the (?:appellant|respondent|petitioner|plaintiff|defendant))",
)
_ASKS = re.compile(r"\?\W{0,3}$|^\W{0,3}\w{0,4}\W{0,3}Whether\b")
_GOES_ON = re.compile(r"(?:He|She|They|It (?:is|was) (?:also|further))\b|(?:Further|Moreover|Also)\b")


def is_argument(sentence: str, follows_an_argument: bool) -> bool:
    """Say whether the sentence gives a party's argument or pleading, and not the court's view."""
    if _THE_COURT.search(sentence):
        return False
    carries_on = follows_an_argument and _GOES_ON.match(sentence)
    return bool(
        SUBMISSION.search(sentence)
        or _A_PARTY_SPEAKS.search(sentence)
        or _PLEADS.search(sentence)
        or carries_on
    )


def is_question(sentence: str) -> bool:
    """Say whether the sentence asks a question or states an issue."""
    return bool(_ASKS.search(sentence))


def holding_log_odds(sentence: str) -> float:
    """Give the log-odds that the sentence states law, by its cue words.

    Rules are in the present tense, and facts in the past.
    """
    return sum(weight for cue, weight in _CUES if cue.search(sentence))
