"""Lists and unmarked quotations: how far the words that a lead-in announces go on."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from scaleqa_dagster.law.voices.cues import Speaker
from scaleqa_dagster.law.voices.holdings import is_question
from scaleqa_dagster.law.voices.lead_ins import Origin, is_left_open
from scaleqa_dagster.text.line_patterns import LIST_ITEM
from scaleqa_dagster.text.models import Sentence

_LONGEST_UNMARKED = 10  # Sentences of one paragraph that only a lead-in shows to be another's.
_LONGEST_PREAMBLE = 2  # Sentences between a lead-in and its first item.

_BARE_NUMBER = re.compile(r"\d{1,2}\s(?=[A-Z‘“])")  # An item that has lost its full stop.
_UNMARKED_ITEM = re.compile(r"[a-z]|[-•*]\s|(?:That|Whether)\b")
_MORE_OF_A_QUOTATION = re.compile(
    r"(?:Second|Third|Fourth|Fifth|Sixth)ly\s?[.,]?\s?[-–—]|"
    r"[a-z]|[-•*]\s|(?:Provided|Explanation|Illustration|Exception)\b|\d{1,3}[A-Z]?\s?\.?\s?\("
)
# Where the text has lost its line breaks, an item's mark may be left at the end of the sentence before.
_TRAILING_MARK = re.compile(r"(?<=[:;.?]\s)\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]$")
_APPLIES_IT = re.compile(
    r"(?i)(?:hence|therefore|thus|accordingly),?\s(?:this|the\s\w+)\sground|in\s(?:this|the\s(?:instant|present))\s(?:case|appeal)"
)


class Cued(NamedTuple):
    """A sentence with what can be seen of it before anything is attributed."""

    sentence: Sentence
    opens_paragraph: bool
    speaker: Speaker | None
    next_speaker: Speaker | None  # Who is next named, close by in the same paragraph.
    is_pleaded_next: bool  # A party next draws its conclusion from it: "As such, counsel submits".
    next_mark: str  # The mark of the next list item, if one opens before a new paragraph of prose does.


def item_mark(sentence: Sentence, previous: Sentence) -> str:
    """Give the mark with which a sentence opens a list item, or nothing."""
    found = LIST_ITEM.match(sentence.text) or _TRAILING_MARK.search(previous.text[-12:])
    return found[0].strip() if found else ""


@dataclass
class Block:
    """A list or an unmarked quotation that a lead-in has opened."""

    origin: Origin
    lead_in: Sentence | None
    paragraphs: int = 0
    sentences: int = 0  # Of the present paragraph or item, after its first.
    longest: int = 0  # The most that an earlier one had.
    mark: str = ""  # Of the present item.
    numbers: dict[str, int] = field(default_factory=dict)  # The last number in each style of mark.

    def takes(self, cued: Cued, previous: Sentence) -> bool:
        """Say whether the sentence still belongs to the block."""
        mark = item_mark(cued.sentence, previous) or self._bare_number(cued.sentence)
        if not (cued.opens_paragraph or mark):
            self.sentences += 1
            return self._item_goes_on(cued, previous)
        is_first = not self.paragraphs
        self.longest = 0 if is_first else max(self.longest, self.sentences)
        self.paragraphs, self.sentences, self.mark = self.paragraphs + 1, 0, mark
        is_quoted = self.origin.voice == "quoted"
        is_awaited = is_left_open(previous.text) and (is_first or is_quoted)
        if not mark:
            is_announced = previous == self.lead_in and is_quoted and cued.speaker is None
            goes_on = (_MORE_OF_A_QUOTATION if is_quoted else _UNMARKED_ITEM).match(cued.sentence.text)
            return is_awaited or is_announced or bool(goes_on)
        if not (digits := re.search(r"\d+", mark)):
            return True
        # A number out of the list's order is that of the judgment's own next paragraph.
        style, number = _style(mark), int(digits[0])
        follows = number in (1, self.numbers.get(style, 0) + 1)
        self.numbers[style] = number
        is_a_section = (is_awaited or previous == self.lead_in) and self.origin.kind == "statute"
        return style != "[]" and (follows or style in ("", "()", "().") or is_a_section)

    def _bare_number(self, sentence: Sentence) -> str:
        found = _BARE_NUMBER.match(sentence.text)
        is_next = found and 0 < int(found[0]) - self.numbers.get("", 0) <= 2
        return found[0].strip() if found and is_next else ""

    def _item_goes_on(self, cued: Cued, previous: Sentence) -> bool:
        """Say whether a sentence that opens no paragraph belongs to the item before it.

        A page break hides a paragraph break, so the court's next words often run on from the last item.
        """
        if not self.paragraphs:
            return self.sentences <= _LONGEST_PREAMBLE
        words, is_quoted = cued.sentence.text, self.origin.voice == "quoted"
        is_answered = cued.speaker == "court" and not is_quoted
        if self.sentences >= _LONGEST_UNMARKED or is_answered or _APPLIES_IT.match(words):
            return False
        if not self.mark or is_left_open(previous.text):
            return True
        if is_question(previous.text) and not is_quoted:
            return is_question(words)
        if cued.next_mark and _style(cued.next_mark) == _style(self.mark):
            return True
        # This is the last item. It ends with its page, or once it is longer than any other.
        is_too_long = self.paragraphs > 1 and self.sentences > self.longest
        is_over = is_too_long or cued.sentence.page != previous.page
        return not is_over or bool(_MORE_OF_A_QUOTATION.match(words))


def _style(mark: str) -> str:
    """Give a mark's punctuation, which the items of one list share."""
    return re.sub(r"[\w\s“\"]", "", mark)
