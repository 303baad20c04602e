"""Reads the questions of law, or grounds of appeal, that a judgment lists."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from scaleqa_dagster.law.located import Located, one_line

_SUBJECT = (
    r"grounds?\s{1,3}(?:of|for|in)\s{1,3}(?:the\s)?appeals?|appeal\sgrounds?|questions?\s{1,3}of\s{1,3}law"
    r"|following\s{1,3}(?:\w{1,12}\s{1,3}){0,2}(?:questions?|grounds?|issues?)|grounds?\s(?:urged|raised)"
    r"|(?<=said\s)ground(?=\sis\b)"
)
_INTRODUCTION = re.compile(rf"\b(?:{_SUBJECT})\b", re.IGNORECASE)
_OF_THIS_APPEAL = re.compile(
    r"(?i)appeal|appellant|\bleave\b|of\s{1,3}law|referred|determination|consideration"
)
_OF_SOMETHING_ELSE = re.compile(r"(?i)\banswer|\bbail\b|\bobjections?\b|\bheld\b|at\sthe\strial")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_MARKER = re.compile(
    r"(?<![^\s:;“\"-])(?:(?i:ground|question)\s(?:No\.?\s?)?)?(?P<open>[(\[]\s?)?(?P<label>\d{1,2}|[ivx]{1,5}|[IVX]{1,5}|[a-zA-Z])"
    r"(?P<close>\.?\s?[)\]]\.?|\.(?!\d))(?=\s|[A-Z“])"
)
_ENDS_ITEM = re.compile(r"[.?][”\"’]?[ \t]{0,80}(?:\n|$)|\?[”\"’]?(?=\s[A-Z])")
_QUOTED = re.compile(r"[^.:;“\"]{0,120}[:;,.-]{0,2}\s{0,200}[“\"](?P<question>[^“”\"]{30,1500})[”\"]")
_AFTER_COLON = re.compile(r"[^.:;]{0,120}[:;]-?\s{0,200}(?P<question>[A-Z][^?]{20,900}\?)")
_IN_A_SENTENCE = re.compile(
    r"(?:[^.:;]{0,140}?\b(?:is|was|been|namely|contend(?:s|ed))|[^.:;]{0,80}?i\.e\.,?)[\s,:;]{1,4}(?:as\sto\s)?"
    r"(?P<question>(?:that|whether)\b(?:[^.?]|\.(?!\s{1,3}[A-Z]|\s{0,3}$)){20,700}+[.?])"
)
_SINGLE = re.compile(r"(?i)\b(?:only|sole|solitary|single|main|one|major|the|said)\s{1,3}(?:substantial\s)?$")
_BULLET = re.compile(r"\s{0,80}[•▪●➢]\s{0,9}(?P<question>[^•▪●➢\n]{15,1300})")
_LEAD_IN = re.compile(r"[^•▪●➢\n]{0,160}")
_PARAGRAPH = re.compile(r"\s{0,80}(?P<question>[^\n]{15,1300}?(?:[.?](?= [A-Z][a-z]{1,9} )|$))", re.MULTILINE)
_FIRST_MARKER_REACH = 230
_LONGEST_ITEM = 1300
_MOST_ITEMS = 40
_MOST_INTRODUCTIONS = 60


def read_questions(text: str, start: int, end: int) -> list[Located[str]]:
    """Every listed question, once: judgments repeat them when they come to answer them."""
    listed: list[Located[str]] = []
    stated: list[Located[str]] = []
    done = start
    for count, introduction in enumerate(_INTRODUCTION.finditer(text, start, end)):
        if count > _MOST_INTRODUCTIONS:
            break
        if introduction.start() < done or not _introduces(text, introduction):
            continue
        found = (
            _bulleted(text, introduction, end)
            or list(_items(text, introduction, end))
            or _set_out(text, introduction, end)
        )
        # A second list counts if it is another appellant's, which comes close behind the first.
        if found and (
            not listed or introduction.start() - done < 600 or _is_another_appellants(text, introduction)
        ):
            listed += [item for item in found if not _repeats(item, listed, text, introduction)]
            done = found[-1].end
        elif not stated and _SINGLE.search(text, max(introduction.start() - 30, 0), introduction.start()):
            match = _IN_A_SENTENCE.match(text, introduction.end(), end)
            if match and not re.search(r"(?i)(?:grounds|questions)\b", introduction[0]):
                stated.append(_question(text, *match.span("question")))
    return listed or stated


def _sentence_around(text: str, introduction: re.Match[str]) -> str:
    before = re.split(r"[a-z]{2}\.\s", text[max(introduction.start() - 200, 0) : introduction.start()])[-1]
    after = re.split(r"[.:;]", text[introduction.end() : introduction.end() + 120])[0]
    return before + introduction[0] + after


def _introduces(text: str, introduction: re.Match[str]) -> bool:
    sentence = _sentence_around(text, introduction)
    return bool(
        _OF_THIS_APPEAL.search(sentence) or introduction[0] == "ground"
    ) and not _OF_SOMETHING_ELSE.search(sentence)


def _is_another_appellant(sentence: str) -> bool:
    return bool(re.search(r"(?i)(?:\d\s?(?:nd|rd|th)|second|third|fourth)\s(?:accused|appellant)", sentence))


def _is_another_appellants(text: str, introduction: re.Match[str]) -> bool:
    sentence = _sentence_around(text, introduction)
    return _is_another_appellant(sentence) and "following" in sentence.lower()


def _repeats(item: Located[str], listed: list[Located[str]], text: str, introduction: re.Match[str]) -> bool:
    if _is_another_appellant(_sentence_around(text, introduction)):
        return False
    return any(fuzz.ratio(item.value, other.value) > 90 for other in listed)


def _bulleted(text: str, introduction: re.Match[str], end: int) -> list[Located[str]]:
    lead_in = _LEAD_IN.match(text, introduction.end(), end)
    return _run_of(_BULLET, text, lead_in.end() if lead_in else end, end, _MOST_ITEMS)


def _run_of(item: re.Pattern[str], text: str, start: int, end: int, most: int) -> list[Located[str]]:
    found: list[Located[str]] = []
    while len(found) < most and (match := item.match(text, start, end)):
        found.append(_question(text, *match.span("question")))
        start = match.end()
    return found


def _labels(first: str) -> list[str]:
    if first.isdigit():
        return [str(number) for number in range(1, _MOST_ITEMS + 1)]
    return _ROMAN if first.lower() == "i" else list("abcdefghijklmnopqrstuvwxyz")


def _label(marker: re.Match[str]) -> str:
    return marker["label"].lower().lstrip("0")


def _items(text: str, introduction: re.Match[str], end: int) -> Iterator[Located[str]]:
    marker = _first_marker(text, introduction, end)
    if not marker:
        return
    waiting = 0  # pdftotext may give a run of numbers first, and their items after it.
    for following in _labels(_label(marker))[1:]:
        limit = min(marker.end() + _LONGEST_ITEM * (waiting + 1), end)
        successor = next(
            (m for m in _MARKER.finditer(text, marker.end(), limit) if _succeeds(m, marker, following)), None
        )
        if not successor or _leaves_the_list(text, marker, successor):
            break
        if not text[marker.end() : successor.start()].strip():
            waiting += 1
        elif waiting:
            yield from _run_of(_PARAGRAPH, text, marker.end(), successor.start(), waiting + 1)
            waiting = 0
        else:
            yield _question(text, marker.end(), successor.start())
        marker = successor
    if waiting:
        yield from _run_of(_PARAGRAPH, text, marker.end(), end, waiting + 1)
        return
    limit = min(marker.end() + _LONGEST_ITEM, end)
    close = _ENDS_ITEM.search(text, min(marker.end() + 12, limit), limit)
    if text[marker.end() : limit].strip():
        yield _question(text, marker.end(), close.end() if close else limit)


def _first_marker(text: str, introduction: re.Match[str], end: int) -> re.Match[str] | None:
    for marker in _MARKER.finditer(
        text, introduction.end(), min(introduction.end() + _FIRST_MARKER_REACH, end)
    ):
        between = text[introduction.end() : marker.start()]
        _, *later_sentences = re.split(r"(?<=[a-z)]{2}|\W\))[.]\s", between, maxsplit=1)
        if any(
            len(later) > 45 and not re.search(r"(?i)follow|ground|question|below", later)
            for later in later_sentences
        ):
            break
        if _label(marker) in ("1", "i", "a") and (_stands_apart(marker) or _opens_a_sentence(marker)):
            return marker
    return None


def _stands_apart(marker: re.Match[str]) -> bool:
    """Not the "(1)" of "section 331 (1)"."""
    before = marker.string[max(marker.start() - 100, 0) : marker.start()].rstrip(" ")
    return bool(
        re.search(r"(?:[\n.:;?,”“\"–-]|\band|\bor|\bthat|follows|are|\b[IVX]{1,4})$", before)
    ) and not before.endswith("No.")


def _opens_a_sentence(marker: re.Match[str]) -> bool:
    after = marker.string[marker.end() : marker.end() + 12]
    return bool(re.match(r" (?:Th(?:e|at)|Whether|Has|Did|Is|Learned) ", after))


def _succeeds(marker: re.Match[str], previous: re.Match[str], label: str) -> bool:
    return (
        _label(marker) == label
        and marker["label"].isupper() == previous["label"].isupper()
        and _stands_apart(marker)
    )


def _leaves_the_list(text: str, marker: re.Match[str], successor: re.Match[str]) -> bool:
    """The next number belongs to the judgment's own paragraphs, or to another list."""
    between = text[marker.end() : successor.start()]
    if re.search(r"(?i)following\s{1,3}grounds?\s{1,3}of\s{1,3}appeal", between):
        return True
    opening = text[successor.end() : successor.end() + 60]
    narrates = re.match(
        r"(?i)\s{0,9}(?:(?:the\s)?(?:brief\s)?facts|as\sper|according\sto|I\s(?:will|shall)|briefly|in\sbrief)",
        opening,
    )
    return bool(narrates) or (
        bool(marker["open"]) != bool(successor["open"]) and ")" not in successor["close"]
    )


def _set_out(text: str, introduction: re.Match[str], end: int) -> list[Located[str]]:
    """A single question set out after the introduction, without a number."""
    if not re.search(r"(?i)follow", _sentence_around(text, introduction)):
        return []
    match = _QUOTED.match(text, introduction.end(), end) or _AFTER_COLON.match(text, introduction.end(), end)
    return [_question(text, *match.span("question"))] if match else []


def _question(text: str, start: int, end: int) -> Located[str]:
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    written = re.sub(r"[;,]?\s(?:and|or)$|[;,]$", "", written.strip())
    return Located(one_line(written), start, start + len(written))
