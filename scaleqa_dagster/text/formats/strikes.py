"""Finding the words that a PDF page has struck through. Read as text, a struck "not" would reverse a rule."""

from collections.abc import Iterable
from itertools import takewhile

from scaleqa_dagster.text.formats.page_objects import Box, enclosing
from scaleqa_dagster.text.formats.text_layer import TextLayer

LOWEST, HIGHEST = 0.15, 0.5  # In type sizes above the baseline. An underline lies below it.
REACH = 12  # Points from a rule, within which lies the middle of each letter that it strikes.
LEAST_FILLED = 0.7  # Of a rule's length, by letters. A border that crosses some text runs on past it.


def find_struck_text(rules: Iterable[Box], layer: TextLayer) -> set[int]:
    """Find the characters of a page's text through which one of its rules runs."""
    return {index for rule in rules for index in _struck_by(rule, layer)}


def _struck_by(rule: Box, layer: TextLayer) -> list[int]:
    left, bottom, right, top = rule
    is_level = right - left > top - bottom
    along, across = (0, REACH) if is_level else (REACH, 0)
    reach = Box(left - along, bottom - across, right + along, top + across)

    def is_struck(index: int) -> bool:
        return layer.text[index] == " " or (
            reach.holds(*Box(*layer.handle.get_charbox(index)).centre)
            and LOWEST < layer.height_above_baseline(index, *rule.centre) < HIGHEST
        )

    if (nearest := layer.handle.get_index(*rule.centre, x_tol=REACH, y_tol=REACH)) is None:
        return []
    sides = range(nearest, -1, -1), range(nearest + 1, len(layer.text))
    struck = [index for side in sides for index in takewhile(is_struck, side) if layer.text[index].strip()]
    if not any(layer.text[index].isalnum() for index in struck):
        return []
    letters = enclosing(Box(*layer.handle.get_charbox(index)) for index in struck)
    filled = (
        (letters.right - letters.left) / (right - left)
        if is_level
        else (letters.top - letters.bottom) / (top - bottom)
    )
    return struck if filled >= LEAST_FILLED else []
