"""Finds the quotations of a judgment, which may nest, span paragraphs or lack one of their marks."""

import re
from bisect import bisect_right

from scaleqa_dagster.text.models import Sentence, Span

SHORTEST = 40  # Anything shorter is a name or a phrase within the writer's own sentence.
_LONGEST_SET_OFF, _LONGEST_IN_LINE, _LONGEST_UNOPENED = 9000, 1500, 3000
_LONGEST_FRAGMENT = 600  # A longer quotation does not stop in the middle of the writer's sentence.
_MARK = re.compile(
    r"[“”\"]|‘‘|’’|(?<![\w.,])‘(?=\s?[A-Z(.…])|(?<=[.?!…])’|’(?=\.)"
    r"|(?<=[a-z])(?:/[’']|\.(?:\*\*|''|\*’|’\*))"  # An old OCR's readings of a stop and a closing mark.
)
_FINISHED_PARAGRAPH = re.compile(r"[a-z]{3}\.[^\w\n]{0,3}(?=\n)")
_OLD_OPENING = re.compile(r"[“\"] \w")
_OLD_WORDS_FOLLOW = re.compile(r" [A-Z][a-z]")
_SENTENCE_END = re.compile(r"[a-z]{3}\.(?=\s?[A-Z])")
_UNMARKED_PARAGRAPH = re.compile(r"[a-z]{3}\.[^\w\n]{0,3}(?=\n+[A-Z][a-z\s][^\n]{80})")
_IN_MID_SENTENCE = re.compile(r"(?<![.?!,;…]\s)(?<![.?!,;…])[”\"’]{1,2}\s?[a-z]")
_BRINGS_IN = re.compile(
    r"(?:[:;—]|[:;,]\s?[-–]|\n|\b(?:that|thus|follows|held|said|state[ds]|observed)[,.]?)\s{0,3}$"
)
_ANNOUNCES = re.compile(r"(?:[:;]\s?[-–—]?|\b(?:that|thus|follows)[,.]?)\s{0,2}\n")
_CLOSES_A_PARAGRAPH = re.compile(r"[”\"’]{1,2}[\s.]{0,2}(?:[(\[][^\n]{0,80})?(?:\n|$)")
_PARAGRAPH_NUMBER = re.compile(r"[\[(]?\d{1,3}[.)\]]\s{1,3}(?=[A-Z])")


def find_quotations(text: str, start: int, end: int) -> list[Span]:
    """Give the outermost quotations between two offsets, in order."""
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    unclosed: list[int] = []
    for mark in _MARK.finditer(text, start, end):
        at = mark.start()
        while opened and at - opened[-1] > _reach(text, opened[-1]):
            unclosed.append(opened.pop())
        if _opens(text, mark, bool(opened)):
            # A printer repeats the mark at the head of each paragraph, and an old one at each line.
            if opened and (text[at - 1] == "\n" or _is_repeated(text, at)):
                unclosed.append(opened.pop())
                if _is_repeated(text, at):
                    at = unclosed.pop()
            opened.append(at)
        elif opened and at - opened[-1] > _LONGEST_FRAGMENT and _IN_MID_SENTENCE.match(text, at):
            # It closes a phrase whose opening mark was lost, and the quotation lost its own closing mark.
            finished = _FINISHED_PARAGRAPH.search(text, opened[-1], at)
            spans.append((opened.pop(), finished.end() if finished else mark.end()))
        elif opened and (mark[0] != "’" or text[opened[-1]] == "‘"):
            spans.append((opened.pop(), mark.end()))
        elif mark[0] != "’" and _CLOSES_A_PARAGRAPH.match(text, at):
            floor = max(spans[-1][1] if spans else start, at - _LONGEST_UNOPENED)
            spans.append((_lost_opening(text, floor, at), mark.end()))
    for at in [*unclosed, *opened]:
        if _is_set_off(text, at):
            stop = text.find("\n", at, min(end, at + _LONGEST_UNOPENED))
            spans.append((at, stop if stop > 0 else min(end, at + _LONGEST_IN_LINE)))
    spans = [(opening, _old_print_end(text, opening, closing)) for opening, closing in spans]
    return [span for span in _merged(spans) if span.end - span.start >= SHORTEST]


