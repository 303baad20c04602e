"""Finds the words that an amending Act quotes, to be put into another statute."""

import re

from scaleqa_dagster.legislation.headings import may_be_heading
from scaleqa_dagster.legislation.models import Section
from scaleqa_dagster.legislation.paragraphs import Paragraph
from scaleqa_dagster.legislation.patterns import NEW_SECTIONS, NUMBERED, OPEN_QUOTE
from scaleqa_dagster.legislation.rows import Row, words_of

LEADS_IN = re.compile(r"(?:[:;] ?[-–—]{0,2}|[—–]|\w ?-)$")
CHANGES = re.compile(r"(?i)\b(?:insert|substitut|add(?:ed|ition)|replac)")
IS_CHANGED = re.compile(
    r"(?:[^.”]|(?<=No)\.)*(?:(?:is|are) hereby|principal enactment)"
)  # In its first sentence.
CLOSES_QUOTE = re.compile(r"(?:[.;,:] ?[”\"’']{1,2} ?[.;,]?|[”\"] ?[.;])(?: ?and)?$")
SURELY_CLOSES_QUOTE = re.compile(r"[.;] ?[”\"] ?[.;](?: ?and)?$")
QUOTED_NUMBER = re.compile(
    rf"(?:(?P<heading>{OPEN_QUOTE}?[A-Z].{{2,200}}?\.|{OPEN_QUOTE}[A-Z][a-z]+) )??{OPEN_QUOTE}? ?"
    r"(?P<number>\d{1,3}) ?(?P<letter>[A-Za-z]{0,5}) ?\.(?: |(?=[(A-Z])|$)"
)
CLOSING_MARK = re.compile(r"(?<=[.;:,]) ?[”\"] ?[.;]?(?: and)?$|[”\"] ?(?=\.$)")


def find_quoted(rows: list[Row]) -> list[bool]:
    """Tell of each line whether it lies in words that the statute puts into another."""
    quoted: list[bool] = []
    inside = False
    own, last_quoted, depth = 0, 0, 0  # The latest numbers outside and inside, and the marks still open.
    for at, row in enumerate(rows):
        if (numbered := NUMBERED.match(row.text)) and numbered["stop"] == ".":
            number = int(numbered["number"])
            is_next = number == own + 1 and number > last_quoted + 1 and quoted[-1:] == [True]
            is_next |= number == own + 1 and number < last_quoted
            if (
                inside
                and not numbered["letter"]
                and (is_next or IS_CHANGED.match(words_of(rows, at, at + 3), numbered.end()))
            ):
                inside = False  # The closing mark was left out.
            own, last_quoted = (own, number) if inside else (number, 0)
        quoted.append(inside)
        if inside:
            words = " ".join([row.text, *(line for note in row.notes for line in note)])
            depth += words.count("“") - words.count("”")
            end = row.text[-12:]
            inside = not (SURELY_CLOSES_QUOTE.search(end) or (depth <= 0 and CLOSES_QUOTE.search(end)))
        elif LEADS_IN.search(row.text[-4:]):
            inside, depth = _quotes(rows, at + 1, words_of(rows, max(at - 4, 0), at + 1)[-330:]), 0
    return quoted


def _quotes(rows: list[Row], at: int, lead_in: str) -> bool:
    """Whether a lead-in announces words for another statute, and they start on this line."""
    if at == len(rows) or "follow" not in lead_in or not CHANGES.search(lead_in):
        return False
    starts = [rows[at].text, *(note[0] for row in rows[at : at + 2] for note in row.notes)]
    return any(re.match(OPEN_QUOTE, start) for start in starts) or bool(
        NEW_SECTIONS.search(lead_in) and not lead_in.rstrip(":-–— ").endswith("as follows")
    )


def quoted_sections(paragraphs: list[Paragraph]) -> list[Section]:
    """Return the whole sections that a section quotes, as far as their numbers rise in small steps."""
    passage = [paragraph for paragraph in paragraphs if paragraph.quoted]
    starts: list[tuple[int, re.Match[str]]] = []
    last = None
    for at, paragraph in enumerate(passage):
        if not paragraph.is_note and (found := QUOTED_NUMBER.match(paragraph.text)):
            number = int(found["number"]), found["letter"].upper()
            if not last or (last < number and number[0] <= last[0] + 2):
                starts.append((at, found))
                last = number
    sections = []
    for (start, found), end in zip(starts, [*(at for at, _ in starts[1:]), len(passage)], strict=False):
        rest = passage[start + 1 : end]
        while rest and end < len(passage) and (_is_heading(rest[-1]) or rest[-1].text.isupper()):
            rest.pop()
        above = passage[start - 1].text if start and _is_heading(passage[start - 1]) else ""
        text = "\n".join(filter(None, [found.string[found.end() :], *(paragraph.text for paragraph in rest)]))
        sections.append(
            Section(
                number=found["number"] + found["letter"].upper(),
                heading=(found["heading"] or above).strip("“\"‘'. ") or None,
                text=CLOSING_MARK.sub("", text),
            )
        )
    return sections


def _is_heading(paragraph: Paragraph) -> bool:
    return paragraph.is_note or may_be_heading(paragraph)
