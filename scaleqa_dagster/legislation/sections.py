"""Builds a statute's sections and schedules from its lines."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from scaleqa_dagster.legislation.headings import find_headings_in_text, take_divisions
from scaleqa_dagster.legislation.models import Schedule, Section, Subsection
from scaleqa_dagster.legislation.numbering import SCHEDULE, find_starts
from scaleqa_dagster.legislation.paragraphs import Draft, Paragraph, Paragraphs
from scaleqa_dagster.legislation.patterns import FOOTNOTE, TAG
from scaleqa_dagster.legislation.quotations import find_quoted, quoted_sections
from scaleqa_dagster.legislation.rows import Row

SUBSECTION = re.compile(r"\( ?(\d{1,2}) ?([A-Za-z]?) ?\)")
NAMED_TAG = re.compile(r"\[?§? ?\d{1,2}(?:th)?[,.] ?\d{1,2} ?\S{0,3} Amendment\b\.?\]?")
SERVED_SECTION = re.compile(r"[\[(]Sections? .{1,30}[\])]")
LONGEST_STUB = 150  # Of the notice that stands for a repealed section.
REPEALED = re.compile(r"(?i)[\W\d]*(?:(?:this )?section \w* ?(?:is |was )?)?(?:repealed|omitted)\b")


@dataclass
class Body:
    """A statute's parts."""

    preamble: str  # Everything before the first section.
    sections: list[Section] = field(default_factory=list)
    schedules: list[Schedule] = field(default_factory=list)
    own_words: dict[str, str] = field(
        default_factory=dict
    )  # Each section without the passages that it quotes.
    quoted: dict[str, list[Section]] = field(default_factory=dict)  # The sections in those passages.


def read_body(rows: list[Row], paged: bool) -> Body:
    """Split a statute's lines into its preamble, sections and schedules."""
    quoted = find_quoted(rows)
    starts = find_starts(rows, quoted)
    if not starts:
        return Body("")
    after = range(starts[-1].row + 1, len(rows))
    schedules = [at for at in after if SCHEDULE.match(rows[at].text) and not quoted[at]]
    text = Paragraphs(rows, quoted)
    # The section that a schedule serves may be noted above its name.
    last = [at - bool(SERVED_SECTION.fullmatch(rows[at - 1].text)) for at in schedules[:1]]
    ends = [*(start.row for start in starts[1:]), *last, len(rows)]
    drafts = [text.draft(start, end) for start, end in zip(starts, ends, strict=False)]
    preamble = [each for each in text.between(0, starts[0].row) if each.text]
    body = Body("\n".join(paragraph.text for paragraph in preamble))
    blocks = [preamble, *(draft.paragraphs for draft in drafts)]
    find_headings_in_text(drafts, blocks)
    # What heads a Part stands at the end of the section before it, so all are taken off first.
    for start, draft, division in zip(starts, drafts, take_divisions(blocks[:-1]), strict=True):
        page = rows[start.row].line.page + 1 if paged else None
        body.sections.append(_section(start.label, draft, page, division))
        own = (each.text for each in draft.paragraphs if not (each.quoted or each.is_note))
        body.own_words[start.label] = "\n".join(own)
        body.quoted[start.label] = quoted_sections(draft.paragraphs)
    for at, end in pairwise([*schedules, len(rows)]):
        name = SCHEDULE.split(rows[at].text)[-1]
        words = [name.strip(" .*"), *(paragraph.text for paragraph in text.between(at + 1, end))]
        body.schedules.append(
            Schedule(
                name=rows[at].text.removesuffix(name),
                text="\n".join(filter(None, words)),
                page=rows[at].line.page + 1 if paged else None,
            )
        )
    return body


def _section(number: str, draft: Draft, page: int | None, division: str | None) -> Section:
    notes = [draft.heading, *(each for each in draft.paragraphs if each.is_note and not each.quoted)]
    named_tags = [tag.strip("[]. ") for note in notes for tag in NAMED_TAG.findall(note.text)]
    for note in notes:
        note.text = NAMED_TAG.sub("", note.text).strip()
    tags = {
        (tag.number, tag.year, tag.section): tag
        for each in (draft.heading, *draft.paragraphs)
        for tag in each.tags
    }
    footnotes = [note.text for note in notes[1:] if FOOTNOTE.match(note.text)]
    paragraphs = [each for each in draft.paragraphs if each.text and each.text not in footnotes]
    heading = draft.heading.text
    text = "\n".join(paragraph.text for paragraph in paragraphs) or heading
    is_repealed = len(text) < LONGEST_STUB and bool(REPEALED.match(TAG.sub("", text)))
    return Section(
        number=number,
        heading=None if is_repealed and REPEALED.match(heading) else heading.strip("|.,· ") or None,
        text=text,
        page=page,
        division=division,
        subsections=_subsections(paragraphs),
        tags=list(tags.values()),
        named_tags=list(dict.fromkeys(named_tags)),
        footnotes=footnotes,
        repealed=is_repealed,
    )


def _subsections(paragraphs: list[Paragraph]) -> list[Subsection]:
    """Subsections start with the section's first words. A list of (1), (2) after a lead-in is none."""
    starts: list[tuple[str, int]] = []
    last, offset = (0, ""), 0
    for paragraph in paragraphs:
        found = None if paragraph.quoted or paragraph.is_note else SUBSECTION.match(paragraph.text)
        number = (int(found[1]), found[2].upper()) if found else last
        if last < number and number[0] <= last[0] + 2:
            starts.append((f"{number[0]}{number[1]}", offset))
            last = number
        elif not starts and not paragraph.is_note:
            return []
        offset += len(paragraph.text) + 1
    ends = [*(start for _, start in starts[1:]), offset]
    return [
        Subsection(number=number, start=start, end=end - 1)
        for (number, start), end in zip(starts, ends, strict=False)
    ]
