"""Reads the questions of law, or grounds of appeal, that a judgment lists."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.opinions.enumerations import (
    is_a_ground,
    list_item_at,
    read_list,
    read_unmarked_questions,
)
from scaleqa_dagster.law.patterns import any_case, either, phrases, words

_SUBJECT = either(
    phrases("grounds? (?:of|for|in) (?:the )?appeals?, appeal grounds?, questions? of law"),
    rf"following\s{{1,3}}{words(2)}(?:questions?|grounds?|issues?)",
    r"grounds?\s(?:urged|raised)",
    r"(?<=said\s)ground(?=\sis\b)",
)
_LEAVE = either(
    rf"grant(?:ed|ing)\s{words(3)}leave(?!\sto\sproceed)",
    rf"leave\s{words(5)}granted",
    phrases("(?:obtained|allowed) (?:special )?leave"),
)
_VAGUE_SUBJECT = either(
    _LEAVE,
    rf"following\s{{1,3}}{words(2)}(?:matters|points|arguments|contentions)",
    rf"(?:questions?|issues|grounds)\s{words(4)}(?:determin\w{{1,5}}|decided|consider\w{{0,5}}|raised|framed|formulated|set\sout|follows)",
)
_INTRODUCTION = any_case(rf"\b(?:(?P<subject>{_SUBJECT})|(?={_VAGUE_SUBJECT}\b)\w{{1,12}})\b")
_GRANTS_LEAVE = any_case(_LEAVE)
_OF_ANOTHER_CASE = re.compile(r" [vV]s?\.? |(?i:that case|Supreme Court (?:had |has )?grant)")
_OF_THIS_COURT = any_case(phrases(r"appeal, appellant, \bleave\b, written submission, questions? of law"))
_ANNOUNCES = any_case(r"follow|below|\bviz\b|namely|\bthus\b|\b(?:is|are|was|were)\s?$")
_ADDS = any_case(
    rf"\b(?:additional|consequential|further|new|added)\s{words(1)}(?:questions?|grounds?)",
    r"\balso\s(?:raised|granted|framed)",
)
_NARROWS = any_case(
    phrases(r"confin, restrict, limit, relied mainly, only, pursue, summari, re-?formulat, translat")
)
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTED = re.compile(rf"(?i)following\s({'|'.join(_COUNTS)})\s{words(1)}(?:questions?|grounds?)")
_OF_THIS_APPEAL = any_case(
    phrases(r"appeal, appellant, \bleave\b, of law, referred, determination, consideration, said ground is")
)
_OF_SOMETHING_ELSE = any_case(
    r"\banswer(?!\squestion\s\d)|\bmitigat|\bexceptional|custodial|\bindicted\b|\bbail\b|\bobjections?\b|\bheld\b|issues\s[^.]{0,80}at\sthe\strial|at\sthe\strial[^.]{0,120}issues"
)
_OF_ANOTHER_APPELLANT = any_case(r"(?:\d\s?(?:nd|rd|th)|second|third|fourth)\s(?:accused|appellant)")
_IN_QUOTES = re.compile(r"[^.:;“\"]{0,120}[:;,.-]{0,2}\s{0,200}[“\"](?P<question>[^“”\"]{30,1500})[”\"]")
_AFTER_A_COLON = re.compile(
    r"[^.:;]{0,120}[:;]-?\s{0,200}(?P<question>[A-Za-z][^?\n]{20,900}?(?:\?|\.(?=\n| [A-Z][a-z]+ )))"
)
_ONLY = any_case(r"\b(?:only|sole|solitary|single|main|one|major|the|said)\s{1,3}(?:substantial\s)?$")
_NAMELY = either(r"[^.:;]{0,140}?\b(?:is|was|been|namely|contends|contended)", r"[^.:;]{0,80}?i\.e\.,?")
_TO_THE_FULL_STOP = r"(?:[^.?]|\.(?!\s{1,3}[A-Z]|\s{0,3}$)){20,700}+[.?]"
_IN_THE_SENTENCE = re.compile(
    rf"{_NAMELY}[\s,:;]{{1,4}}(?:as\sto\s)?(?P<question>(?:that|whether)\b{_TO_THE_FULL_STOP})"
)
_ON_THE_QUESTION = re.compile(
    rf"(?:[^.]|\.\d){{0,160}}?\bon\sthe\s{words(1)}(?:question|issue)\s(?:of\slaw,?\s)?(?:as\sto\s|of\s)?(?P<question>whether\b{_TO_THE_FULL_STOP})"
)
_AS_A_PHRASE = re.compile(
    rf"(?:\s[\w’']{{1,14}}){{0,10}}?\s(?:is|was)\s(?P<question>the\s{_TO_THE_FULL_STOP})"
)
_CLOSE_BEHIND = 600
_MOST_INTRODUCTIONS = 60


class _List(NamedTuple):
    """A list of questions or grounds, with the sentence that introduces it."""

    introduction: str
    start: int
    items: list[Located[str]]


def read_questions(text: str, start: int, end: int) -> list[Located[str]]:
    """Every listed question once, though judgments repeat them; or else a sole ground stated in prose."""
    lists: list[_List] = []
    stated: list[Located[str]] = []
    for introduction in islice(_INTRODUCTION.finditer(text, start, end), _MOST_INTRODUCTIONS):
        if lists and introduction.start() < lists[-1].items[-1].end:
            continue
        sentence = _sentence_around(introduction)
        if _OF_SOMETHING_ELSE.search(sentence):
            continue
        is_explicit = bool(introduction["subject"] and _OF_THIS_APPEAL.search(sentence))
        if items := _listed(introduction, sentence, is_explicit, end):
            lists.append(_List(sentence, introduction.start(), items))
        elif is_explicit and not stated:
            stated = _sole_ground_in_prose(introduction, end)
        elif not stated and _GRANTS_LEAVE.search(sentence) and not _OF_ANOTHER_CASE.search(sentence):
            granted = _ON_THE_QUESTION.match(text, introduction.end(), end)
            stated = [list_item_at(text, *granted.span("question"))] if granted else []
    return _of_this_appeal(lists) if lists else stated


def _listed(introduction: re.Match[str], sentence: str, is_explicit: bool, end: int) -> list[Located[str]]:
    """The list after an introduction. After a vague one, the items must themselves read like grounds."""
    text, announces = introduction.string, bool(_ANNOUNCES.search(sentence))
    items = read_list(text, introduction.end(), end)
    unmarked = read_unmarked_questions(text, introduction.end(), end)
    if unmarked and (not items or unmarked[0].end < items[0].start):
        items = unmarked if announces or len(unmarked) > 1 else items
    if not items and announces and is_explicit:
        items = _unnumbered_question(introduction, end)
    grounds = sum(is_a_ground(item.value) for item in items)
    if not is_explicit and (grounds * 2 <= len(items) or not _OF_THIS_COURT.search(sentence)):
        return []
    counted = _COUNTED.search(sentence)
    most = _COUNTS.index(counted[1].lower()) + 1 if counted else len(items)
    return items[:most] + list(takewhile(lambda item: is_a_ground(item.value), items[most:]))


def _is_granted(listed: _List) -> bool:
    return bool(
        _GRANTS_LEAVE.search(listed.introduction) and not _OF_ANOTHER_CASE.search(listed.introduction)
    )


def _of_this_appeal(lists: list[_List]) -> list[Located[str]]:
    """The questions on which leave was granted, or else the first list, with those that are added to it."""
    first = next(
        (
            at
            for at, each in enumerate(lists)
            if _is_granted(each)
            and not _repeats(each.items[0], lists[0].items[: 0 if len(each.items) > 1 else None])
        ),
        0,
    )
    found, last = list(lists[first].items), lists[first]
    for later in lists[first + 1 :]:
        is_close = later.start - last.items[-1].end < _CLOSE_BEHIND
        if _OF_ANOTHER_APPELLANT.search(later.introduction) and (
            is_close or _ANNOUNCES.search(later.introduction)
        ):
            found += later.items
        elif _ADDS.search(later.introduction) or (
            is_close and is_a_ground(later.items[0].value) and not _NARROWS.search(later.introduction)
        ):
            found += [item for item in later.items if not _repeats(item, found)]
        else:
            continue
        last = later
    return found


def _sentence_around(introduction: re.Match[str]) -> str:
    text, (start, end) = introduction.string, introduction.span()
    before = re.split(r"[a-z]{2}\.\s", text[max(start - 200, 0) : start])[-1]
    return before + introduction[0] + re.split(r"[:;\n]|(?<!No)\.(?!\d)", text[end : end + 260])[0]


def _repeats(item: Located[str], listed: list[Located[str]]) -> bool:
    return any(fuzz.ratio(item.value, other.value, processor=str.lower, score_cutoff=90) for other in listed)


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
    if not match and introduction[0].lower().endswith("appeal"):
        match = _AS_A_PHRASE.match(text, introduction.end(), end)
    return [list_item_at(text, *match.span("question"))] if match else []