def share_within(spans: list[Span], sentence: Span) -> float:
    """Give the share of a sentence's characters that lie within these spans, which are in order."""
    at, inside = bisect_right(spans, sentence.start, key=lambda span: span.end), 0
    while at < len(spans) and spans[at].start < sentence.end:
        inside += min(spans[at].end, sentence.end) - max(spans[at].start, sentence.start)
        at += 1
    return inside / max(sentence.end - sentence.start, 1)


def unquoted_sentences(text: str, sentences: list[Sentence], start: int) -> list[Sentence]:
    """Give the sentences that do not begin inside a quotation, without their paragraph numbers."""
    quotations = find_quotations(text, start, sentences[-1].end if sentences else start)
    return [
        _unnumbered(sentence)
        for sentence in sentences
        if not share_within(quotations, Span(start=sentence.start + 1, end=sentence.start + 2))
    ]


def _opens(text: str, mark: re.Match[str], is_open: bool) -> bool:
    if mark[0] == "”" and not is_open:  # OCR turns an opening mark round.
        return _is_set_off(text, mark.start()) and bool(_OLD_WORDS_FOLLOW.match(text, mark.end()))
    if mark[0] != '"':
        return mark[0][0] in "“‘"
    before, after = text[mark.start() - 1 : mark.start()], text[mark.end() : mark.end() + 1]
    if before in "\n(:—" or not after.strip("\n"):
        return before in "\n(:—"
    return before.isspace() if before.isspace() != after.isspace() else not is_open


def _is_repeated(text: str, at: int) -> bool:
    return text[at + 1 : at + 2] == " " and text[at - 1] not in " \n:—"


def _is_set_off(text: str, at: int) -> bool:
    return bool(_BRINGS_IN.search(text, max(at - 14, 0), at))


def _reach(text: str, at: int) -> int:
    if text[at] == "‘" and text[at + 1] != "‘":
        return _LONGEST_IN_LINE if _is_set_off(text, at) else SHORTEST
    return _LONGEST_SET_OFF if _is_set_off(text, at) else _LONGEST_IN_LINE


def _old_print_end(text: str, start: int, end: int) -> int:
    """Cut short a quotation in old print, whose closing mark OCR often loses.

    Such a printer sets a space after the mark, and repeats the mark at the head of each paragraph.
    """
    if not _OLD_OPENING.match(text, start):
        return end
    is_fragment = text[start + 2].islower() and not _is_set_off(text, start)
    if is_fragment and end - start < _LONGEST_FRAGMENT and "." in text[end - 3 : end]:
        return end
    stop = (_SENTENCE_END if is_fragment else _UNMARKED_PARAGRAPH).search(text, start, end)
    return stop.end() if stop else end


def _lost_opening(text: str, floor: int, closed: int) -> int:
    """A quotation with no opening mark starts after the last lead-in, or else with its paragraph.

    Where that paragraph has quoted something already, only the last sentence is taken.
    """
    if announced := [match.end() for match in _ANNOUNCES.finditer(text, floor, closed)]:
        return announced[-1]
    if (paragraph := text.rfind("\n", floor, closed)) >= 0 or text[floor - 1 : floor] == "\n":
        return max(paragraph + 1, floor)
    return max((match.end() for match in _SENTENCE_END.finditer(text, floor, closed)), default=floor)


def _merged(spans: list[tuple[int, int]]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1].end:
            start, end = merged[-1].start, max(end, merged.pop().end)
        merged.append(Span(start=start, end=end))
    return merged


def _unnumbered(sentence: Sentence) -> Sentence:
    if not (number := _PARAGRAPH_NUMBER.match(sentence.text)):
        return sentence
    return sentence.model_copy(
        update={"start": sentence.start + number.end(), "text": sentence.text[number.end() :]}
    )
