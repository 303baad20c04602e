"""The `[n]` marks by which an answer's text points at its sources."""

import re
from collections.abc import Sequence

_MARK = re.compile(r"(?P<space> ?)\[(?P<numbers>\d{1,2}(?: ?[,;–-] ?\d{1,2}){0,19})\]")
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")


def cited_sources(text: str) -> set[int]:
    """Give the numbers that the text's marks name, as in `[1]`, `[1, 3]` or `[1-3]`."""
    return {number for mark in _MARK.finditer(text) for number in _numbers(mark)}


def renumber(text: str, stays: Sequence[bool], gone: str = "") -> str:
    """Make the marks follow their sources, where only those that `stays` flags are left.

    A mark whose sources have all gone becomes `gone`. One that named no source is left alone.
    """

    def moved(mark: re.Match[str]) -> str:
        old = _numbers(mark)
        if not old or not all(1 <= number <= len(stays) for number in old):
            return mark[0]
        new = [sum(stays[:number]) for number in old if stays[number - 1]]
        if new == old:
            return mark[0]
        written = f"[{', '.join(map(str, new))}]" if new else gone
        return written and mark["space"] + written

    return _MARK.sub(moved, text)


def _numbers(mark: re.Match[str]) -> list[int]:
    ranges = _RANGE.findall(mark["numbers"])
    return [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]
