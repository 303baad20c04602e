"""Reads a list that is numbered, lettered or bulleted, leaving its sub-items inside their items."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import any_case, phrases

_MOST_ITEMS = 40
_LONGEST_ITEM = 1300
_SHORTEST_ITEM = 12
_FIRST_MARKER_REACH = 230
_LONGEST_HEADING = 45

_UNITS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_SEQUENCES = {
    "1": [str(number) for number in range(2, _MOST_ITEMS + 1)],
    "i": [tens + unit for tens in ("", "x") for unit in _UNITS][1:],
    "a": list(ascii_lowercase[1:]),
}
_MARKER = re.compile(
    r"(?<![^\s:;“\"-])(?:(?i:ground|question)\s(?:No\.?\s?)?)?"
    r"(?P<open>[(\[]\s?)?(?P<label>\d{1,2}|[ivx]{1,5}|[IVX]{1,5}|[a-zA-Z])"
    r"(?P<close>\.?\s?[)\]]\.?|\.(?!\d))(?=\s|[A-Z“])"
)
_PARAGRAPH_NUMBER = re.compile(r"\n0?(\d{1,2})\. ")
_BEFORE_A_MARKER = re.compile(r"(?:[\n:;?,”“\"–-]|(?<!No)\.|\band|\bor|\bthat|follows|are|\b[IVX]{1,4})$")
_OPENS_AN_ITEM = re.compile(r" (?:The|That|Whether|Has|Did|Is|Learned) ")
_ENDS_AN_ITEM = re.compile(r"[.?][”\"’]?[ \t]{0,80}(?:\n|$)|\?[”\"’]?(?=\s[A-Z])")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}|\W\))\.\s")
_STILL_INTRODUCING = any_case("follow|ground|question|below")
_ANOTHER_LIST = any_case(phrases("following grounds? of appeal"))
_NARRATES = any_case(
    r"\s{0,9}"
    + phrases("(?:the )?(?:brief )?facts, as per, according to, I will, I shall, briefly, in brief")
)
_COMPLAINS = any_case(r"\b(?:failed|erred|misdirected|whether)\b|\?")
_BULLETS = "•▪●➢"
_BEFORE_BULLETS = re.compile(rf"[^{_BULLETS}\n]{{0,160}}")
_BULLETED = re.compile(rf"\s{{0,80}}[{_BULLETS}]\s{{0,9}}(?P<item>[^{_BULLETS}\n]{{15,{_LONGEST_ITEM}}})")
_UNMARKED = re.compile(
    rf"(?m)\s{{0,80}}(?P<item>[^\n]{{15,{_LONGEST_ITEM}}}?(?:[.?](?= [A-Z][a-z]{{1,9}} )|$))"
)


def read_list(text: str, start: int, end: int) -> list[Located[str]]:
    """The items of a list that begins soon after `start`, without their markers."""
    lead_in = _BEFORE_BULLETS.match(text, start, end)
    bulleted = _run_of(_BULLETED, text, lead_in.end() if lead_in else end, end, _MOST_ITEMS)
    first = None if bulleted else _first_marker(text, start, end)
    return list(_numbered(text, first, end)) if first else bulleted


def list_item_at(text: str, start: int, end: int) -> Located[str]:
    """The list item in a span, on one line and without a trailing "and" or semicolon."""
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    written = re.sub(r"[;,]?\s(?:and|or)$|[;,]$", "", written.strip())
    return Located(one_line(written), start, start + len(written))


def _run_of(item: re.Pattern[str], text: str, start: int, end: int, most: int) -> list[Located[str]]:
    found: list[Located[str]] = []
    while len(found) < most and (match := item.match(text, start, end)):
        found.append(list_item_at(text, *match.span("item")))
        start = match.end()
    return found


def _numbered(text: str, marker: re.Match[str], end: int) -> Iterator[Located[str]]:
    waiting = 0  # pdftotext may give a run of numbers first, and their items after it.
    next_paragraph = _next_paragraph(marker)
    for label in _SEQUENCES[_label(marker)]:
        limit = min(marker.end() + _LONGEST_ITEM * (waiting + 1), end)
        if not (successor := _successor(marker, label, limit)) or _leaves_the_list(marker, successor):
            break
        # In a judgment whose paragraphs are numbered too, the next paragraph's number must be left for it.
        if label == next_paragraph and successor["close"] == "." and not _is_an_item(successor, end):
            break
        if not text[marker.end() : successor.start()].strip():
            waiting += 1
        elif waiting:
            yield from _run_of(_UNMARKED, text, marker.end(), successor.start(), waiting + 1)
            waiting = 0
        else:
            yield list_item_at(text, marker.end(), successor.start())
        marker = successor
    limit = min(marker.end() + _LONGEST_ITEM, end)
    if waiting:
        yield from _run_of(_UNMARKED, text, marker.end(), end, waiting + 1)
    elif text[marker.end() : limit].strip():
        close = _ENDS_AN_ITEM.search(text, min(marker.end() + _SHORTEST_ITEM, limit), limit)
        yield list_item_at(text, marker.end(), close.end() if close else limit)


def _label(marker: re.Match[str]) -> str:
    return marker["label"].lower().lstrip("0")


def _first_marker(text: str, start: int, end: int) -> re.Match[str] | None:
    for marker in _MARKER.finditer(text, start, min(start + _FIRST_MARKER_REACH, end)):
        later = "".join(_SENTENCE_END.split(text[start : marker.start()], maxsplit=1)[1:])
        if len(later) > _LONGEST_HEADING and not _STILL_INTRODUCING.search(later):
            break
        if _label(marker) in _SEQUENCES and (
            _stands_apart(marker) or _OPENS_AN_ITEM.match(text, marker.end())
        ):
            return marker
    return None


def _successor(marker: re.Match[str], label: str, limit: int) -> re.Match[str] | None:
    for later in _MARKER.finditer(marker.string, marker.end(), limit):
        same_case = later["label"].isupper() == marker["label"].isupper()
        if _label(later) == label and same_case and _stands_apart(later):
            return later
    return None


def _next_paragraph(first: re.Match[str]) -> str | None:
    """The number that follows that of the paragraph which introduces the list, if it has one."""
    before = first.string[max(first.start() - _LONGEST_ITEM, 0) : first.start()].rstrip()
    number = _PARAGRAPH_NUMBER.match(before, max(before.rfind("\n"), 0))
    return str(int(number[1]) + 1) if number else None


def _is_an_item(marker: re.Match[str], end: int) -> bool:
    """It reads like a ground of appeal, or its number comes again for the paragraph."""
    text, limit = marker.string, min(marker.end() + _LONGEST_ITEM * 4, end)
    complains = _COMPLAINS.search(text, marker.end(), marker.end() + 120)
    return bool(complains) or _label(marker) in _PARAGRAPH_NUMBER.findall(text, marker.end(), limit)


def _stands_apart(marker: re.Match[str]) -> bool:
    """Not the "(1)" of "section 331 (1)"."""
    before = marker.string[max(marker.start() - 100, 0) : marker.start()].rstrip(" ")
    return bool(_BEFORE_A_MARKER.search(before))


def _leaves_the_list(marker: re.Match[str], successor: re.Match[str]) -> bool:
    """The next number belongs to the judgment's own paragraphs, or to another list."""
    text = marker.string
    if _ANOTHER_LIST.search(text, marker.end(), successor.start()) or _NARRATES.match(text, successor.end()):
        return True
    return bool(marker["open"]) != bool(successor["open"]) and ")" not in successor["close"]
