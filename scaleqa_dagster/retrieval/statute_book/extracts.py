"""Cuts a section into passages to rank, and grows one into a quote that keeps its lead-in and provisos."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from scaleqa_dagster.retrieval.statute_book.models import HeldSection, Wording, as_changed

LEFT_OUT = "…"
PASSAGE_WORDS = 90
QUOTED_WHOLE = 170  # A section, or else a subsection, of up to so many words is quoted whole.

_SUBSECTION = re.compile(r"\((\d{1,2}[A-Z]?)\)")
_ITEM = re.compile(r"\(?(?:[a-z]{1,2}|[ivxl]{1,5})\)|[“\"‘']|[A-Z][a-z]+ly\b")
_DEFINITION = re.compile(r"[“\"‘'][^”\"’]{1,60}[”\"’']")
_PROVISO = re.compile(r"(?i)provided\b")
_ASIDE = re.compile(r"(?i)(?:illustrations?|explanations?|exceptions?)\b")
_ILLUSTRATION = re.compile(r"(?i)illustrations?\b")
_LEFT_OPEN = re.compile(r"[-–—:]\s*$")
_HAS_A_VERB = re.compile(r"\b(?:shall|may|is said|means|commits)\b")
_REPEALS = re.compile(r"(?i)\brepeal|\bomission of (?:sub|para)|substitution,? for (?:sub|para)")


class Passage(NamedTuple):
    """A run of paragraphs in one of a section's wordings."""

    wording: int  # Its place among `wordings_of`.
    first: int
    end: int


def wordings_of(section: HeldSection) -> list[Wording | None]:
    """Give the last whole text, and then the words of each amendment that it does not show."""
    amendments = [as_changed(each, each.words.text) for each in section.unapplied if each.words]
    return [] if section.is_repealed else [section.latest, *amendments]


def passages_of(section: HeldSection) -> Iterator[tuple[Passage, str]]:
    """Yield the passages that may still be law, each with its text after the words that lead in to it."""
    for place, wording in enumerate(wordings_of(section)):
        lines = wording.text.split("\n") if wording else []
        for block in _blocks(lines):
            if is_displaced(section, place, subsection_at(lines, block.start)):
                continue
            for first, end in _windows(lines, block):
                lead_in = [] if first == block.start or _ASIDE.match(lines[first]) else [lines[block.start]]
                text = " ".join([*(" ".join(each.split()[:40]) for each in lead_in), *lines[first:end]])
                yield Passage(place, first, end), text


def is_displaced(section: HeldSection, wording: int, subsection: str | None) -> bool:
    """Say whether a later amendment may have repealed words of a subsection in one of the wordings."""
    return any(
        each.words and _REPEALS.search(each.words.text) and (wording or each.touches(subsection))
        for each in section.unapplied[wording:]
    )


def subsection_at(lines: Sequence[str], line: int) -> str | None:
    """Give the number of the subsection that holds a paragraph."""
    numbered = _SUBSECTION.match(lines[block_at(lines, line).start])
    return numbered[1] if numbered else None


def block_at(lines: Sequence[str], line: int) -> range:
    """Give the paragraphs of the subsection that holds one, or all if the section has no subsections."""
    return next(block for block in _blocks(lines) if line in block)


def is_item(line: str) -> bool:
    """Say whether a paragraph is an item of a list, and no definition."""
    return bool(_ITEM.match(line)) and not _DEFINITION.match(line)


def depth_of(line: str) -> int:
    """Give how far a printer indents a paragraph: not for a subsection, once for (a) and twice for (ii)."""
    return 2 if re.match(r"\((?:i|[ivx]{2,5}|v)\)", line) else int(bool(re.match(r"\([a-z]{1,2}\)", line)))


def subsection_lines(lines: Sequence[str], number: str) -> range | None:
    """Give the paragraphs of a subsection."""
    return next((block for block in _blocks(lines) if lines[block.start].startswith(f"({number})")), None)


def quoted_lines(lines: Sequence[str], first: int, end: int, whole: bool) -> list[int]:
    """Choose the paragraphs to quote for a passage: all, or its subsection, or what governs and limits it."""
    if whole and _length(lines) <= QUOTED_WHOLE:
        return list(range(len(lines)))
    block = block_at(lines, first)
    if _length(lines[block.start : block.stop]) <= QUOTED_WHOLE:
        kept = set(block)
    else:
        while end < block.stop and _LEFT_OPEN.search(lines[end - 1]):  # A list is quoted with its items.
            end += 1
            while end < block.stop and is_item(lines[end]):
                end += 1
        opening = [at for at in range(block.start, first) if _LEFT_OPEN.search(lines[at])]
        kept = {
            block.start,
            *opening[-1:] * is_item(lines[first]),
            *range(first, end),
            *_operative(lines, block),
        }
        if is_item(lines[first]) and not _HAS_A_VERB.search(lines[block.start]):
            # The words that close a list are often printed in one paragraph with its last item.
            kept.update(
                [
                    at
                    for at in range(end, block.stop)
                    if _ITEM.match(lines[at]) and _HAS_A_VERB.search(lines[at])
                ][:1]
            )
    if block.start and _LEFT_OPEN.search(lines[0]) and not _SUBSECTION.match(lines[0]):
        kept.add(0)
    return sorted(kept)


def join_lines(lines: Sequence[str], kept: Sequence[int]) -> str:
    """Join some paragraphs, with a mark wherever others are left out."""
    parts = []
    for before, at in pairwise([-1, *kept, len(lines)]):
        parts += [LEFT_OUT] * (at > before + 1) + list(lines[at : at + 1])
    return "\n".join(parts)


def _operative(lines: Sequence[str], block: range) -> Iterator[int]:
    """The provisos with their items, and the words that close a list, as in "shall be punished with"."""
    in_proviso = in_definition = False
    for at in block:
        if _ASIDE.match(lines[at]):
            return
        in_definition |= bool(_DEFINITION.match(lines[at]))
        in_proviso = not _DEFINITION.match(lines[at]) and (in_proviso or bool(_PROVISO.match(lines[at])))
        if in_proviso or not (in_definition or _ITEM.match(lines[at])):
            yield at


def _blocks(lines: Sequence[str]) -> list[range]:
    """The subsections. Numbers that come after an explanation or an illustration are its own."""
    starts, last, in_aside = [0], 0, False
    for at, line in enumerate(lines):
        if numbered := _SUBSECTION.match(line):
            number = int(re.sub(r"\D", "", numbered[1]))
            if at and (number > last > 0 if in_aside else number >= last):
                starts.append(at)
                in_aside = False
            last = number if starts[-1] == at else last
        in_aside |= bool(_ASIDE.match(line))
    return [range(start, end) for start, end in pairwise([*starts, len(lines)]) if start < end]


def _windows(lines: Sequence[str], block: range) -> Iterator[tuple[int, int]]:
    """Runs of paragraphs. A definition stands alone, and illustrations, which state no rule, are left out."""
    first, in_illustration = block.start, False
    for at in [*block[1:], block.stop]:
        line = lines[at] if at < block.stop else ""
        is_a_break = not line or _ASIDE.match(line) or _DEFINITION.match(line) or _PROVISO.match(line)
        if is_a_break or _length(lines[first : at + 1]) > PASSAGE_WORDS:
            if not in_illustration:
                yield first, at
            first = at
            in_illustration = bool(_ILLUSTRATION.match(line)) if _ASIDE.match(line) else in_illustration


def _length(lines: Sequence[str]) -> int:
    return sum(line.count(" ") + 1 for line in lines)
