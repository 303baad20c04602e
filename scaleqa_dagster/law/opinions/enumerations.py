"""Reads a numbered, lettered, bulleted or unmarked list of questions, leaving sub-items inside them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from string import ascii_lowercase

from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import any_case, either, phrases

_MOST_ITEMS = 40
_LONGEST_ITEM = 1300
_SHORTEST_ITEM = 12
_USUAL_ITEM = 450  # A longer last item has run into the narrative, and ends with its first sentence.
_FIRST_MARKER_REACH = 420
_LONGEST_HEADING = 45
_LONGEST_INTERRUPTION = 150  # A page's header, or "and the respondent raised this question too".

_UNITS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_SEQUENCES = (
    [str(number) for number in range(1, 100)],
    [tens + unit for tens in ("", "x") for unit in _UNITS],
    list(ascii_lowercase),
)
_MARKER = re.compile(
    r"(?<![^\s:;“\"‘-])(?:(?i:ground|question)\s(?:No\.?\s?)?|\d{1,2}\.? ?(?=\([a-z]{1,4}\)\W{1,3}[A-Z]))?"
    r"(?P<open>[(\[]\s?)?(?P<label>\d{1,2}|[ivx]{1,5}|[IVX]{1,5}|[a-zA-Z])"
    r"(?P<close>\.?\s?[)\]]\.?|\.(?!\d)|(?<=\n\d)(?=\n))(?: ?[–-](?= ))?(?=\s|[A-Z“])"
)
_PARAGRAPH_NUMBER = re.compile(r"\n0?(\d{1,2})\. ")
_BEFORE_A_MARKER = re.compile(r"(?:[\n:;?,”“\"‘–-]|(?<![Nn]o)\.|\band|\bor|\bthat|follows|are|\b[IVX]{1,4})$")
_VERB_FIRST = phrases(
    "Whether, Did, Do, Does, Has, Have, Had, Is, Are, Was, Were, Can, Could, Should, Would, Will"
)
_ASKS = re.compile(rf"\W{{0,4}}{_VERB_FIRST}\b")
_OPENS_AN_ITEM = re.compile(rf" [“\"]?(?:{_VERB_FIRST}|The|That|Learned) ")
_AFTER_AN_UNSTOPPED_ITEM = re.compile(r"(?<=[A-Za-z]{3} )\d\. [A-Z][a-z]")
_TAKES_A_NUMBER = any_case(r"(?:section|article|paragraph|rule|page|count|charge|witness|\bno\.?)s?$")
_IS_A_REFERENCE = re.compile(r"\s{0,3}(?:(?:of|and|to|or|read|above|thereof)\b(?! [A-Z])|[,&])")
_ENDS_A_PARAGRAPH = re.compile(
    rf"[.?][”\"’]?[ \t]{{0,80}}(?:\n|$)|\?[”\"’]?(?=\s(?!{_VERB_FIRST}\b|If\b|In any)[A-Z])"
)
_SENTENCE_END = re.compile(r"(?:(?<=[a-z)]{3})|(?<=\W\))|(?<=\d\d))(?<!Hon)\.[”\"]?(?=\s)")
_ENDS_A_SENTENCE = re.compile(_SENTENCE_END.pattern + r"(?=\s[A-Z][a-z]{0,12} )")
_STILL_INTRODUCING = any_case(r"ground|question|^[^.]{0,80}(?:follow|below)")
_QUOTES_A_LAW = any_case(r"\b(?:section|article)\s\d|\bprovisions\b|\bseeking\b")
_ANOTHER_LIST = any_case(
    phrases("following grounds? of appeal"), r"following\squestions?(?:\sof\slaw)?\W{1,6}[1ia][.)]"
)
_NARRATES = any_case(
    r"\s{0,9}"
    + phrases(
        "(?:the )?(?:brief )?facts, as per, according to, I will, I shall, briefly, in brief, background"
    )
)
_COMPLAINT = phrases(
    "fail(?:ed|ure|s), err(?:ed|s|oneous|oneously)?, misdirect\\w*, whether, wrong(?:ly)?, contrary to",
    "not (?:been |properly |adequately )?(?:consider|evaluat|prov|analy|appreciat|support)\\w*",
    "unsafe, fair trial, bad in law, flawed, excessive",
)
_COMPLAINS = any_case(rf"\b{_COMPLAINT}\b|\?")
_REPORTS_ARGUMENT = any_case(
    r"[^.]{0,80}\b"
    + either(phrases("counsel, submit\\w*, contend\\w*, contention, argued, I, we, this court"))
    + r"\b"
)
_BULLETS = "•▪●➢"
_BEFORE_BULLETS = re.compile(rf"[^{_BULLETS}\n]{{0,160}}")
_BULLETED = re.compile(rf"\s{{0,80}}[{_BULLETS}]\s{{0,9}}(?P<item>[^{_BULLETS}\n]{{15,{_LONGEST_ITEM}}})")
_UNMARKED = re.compile(
    rf"(?m)\s{{0,80}}(?P<item>[^\n]{{15,{_LONGEST_ITEM}}}?(?:[.?](?= [A-Z][a-z]{{1,9}} )|$))"
)
_LEAD_IN = re.compile(r"(?:[^:;\n“\"]{0,330}?(?:[:;][.\s-]{0,9}|\s(?=[“\"])|\n))")
_QUESTION = re.compile(
    r"[\s“\"”]{0,80}(?:and\s{1,3})?(?P<item>[A-Z](?:[^?\n]{15,900}\?)(?: (?:If|In any) [^?\n]{5,500}\?)?)"
)
_WHETHER = re.compile(
    rf"[\s“\"”]{{0,80}}(?P<item>Whether [^\n]{{15,{_LONGEST_ITEM}}}?"
    r"(?:[.?;](?=[”\"]? [A-Z][a-z]{1,9} )|(?=\n)))"
)


def read_list(text: str, start: int, end: int) -> list[Located[str]]:
    """The items of a list that begins soon after `start`, without their markers."""
    lead_in = _BEFORE_BULLETS.match(text, start, end)
    bulleted = _run_of(_BULLETED, text, lead_in.end() if lead_in else end, end, _MOST_ITEMS)
    first = None if bulleted else _first_marker(text, start, end)
    return list(_numbered(text, first, end)) if first else bulleted


def read_unmarked_questions(text: str, start: int, end: int) -> list[Located[str]]:
    """The questions that follow one another, without numbers, after the lead-in at `start`."""
    lead_in = _LEAD_IN.match(text, start, end)
    if not lead_in or (
        _ENDS_A_SENTENCE.search(lead_in[0].rstrip()) and not _STILL_INTRODUCING.search(lead_in[0])
    ):
        return []
    runs = (_run_of(form, text, lead_in.end(), end, _MOST_ITEMS) for form in (_QUESTION, _WHETHER))
    sentences = ([*takewhile(lambda item: not _ENDS_A_SENTENCE.search(item.value), run)] for run in runs)
    return max(sentences, key=len)


def is_a_ground(words: str) -> bool:
    """Whether words read like a question of law or a ground of appeal."""
    opening = words[:_USUAL_ITEM].strip().partition("\n")[0]
    if _ASKS.match(opening):
        return True
    complaint = _COMPLAINS.search(opening)
    return bool(complaint and not _REPORTS_ARGUMENT.match(opening[: complaint.start()]))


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
    sequence = _sequence_of(marker)
    place = sequence.index(_label(marker))
    for _ in range(_MOST_ITEMS):
        limit = min(marker.end() + _LONGEST_ITEM * (waiting + 1), end)
        if successor := _successor(marker, sequence[place + 1 : place + 2], limit):
            place += 1
            if not waiting and _leaves_the_list(marker, successor):
                break
        elif successor := _irregular_successor(marker, sequence, place, limit):
            if _label(successor) not in sequence[place + 1 :]:
                sequence = _sequence_of(successor)
            place = sequence.index(_label(successor))
        else:
            break
        # In a judgment whose paragraphs are numbered too, the next paragraph's number must be left for it.
        if (
            _label(successor) == next_paragraph
            and successor["close"] == "."
            and not _is_an_item(successor, end)
        ):
            break
        if not text[marker.end() : successor.start()].strip():
            waiting += 1
        elif waiting:
            yield from _run_of(_UNMARKED, text, marker.end(), successor.start(), waiting + 1)
            waiting = 0
        else:
            yield list_item_at(text, marker.end(), _end_of_inner_item(text, marker.end(), successor.start()))
        marker = successor
    limit = min(marker.end() + _LONGEST_ITEM, end)
    if waiting:
        yield from _run_of(_UNMARKED, text, marker.end(), end, waiting + 1)
    elif text[marker.end() : limit].strip():
        yield list_item_at(text, marker.end(), _end_of_item(text, marker.end(), limit))


def _end_of_item(text: str, start: int, limit: int) -> int:
    """Where an item ends when no marker shows it: with its paragraph, its question or its first sentence."""
    floor = min(start + _SHORTEST_ITEM, limit)
    close = _ENDS_A_PARAGRAPH.search(text, floor, limit)
    if not close or (
        close.end() - start > _USUAL_ITEM and not (close[0][0] == "?" and _ASKS.match(text, start))
    ):
        close = _ENDS_A_SENTENCE.search(text, floor, close.end() if close else limit) or close
    return close.end() if close else limit


def _end_of_inner_item(text: str, start: int, successor: int) -> int:
    """Leaves out a page's header, or a few words of the judge's, between a question and the next."""
    rest = re.compile(rf"\?[”\"]?(?=\s{{1,3}}[A-Z\d\[][^?]{{0,{_LONGEST_INTERRUPTION}}}$)").search(
        text, start, successor
    )
    return rest.end() if rest else successor


def _label(marker: re.Match[str]) -> str:
    return marker["label"].lower().lstrip("0")


def _sequence_of(marker: re.Match[str]) -> list[str]:
    """The labels among which a marker's comes earliest: "i" is a numeral, and "c" a letter."""
    label = _label(marker)
    return min((each for each in _SEQUENCES if label in each), key=lambda each: each.index(label))


