"""Reads what a case is cited for, in the citing court's words."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from scaleqa_dagster.law.citations.extraction import Citation, find_citations
from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.text.models import Span

FEWEST_WORDS = 9
ENOUGH = 220  # Characters of a quotation. It is read on to the end of the sentence that passes this.
LONGEST = 700
_LONGEST_BRIDGE = 70
_MOST_WORDS_IN_A_LIST = 3  # Between two citations.
_WORD = re.compile(r"[A-Za-z]{2,}")
_LEADS_IN = re.compile(r"(?i)(?:[:;,—–-]|\b(?:that|follows?|thus|held|stated|observed|manner|terms))[\s.]*$")
_SAID = (
    "held|holds|decided|observed|stated|states|said|ruled|opined|laid down|lays down|pointed out"
    "|emphasi[sz]ed|noted|remarked|declared|explained|reiterated|recogni[sz]ed|establishe[sd]|shows"
)
_AS_HELD = rf"as (?:(?:was|has been) )?(?:{_SAID})\b"
_HOLDS = re.compile(
    rf"(?i)(?:{_SAID}|authority for)\b[^.“\"]{{0,60}}?(?:that\b(?! case)|[:,;] ?[“\"‘]| [“\"])"
    rf"|^\W*(?:\d+\W+)?{_AS_HELD}"
)
# A citation that is hung on a statement: "... (A v. B)", "...: see A v. B", "... as held in A v. B".
_HUNG_ON = re.compile(rf"(?i)(?:[(\[{{:;—–]|\b(?:see|vide|per)\b|\b{_AS_HELD} in(?: the case of)?)[\s,:-]*$")
_POINTS_BACK = re.compile(
    r"(?i)^\W*(?:see|vide)\b|^[(\[](?!\w{1,4}[)\]])|^\W*(?:this|the same|the above|a similar|the said) "
    r"(?:legal )?(?:view|position|principle|rule|proposition|test) (?:is|was|has)\b|\bso held\b"
)
# The court sets the case against its own view, or tells of a party's use of it.
_NOT_RELIED_ON = re.compile(
    r"(?i)contrary|conflict|no application|not (?:appl|follow|support)|distinguish|over-?rul|declined"
    r"|per incuriam"
    r"|\b(?:counsel|appellants?|respondents?|petitioners?)\b[^.]{0,40}\b(?:cited|relie[ds]|submit|urged|contend)"
)
_TELLS_OF_COUNSEL = re.compile(r"(?i)learned (?:\w+[’']?s? ){0,3}(?:counsel|solicitor)")
_OPENS_A_QUOTATION = re.compile(r"[\s(]*[“\"‘]")


class Proposition(Span, frozen=True):
    """The words that say what a case is cited for."""

    text: str
    quoted: bool  # The citing court quotes these words. Otherwise they are its own.
    holding: float  # The log-odds, by their wording, that they state law.


def read_proposition(
    text: str, voices: Sequence[SentenceVoice], offset: int, other_cases: int = 0
) -> Proposition | None:
    """Find the statement of law that goes with the mention of a case at an offset.

    It is in that sentence, quoted after it, or just before it. There is none if a party or the court below
    cites the case, if the court only names it, or if the statement might be another case's.
    `other_cases` counts those that the sentence also refers to, in any way.
    """
    at = sentence_at(voices, offset)
    if at is None or voices[at].voice != "court" or voices[at].asks:
        return None
    citing = voices[at]
    sentence = text[citing.start : citing.end]
    cited = find_citations(sentence)
    if other_cases >= max(len(cited), 1):  # One of them goes by a short name, so this is no list.
        return None
    gaps = (sentence[one.end : other.start] for one, other in pairwise(cited))
    if any(len(_WORD.findall(gap)) > _MOST_WORDS_IN_A_LIST for gap in gaps) or _NOT_RELIED_ON.search(
        sentence
    ):
        return None
    before, after = (sentence[: cited[0].start], sentence[cited[-1].end :]) if cited else ("", sentence)
    leads_in, holds = bool(_LEADS_IN.search(sentence)), _HOLDS.search(sentence)
    if holds and not leads_in and _is_a_statement(_without(sentence, cited, holds.end())):
        return _proposition(text, [citing], quoted=False)
    if len(cited) <= 1 and (quotation := _quotation(text, voices[at + 1 : at + 12], leads_in)):
        return quotation
    if _is_a_statement(after):
        return None
    if _is_a_statement(before):
        return _proposition(text, [citing], quoted=False) if _HUNG_ON.search(before[-60:]) else None
    if at and _POINTS_BACK.search(sentence):
        earlier = voices[at - 1]
        is_law = earlier.is_authority and earlier.quoted_kind in ("case", None) and earlier.holding > 0
        if is_law and not find_citations(text[earlier.start : earlier.end]):
            return _proposition(text, [earlier], quoted=earlier.voice == "quoted")
    return None


def sentence_at(voices: Sequence[SentenceVoice], offset: int) -> int | None:
    """Give the position of the sentence that holds an offset, if one does."""
    at = bisect_right(voices, offset, key=lambda each: each.start) - 1
    return at if at >= 0 and offset < voices[at].end else None


def _is_a_statement(words: str) -> bool:
    return len(_WORD.findall(words)) >= FEWEST_WORDS


def _without(sentence: str, cited: Sequence[Citation], start: int) -> str:
    """The sentence from `start` on, less its run of citations."""
    if not cited or cited[-1].end <= start:
        return sentence[start:]
    return sentence[start : cited[0].start] + sentence[cited[-1].end :]


def _quotation(text: str, following: Sequence[SentenceVoice], led_in: bool) -> Proposition | None:
    if following and following[0].voice == "court":
        bridge = text[following[0].start : following[0].end]  # "It was observed:"
        if _LEADS_IN.search(bridge) and len(bridge) < _LONGEST_BRIDGE and not find_citations(bridge):
            following, led_in = following[1:], True
    taken: list[SentenceVoice] = []
    for sentence in following:
        if sentence.voice != "quoted" or sentence.quoted_kind not in ("case", None):
            break
        if not (taken or led_in or _OPENS_A_QUOTATION.match(text, sentence.start)):
            break
        if taken and _is_whole(text, taken[-1]):
            if taken[-1].end - taken[0].start > ENOUGH or sentence.end - taken[0].start > LONGEST:
                break
        elif taken and sentence.end - taken[0].start > 2 * LONGEST:
            break
        taken.append(sentence)
    if not taken or _TELLS_OF_COUNSEL.search(text, taken[0].start, taken[0].end):
        return None
    return _proposition(text, taken, quoted=True)


def _is_whole(text: str, sentence: Span) -> bool:
    return not text[sentence.start : sentence.end].rstrip().endswith((",", ";", ":", " and", " or"))


def _proposition(text: str, sentences: Sequence[SentenceVoice], quoted: bool) -> Proposition | None:
    start, end = sentences[0].start, sentences[-1].end
    words = one_line(text[start:end])
    # A statement that is cut short may lose its "unless", so a long one is left out.
    if not _is_a_statement(words) or len(words) > 2 * LONGEST:
        return None
    holding = max(each.holding for each in sentences)
    return Proposition(
        start=start,
        end=end,
        text=words + " …" * (not _is_whole(text, sentences[-1])),
        quoted=quoted,
        holding=holding,
    )
