"""Reads whether a sentence calls a cited case overruled, not followed, distinguished or per incuriam."""

import re

from scaleqa_dagster.law.models import Treatment
from scaleqa_dagster.law.patterns import any_case, either, phrases, words
from scaleqa_dagster.law.voices.cues import SUBMISSION

# Names are replaced by one character each, so that a pattern can tell which case a verb belongs to.
_CASE = "§"
OTHER_CASE = "¤"
_BE = phrases("is, are, was, were, be, been, being, stands?")
_ADVERB = either(r"\w{2,12}ly", phrases("hereby, also, since, now, later, thus, therefore, however, quite"))
_IS = rf"{_BE}\s(?:{_ADVERB}[\s,]{{1,2}}){{0,2}}"
_SUBJECT = rf"{_CASE}(?:[\s,]{{0,2}}(?:and\s)?{OTHER_CASE}){{0,4}}[^{_CASE}{OTHER_CASE};]{{0,70}}?"
_DECISION = phrases(
    "decisions?, judge?ments?, ruling, view, dictum, dicta, reasoning, ratio, principle, facts"
)
_AROUND_A_DECISION = phrases(
    "the, that, this, its, an?, earlier, previous, own, cases?, authority, expressed, taken, laid, down",
    "court, appeal, supreme, full, bench, of, in, from",
)
_OBJECT = (
    rf"\s(?!in\b|by\b)(?:{either(_DECISION, _AROUND_A_DECISION)}\s){{0,10}}"
    rf"(?:{OTHER_CASE}[\s,]{{1,2}}(?:and\s)?){{0,4}}{_CASE}"
)
_REFUSES = phrases(
    "decline[sd]? to, refuse[sd]? to, unable to, not (?:prepared|inclined|bound) to",
    "cannot, (?:do|did|would|will|need) not",
)
_NOT_FOLLOWED = phrases("(?:not|never|no longer) (?:to be |be |been )?followed")
_OVERRULE = r"over-?\s?rul"
_FORMS: list[tuple[Treatment, str]] = [
    ("per incuriam", rf"{_SUBJECT}per\s?incuriam"),
    ("overruled", rf"{_SUBJECT}{_IS}{_OVERRULE}ed"),
    ("overruled", rf"{_CASE}[\s,(]{{1,3}}{_OVERRULE}ed(?=\)|\s(?:by|in)\b)"),
    ("overruled", rf"\b{_OVERRULE}(?:e[sd]?|ing){_OBJECT}"),
    ("not followed", _SUBJECT + _NOT_FOLLOWED),
    ("not followed", _SUBJECT + _IS + phrases("dissented from, wrongly decided, no longer good law")),
    ("not followed", rf"(?:{_REFUSES}\sfollow|dissent(?:ed)?\sfrom){_OBJECT}"),
    ("distinguished", rf"{_SUBJECT}{_IS}distinguish(?:ed|able)"),
    ("distinguished", rf"(?<!\bas\s)\bdistinguish(?:e[sd]|able|ing)?{_OBJECT}"),
]
_PATTERNS = [(treatment, any_case(form)) for treatment, form in _FORMS]
_CUE = any_case(_OVERRULE, phrases("incuriam, distinguish, follow, dissent, wrongly decided, good law"))
_DENIAL = either(
    phrases(
        r"not, never, no, nor, neither, cannot, hardly, whether, if, unless, district\s?judge, magistrate"
    ),
    rf"{phrases('unable, impossible, difficult, hard, fails?, failed')}\sto",
    rf"(?:attempt\w{{0,3}}|sought|seeks?|tried|asked|invited)\s{words(1)}to",
)
_DENIED = any_case(rf"\b{_DENIAL}\b")
_OWN_NEGATION = any_case(_NOT_FOLLOWED, rf"{_REFUSES}\sfollow", phrases("no longer good law"))
_STILL_BOUND = any_case(r"\b(?:I\sam|we\sare)\sbound\sby\sit\b")
_IN_THE_CASE = r"\s?(?:the\scase\sof\s)?$"
_AS_A_PLACE = any_case(rf"\b(?:in|by){_IN_THE_CASE}")
_AS_A_DECISION = any_case(rf"{_DECISION}\b(?:\s[\w.,]{{1,15}}){{0,7}}\sin{_IN_THE_CASE}")
# "This case" and "the said judgment" are left out: they mostly mean the one being decided, or the one below.
_THAT_CASE = any_case(
    rf"\b(?:that\s{phrases('case, decision, judge?ment, ruling, authority')}"
    rf"|(?:this|the\s{phrases('said, above, aforesaid')})\s{phrases('decision, authority')}"
    rf"|the\s{phrases('said, above, aforesaid')}\scase)\b"
)
_ANOTHER_SUBJECT = re.compile(r"(?i)\b(?:objections?|procedure|held\sthat|where|plea)\b")


def read_treatment(before: str, after: str) -> Treatment | None:
    """The treatment that a sentence gives a cited case, or None.

    `before` and `after` are the sentence on either side of the case, with other cases as OTHER_CASE.
    """
    before, after = before[-300:].replace(_CASE, ""), after[:300].replace(_CASE, "")
    sentence = " ".join(f"{before}{_CASE}{after}".split())
    if not _CUE.search(sentence):
        return None
    for treatment, pattern in _PATTERNS:
        if (match := pattern.search(sentence)) and _is_asserted(sentence, match):
            return treatment
    return None


def read_later_treatment(sentence: str) -> Treatment | None:
    """The treatment in a sentence that does not name the case, as in "That decision was overruled"."""
    match = _THAT_CASE.search(sentence)
    return read_treatment(sentence[: match.start()], sentence[match.end() :]) if match else None


def _is_asserted(sentence: str, match: re.Match[str]) -> bool:
    lead_up = sentence[: match.start()]
    if (
        SUBMISSION.search(sentence[: match.end()])
        or sentence.rstrip().endswith("?")
        or _ANOTHER_SUBJECT.search(match[0])
    ):
        return False
    if re.search(r"(?i)\b(?:if|in case|assuming)\b", lead_up):
        return False
    # "In X it was overruled" speaks of some other case, but "the decision in X was overruled" does not.
    if match[0].startswith(_CASE) and _AS_A_PLACE.search(lead_up) and not _AS_A_DECISION.search(lead_up):
        return False
    if _STILL_BOUND.search(sentence, match.end()):
        return False
    own_clause = re.split(r"[,;]|\bbut\b|\band\b", lead_up)[-1]
    return not _DENIED.search(own_clause + _OWN_NEGATION.sub("", match[0]))