def _words_after(marker: re.Match[str]) -> str:
    return marker.string[marker.end() : _end_of_item(marker.string, marker.end(), marker.end() + _USUAL_ITEM)]


def _first_marker(text: str, start: int, end: int) -> re.Match[str] | None:
    for marker in _MARKER.finditer(text, start, min(start + _FIRST_MARKER_REACH, end)):
        later = "".join(_SENTENCE_END.split(text[start : marker.start()], maxsplit=1)[1:])
        is_lead_in = len(later) < 2 * _LONGEST_HEADING and later.rstrip().endswith((":", ";"))
        if _QUOTES_A_LAW.search(later) or (
            len(later.strip()) > _LONGEST_HEADING and not (is_lead_in or _STILL_INTRODUCING.search(later))
        ):
            break
        if not any(_label(marker) in sequence for sequence in _SEQUENCES) or _IS_A_REFERENCE.match(
            text, marker.end()
        ):
            continue
        if _label(marker) in ("1", "i", "a"):
            is_first = _stands_apart(marker)
        else:  # Questions often keep the numbers that they had in the petition.
            words = _words_after(marker)
            is_first = _stands_apart(marker) and bool(
                _ASKS.match(words)
                or (marker["close"] != "." and words.lstrip()[:1].isupper() and is_a_ground(words))
            )
        if is_first:
            return marker
    return None


