"""Reads the questions of law, or grounds of appeal, that a judgment lists."""

import re
from itertools import islice

from rapidfuzz import fuzz

from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.opinions.enumerations import list_item_at, read_list
from scaleqa_dagster.law.patterns import any_case, either, phrases, words

_SUBJECT = either(
    phrases("grounds? (?:of|for|in) (?:the )?appeals?, appeal grounds?, questions? of law"),
    rf"following\s{{1,3}}{words(2)}(?:questions?|grounds?|issues?)",
    r"grounds?\s(?:urged|raised)",
    r"(?<=said\s)ground(?=\sis\b)",
)
_INTRODUCTION = any_case(rf"\b{_SUBJECT}\b")
_OF_THIS_APPEAL = any_case(
    phrases(r"appeal, appellant, \bleave\b, of law, referred, determination, consideration, said ground is")
)
_OF_SOMETHING_ELSE = any_case(r"\banswer|\bbail\b|\bobjections?\b|\bheld\b|at\sthe\strial")
_OF_ANOTHER_APPELLANT = any_case(r"(?:\d\s?(?:nd|rd|th)|second|third|fourth)\s(?:accused|appellant)")
_IN_QUOTES = re.compile(r"[^.:;“\"]{0,120}[:;,.-]{0,2}\s{0,200}[“\"](?P<question>[^“”\"]{30,1500})[”\"]")
_AFTER_A_COLON = re.compile(r"[^.:;]{0,120}[:;]-?\s{0,200}(?P<question>[A-Z][^?]{20,900}\?)")
_ONLY = any_case(r"\b(?:only|sole|solitary|single|main|one|major|the|said)\s{1,3}(?:substantial\s)?$")
_NAMELY = either(r"[^.:;]{0,140}?\b(?:is|was|been|namely|contends|contended)", r"[^.:;]{0,80}?i\.e\.,?")
_TO_THE_FULL_STOP = r"(?:[^.?]|\.(?!\s{1,3}[A-Z]|\s{0,3}$)){20,700}+[.?]"
_IN_THE_SENTENCE = re.compile(
    rf"{_NAMELY}[\s,:;]{{1,4}}(?:as\sto\s)?(?P<question>(?:that|whether)\b{_TO_THE_FULL_STOP})"
)
_CLOSE_BEHIND = 600
_MOST_INTRODUCTIONS = 60


def read_questions(text: str, start: int, end: int) -> list[Located[str]]:
    """Every listed question once, though judgments repeat them; or else a sole ground stated in prose."""
    listed: list[Located[str]] = []
    stated: list[Located[str]] = []
    done = start
    for introduction in islice(_INTRODUCTION.finditer(text, start, end), _MOST_INTRODUCTIONS):
        sentence = _sentence_around(introduction)
        if (
            introduction.start() < done
            or not _OF_THIS_APPEAL.search(sentence)
            or _OF_SOMETHING_ELSE.search(sentence)
        ):
            continue
        announces = "follow" in sentence.lower()
        another = bool(_OF_ANOTHER_APPELLANT.search(sentence))
        found = read_list(text, introduction.end(), end) or (
            _unnumbered_question(introduction, end) if announces else []
        )
        # A second list counts if it is another appellant's, which as a rule comes close behind the first.
        if found and (not listed or introduction.start() - done < _CLOSE_BEHIND or (another and announces)):
            listed += [item for item in found if another or not _repeats(item, listed)]
            done = found[-1].end
        elif not stated:
            stated = _sole_ground_in_prose(introduction, end)
    return listed or stated


def _sentence_around(introduction: re.Match[str]) -> str:
    text, (start, end) = introduction.string, introduction.span()
    before = re.split(r"[a-z]{2}\.\s", text[max(start - 200, 0) : start])[-1]
    return before + introduction[0] + re.split(r"[.:;]", text[end : end + 120])[0]


def _repeats(item: Located[str], listed: list[Located[str]]) -> bool:
    return any(fuzz.ratio(item.value, other.value, score_cutoff=90) for other in listed)


def _unnumbered_question(introduction: re.Match[str], end: int) -> list[Located[str]]:
    """A single question that follows its introduction without a number."""
    text, start = introduction.string, introduction.end()
    match = _IN_QUOTES.match(text, start, end) or _AFTER_A_COLON.match(text, start, end)
    return [list_item_at(text, *match.span("question"))] if match else []


def _sole_ground_in_prose(introduction: re.Match[str], end: int) -> list[Located[str]]:
    """As in "the only ground of appeal is that ..."."""
    text, start = introduction.string, introduction.start()
    if not _ONLY.search(text, max(start - 30, 0), start) or re.search(
        r"(?i)grounds|questions", introduction[0]
    ):
        return []
    match = _IN_THE_SENTENCE.match(text, introduction.end(), end)
    return [list_item_at(text, *match.span("question"))] if match else []
