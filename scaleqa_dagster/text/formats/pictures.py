"""Pictures of text on a page that has real text too: a pasted scan, or a scan with a typed stamp."""

import math
from collections.abc import Iterable
from dataclasses import replace

from PIL import Image, ImageDraw

from scaleqa_dagster.text.formats.page_objects import (
    SCAN_SHARE,
    Box,
    PageObjects,
    Rendering,
    enclosing,
    switched_off,
)
from scaleqa_dagster.text.lines import A4_HEIGHT, Line, Page, measure_gaps, median_font_size

# A crest, a seal or a signature is smaller. One pasted line of text is not.
MIN_PICTURE_WIDTH = 0.3  # Of the page's shorter side.
MIN_PICTURE_SHARE = 0.008
MIN_INK = 150  # Pixels of the preview: about three words.
BANNER_HEIGHT = 30  # Points.
FULL_LAYER = 20  # Text objects. An unseen header and footer are fewer.
MARGIN_SHARE = 0.15  # Of the page's height, at the top and at the bottom.


def has_unread_picture(objects: PageObjects) -> bool:
    """Tell whether the page's images show ink for which no OCR layer accounts."""
    if objects.image_share < MIN_PICTURE_SHARE or not _pictures(objects):
        return False
    if not objects.ocr_layer:
        with switched_off(objects.texts):
            return (
                _ink(
                    _masked(Rendering(objects.page, 1, enclosing(_pictures(objects))), _pictures(objects), ())
                )
                > MIN_INK
            )
    layer = enclosing(text.box for text in objects.ocr_layer.values())
    if len(objects.ocr_layer) > FULL_LAYER and layer.area > 0.3 * sum(box.area for box in _pictures(objects)):
        return False
    # Beside an OCR layer, signatures, seals and the paper's edges always leave some ink.
    preview = objects.preview
    unread = _ink(_masked(preview, _pictures(objects), (text.box for text in objects.texts)))
    return unread > max(MIN_INK, 0.5 * _ink(_masked(preview, _pictures(objects), ())))


def render_pictures(objects: PageObjects, long_side: int) -> Rendering:
    """Render only the page's pictures, without the words that it holds as text or marks for redaction."""
    with switched_off(objects.texts):
        rendering = Rendering(objects.page, long_side / max(objects.page.get_size()))
    read = [text.box for text in objects.ocr_layer.values()]
    rendering.image = _masked(rendering, _pictures(objects), read)
    black_out(rendering, objects.redaction_marks)
    return rendering


def black_out(rendering: Rendering, boxes: Iterable[Box]) -> None:
    """Paint boxes black in a rendering, so that OCR cannot read what they hold."""
    for box in boxes:
        ImageDraw.Draw(rendering.image).rectangle(rendering.pixels(box), fill=0)


def merge_recognised(
    typed: Page, recognised: Page, rendering: Rendering, objects: PageObjects
) -> tuple[Page, Page]:
    """Return the lines of a page's pictures among its typed lines, and apart from them a scan's typed stamp.

    `recognised` is measured from the top left of the page as it is shown, scaled to A4.
    """
    # The text layer measures along the direction of writing, which is how the page is shown.
    angle = math.radians(objects.page.get_rotation())
    x, y = rendering.positions.to_page(0, 0)
    left, top = x * math.cos(angle) + y * math.sin(angle), x * math.sin(angle) - y * math.cos(angle)
    placed = [_placed(line, max(objects.page.get_size()) / A4_HEIGHT, left, top) for line in recognised]
    placed = [line for line in placed if not any(_repeats(line, other) for other in typed)]

    stamp: Page = []
    if objects.image_share > SCAN_SHARE and not objects.ocr_layer:
        height = objects.page.get_height()
        is_inside = [MARGIN_SHARE < (line.baseline - top) / height < 1 - MARGIN_SHARE for line in typed]
        if not any(is_inside) and any(
            MARGIN_SHARE < (line.baseline - top) / height < 1 - MARGIN_SHARE for line in placed
        ):
            stamp, typed = typed, []
    if len(typed) > len(placed):
        # OCR's sizes are rough, and a small one would pass for a footnote's.
        placed = [replace(line, size=median_font_size(typed)) for line in placed]
    lines: Page = []
    waiting = placed[::-1]
    for line in typed:
        while waiting and waiting[-1].baseline < line.baseline:
            lines.append(waiting.pop())
        lines.append(line)
    lines += waiting[::-1]
    measure_gaps(lines)
    return lines, stamp


def _pictures(objects: PageObjects) -> list[Box]:
    boxes = [image.box for image in objects.images]
    if objects.image_share > SCAN_SHARE:  # It may come in tiles.
        return boxes
    narrowest = MIN_PICTURE_WIDTH * min(objects.page.get_size())
    return [
        box
        for box in boxes
        if max(box.right - box.left, box.top - box.bottom) > narrowest and not _is_banner(box, objects)
    ]


def _is_banner(box: Box, objects: PageObjects) -> bool:
    """Whether an image is a strip behind a typed header or footer."""
    return box.top - box.bottom < BANNER_HEIGHT and any(box.holds(*text.box.centre) for text in objects.texts)


def _masked(rendering: Rendering, kept: Iterable[Box], erased: Iterable[Box]) -> Image.Image:
    mask = Image.new("L", rendering.image.size, 0)
    draw = ImageDraw.Draw(mask)
    for box in kept:
        draw.rectangle(rendering.pixels(box), fill=255)
    for left, bottom, right, top in erased:
        draw.rectangle(rendering.pixels(Box(left - 2, bottom - 2, right + 2, top + 2)), fill=0)
    image = rendering.image
    levels = image.histogram(mask)
    paper = max(range(128, 256), key=lambda level: (levels[level], level))
    return Image.composite(image, Image.new("L", image.size, paper), mask)


def _ink(image: Image.Image) -> int:
    levels = image.histogram()
    paper = max(range(128, 256), key=levels.__getitem__)
    return sum(levels[: paper - 70])


def _placed(line: Line, factor: float, left: float, top: float) -> Line:
    return replace(
        line,
        left=left + line.left * factor,
        right=left + line.right * factor,
        baseline=top + line.baseline * factor,
        size=line.size * factor,
        cells=[_placed(cell, factor, left, top) for cell in line.cells],
    )


def _repeats(line: Line, typed: Line) -> bool:
    """Whether a picture's line was also typed on top of it."""
    words = line.text.split()
    return abs(line.baseline - typed.baseline) < typed.size and 2 * sum(
        word in typed.text for word in words
    ) > len(words)
