"""Finds the headings that stand in the text: those of Parts and Chapters, and those of sections."""

import re

from scaleqa_dagster.legislation.paragraphs import Draft, Paragraph
from scaleqa_dagster.legislation.patterns import DIVISION, LABEL, VERB

RUN_IN_HEADING = re.compile(r"(?P<heading>[A-Z].{2,200}?)(?:\. ?[—–-]{1,2} ?(?=[(A-Z])|\.?$)")
UNFINISHED = re.compile(r"(?i)(?:\b(?:of|and|the|to|in|for|or|by|&)|,|.{45})$")
LONGEST_HEADING = 250
LONGEST_TITLE = 70  # Of a heading that is not in capitals.


def find_headings_in_text(drafts: list[Draft], blocks: list[list[Paragraph]]) -> None:
    """Where there is no margin, headings stand above their numbers or after them, all in the same way."""
    bare = [(draft, above) for draft, above in zip(drafts, blocks, strict=False) if not draft.heading.text]
    if len(bare) < len(drafts) / 3:
        return
    above = [(draft, block) for draft, block in bare if block and may_be_heading(block[-1])]
    after = [
        (draft, found)
        for draft, _ in bare
        if draft.paragraphs
        and (found := RUN_IN_HEADING.match(draft.paragraphs[0].text))
        and (len(draft.paragraphs) > 1 or found.end() < len(found.string))
        and found["heading"][-1] not in ":-–—,"
    ]
    if max(len(above), len(after)) < 0.6 * len(bare):
        return
    if len(above) >= len(after):
        # Text copied from a PDF has the notes of one margin after their sections, where they would mislead.
        if any(
            draft is not drafts[0] and block[-1].text.startswith("Short title") for draft, block in above[:2]
        ):
            return
        for draft, block in above:
            heading = block.pop()
            draft.heading.text = heading.text
            draft.heading.tags += heading.tags
        return
    for draft, found in after:
        draft.heading.text, draft.paragraphs[0].text = found["heading"], found.string[found.end() :]
        if not draft.paragraphs[0].text:
            draft.heading.tags += draft.paragraphs.pop(0).tags


def may_be_heading(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph has the form of a section's heading."""
    text = paragraph.text
    is_sentence = re.search(r"\b(?:shall|means|hereby|enacted)\b", text) or text[-1] in ":;”"
    return len(text) < LONGEST_HEADING and not (
        is_sentence or text.isupper() or text[0].islower() or text[0] == "[" or LABEL.match(text)
    )


def take_divisions(blocks: list[list[Paragraph]]) -> list[str | None]:
    """Take the headings of Parts, Chapters and groups off the blocks' ends, and name what follows each."""
    names: list[str | None] = []
    current: dict[str, str] = {}  # The outer kind comes first.
    for block in blocks:
        start = _headings_start(block)
        headings = [paragraph.text for paragraph in block[start:] if not paragraph.is_note]
        del block[start:]
        for at, heading in enumerate(headings):
            mark = DIVISION.match(heading)
            # Before the first section, "CHAPTER 19" is the statute's own place in the Enactments.
            if not mark or not (names or mark["numeral"] in ("I", "1")):
                continue
            kind = mark["kind"].upper()
            if kind == next(iter(current), None):
                current = {}
            name = _division_name([heading[mark.end() :], *headings[at + 1 :]])
            current[kind] = f"{mark['kind']} {mark['numeral']}" + (f": {name}" if name else "")
        names.append(", ".join(current.values()) or None)
    return names


def _division_name(lines: list[str]) -> str:
    """The lines of a heading, without the heading of the first group of sections under it."""
    name = ""
    for line in lines:
        if DIVISION.match(line) or (name and not UNFINISHED.search(name)):
            break
        name = f"{name} {line}".strip(" .:-–—")
    return name


def _headings_start(block: list[Paragraph]) -> int:
    start = len(block)
    for at in reversed(range(1, len(block))):
        text, above = block[at].text, block[at - 1].text
        if block[at].quoted or len(text) > LONGEST_HEADING or (text[0] == "(" and not text[3:].isupper()):
            break
        is_capitals = sum(map(str.isupper, text)) > 0.7 * sum(map(str.isalpha, text)) > 2
        is_title = (
            len(text) < LONGEST_TITLE and text[0].isupper() and text[-1].isalpha() and not VERB.search(text)
        )
        is_title = is_title and not text.startswith(("Explanation", "Illustration", "Repealed"))
        if DIVISION.fullmatch(text) or is_capitals or (is_title and above.endswith(".")):
            start = at
        elif not (is_title or block[at].is_note or DIVISION.match(above)):
            break
    return start