def _successor(marker: re.Match[str], labels: list[str], limit: int) -> re.Match[str] | None:
    for later in _MARKER.finditer(marker.string, marker.end(), limit):
        same_case = later["label"].isupper() == marker["label"].isupper()
        if _label(later) not in labels or not same_case or _IS_A_REFERENCE.match(marker.string, later.end()):
            continue
        if _stands_apart(later) or not marker.string[marker.end() : later.start()].strip():
            return later
    return None


def _irregular_successor(
    marker: re.Match[str], sequence: list[str], place: int, limit: int
) -> re.Match[str] | None:
    """A ground close behind, though its number skips some ("(b)", "(e)") or is mistyped ("a)", "2)")."""
    text = marker.string
    mistyped = [each[place + 1] for each in _SEQUENCES if place + 1 < len(each)]
    reach = min(_end_of_item(text, marker.end(), limit) + _LONGEST_INTERRUPTION, limit)
    for later in _MARKER.finditer(text, marker.end(), reach):
        same_style = (later["close"], bool(later["open"])) == (marker["close"], bool(marker["open"]))
        skips = (
            same_style
            and _label(later) in sequence[place + 1 : place + 13]
            and later["label"].isupper() == marker["label"].isupper()
        )
        if (
            skips or (_label(later) in mistyped and later["close"] == marker["close"] != ".")
        ) and _stands_apart(later):
            words = _words_after(later)
            if words.lstrip(' \n“"')[:1].isupper() and is_a_ground(words):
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
    comes_again = _label(marker) in _PARAGRAPH_NUMBER.findall(text, marker.end(), limit)
    return comes_again or is_a_ground(text[marker.end() : marker.end() + 120])


def _stands_apart(marker: re.Match[str]) -> bool:
    """Whether a marker opens an item, unlike the "(1)" of "section 331 (1)"."""
    text = marker.string
    before = text[max(marker.start() - 100, 0) : marker.start()].rstrip(" ")
    if _BEFORE_A_MARKER.search(before):
        return True
    if _TAKES_A_NUMBER.search(before[-12:]):
        return False
    if _AFTER_AN_UNSTOPPED_ITEM.match(text, marker.start()):
        return True
    may_be_sub_section = (
        before[-1:].isdigit() and marker["close"] != "." and not _ASKS.match(text, marker.end())
    )
    return bool(_OPENS_AN_ITEM.match(text, marker.end())) and not may_be_sub_section


def _leaves_the_list(marker: re.Match[str], successor: re.Match[str]) -> bool:
    """Whether the next number belongs to the judgment's own paragraphs, or to another list."""
    text = marker.string
    if _ANOTHER_LIST.search(text, marker.end(), successor.start()):
        return True
    words = _words_after(successor)
    if _NARRATES.match(words):
        return not is_a_ground(words) or (")" in marker["close"] and marker["close"] != successor["close"])
    if is_a_ground(words):
        return False
    between = text[_end_of_item(text, marker.end(), successor.start()) : successor.start()]
    is_far = len(between) > _USUAL_ITEM and not any(
        map(_stands_apart, _MARKER.finditer(between[:_USUAL_ITEM]))
    )
    return (is_far and (")" in marker["close"] or len(words) < 60)) or (
        ")" in marker["close"] and ")" not in successor["close"]
    )
