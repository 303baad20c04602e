"""Finds where a court follows a case without saying so: it sets out the holding, and quotes or applies it."""

from scaleqa_dagster.law.patterns import any_case, glued
from scaleqa_dagster.law.voices.models import SentenceVoice

_HOLDS = any_case(
    glued(
        r"\bheld, decided (?:in|that), observed, laid down, stated (?:that|thus|as), enunciated",
        "emphasi[sz]ed",
    )
)
_QUOTES = any_case(rf"{_HOLDS.pattern}[^“”\".]{{0,60}}[“\"](?![^“”\"]{{0,60}}[”\"])")
_APPLIES = any_case(
    r"^\W{0,2}(?:\d{1,3}\W{1,3})?"
    + glued(
        "therefore, hence, thus, accordingly, similarly, likewise, so here, applying, it follows, as such",
        "in (?:the )?(?:light|view) of (?:the )?(?:above|afore|fore), (?:when )?considering the "
        "(?:above|afore)",
        r"in (?:this|the (?:instant|present)) \w+ (?:too|also|as well)",
    )
)
_RESERVES = any_case(
    glued(
        r"however, \bbut\b, contrary, conflict, other hand, different, distin, disagree, dissent",
        "nevertheless",
        r"considered by, though, \bcounsel, respect\b, obiter, whereas, overrul, doubted",
    )
)
_DOES_NOT_APPLY = any_case(glued("not (?:be )?(?:appl|help|assist|follow), no (?:application|bearing)"))
_REACH = 3  # The court's own sentences between a holding and its application.
_LONGEST_QUOTATION = 25  # Sentences.


def application_of_holding(text: str, sentences: list[SentenceVoice], at: int) -> SentenceVoice | None:
    """Give the sentence that applies the holding in sentence `at`, if no reservation comes between.

    A holding that is quoted word for word needs no more than that none follows it.
    """
    sentence = sentences[at]
    words = text[sentence.start : sentence.end]
    own_words = words.partition("“")[0]
    if sentence.voice not in ("court", "quoted") or sentence.lead_in or words.startswith(("“", '"')):
        return None
    if not _HOLDS.search(own_words) or _RESERVES.search(own_words[:120]) or _DOES_NOT_APPLY.search(own_words):
        return None
    ahead = sentences[at + 1 : at + _LONGEST_QUOTATION]
    following = [each for each in ahead if each.voice != "quoted"]
    for each in following[:_REACH]:
        words = text[each.start : each.end]
        if each.voice != "court" or _RESERVES.search(words):
            return None
        if _APPLIES.match(words):
            return each
    is_quoted = _QUOTES.search(text, sentence.start, sentence.end + 3)
    return following[0] if is_quoted and len(following) >= _REACH else None
