"""Finding the text that a PDF holds but has covered up.

Geometry only nominates: a box may as well be a highlight, or the ground of a white heading. The page is
rendered with the text and without it, and a letter that changes no pixel cannot be seen.
"""

import re
from collections.abc import Callable, Iterator
from io import BytesIO
from operator import sub
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageChops, ImageFilter, ImageOps

from scaleqa_dagster.text.formats.page_objects import (
    WHITE,
    Box,
    Cover,
    PageObjects,
    Rendering,
    TextObject,
    address,
    enclosing,
    fill_colour,
    switched_off,
)

SCALE = 2  # Pixels a point, at which the thinnest stroke of a letter still shows.
# Grey levels, of 255.
DARK = 80
NO_CHANGE = 8
LEGIBLE_ON_DARK = 64
DISTINCT = 96  # Between a text's colour and its ground's, in the channel where they differ most.
FLAT = 40
LINE_REACH = 20  # Points above and below a line's two ends, within which all its letters lie.
WORD = re.compile(r"\S+")

LINE = re.compile(r"[^\r\n]+")
PAGE_NUMBER = re.compile(r"(?i)\W*(?:page)?\d{1,3}(?:of\d{1,3}|\Wpage)?\W*")

IsHeader = Callable[[str, str], bool]  # Given a line, and what of it is hidden.


class CoveredText(NamedTuple):
    """Indices into a page's text."""

    marked: set[int]
    blanked: set[int]  # Whole lines under a white box, which is as often a text box as a redaction.


def find_covered_text(
    objects: PageObjects, layer: pypdfium2.PdfTextPage, text: str, is_header: IsHeader
) -> CoveredText:
    """Find the characters of a page's `text` that lie unseen under a box, or are marked for redaction.

    Printers white out page numbers and running headers. Those hide nothing, and are left in the text.
    """
    if not objects.covers:
        return CoveredText(set(), set())
    covered = _covered_on_scan(objects, layer, text)
    whited_out = set()
    # The two kinds are tested apart, so that a label on a box does not pass for the words beneath it.
    for suspects, is_beneath in zip(_suspects(objects), (True, False), strict=True):
        for index, is_white in _unseen(objects, layer, text, suspects, is_beneath=is_beneath):
            covered.add(index)
            if is_white:
                whited_out.add(index)
    if marks := objects.redaction_marks:
        glyphs = _glyphs(layer, text, objects.texts)
        covered |= {index for index, box in glyphs if any(mark.holds(*box.centre) for mark in marks)}
    return _sorted_out(_without_strays(covered, text), whited_out, text, is_header)


def covers_part_of_a_scan(objects: PageObjects) -> bool:
    """Tell whether a black box or a redaction mark lies on an image, which is still whole in the file."""
    for position, cover in enumerate(objects.covers if objects.images else ()):
        if min(cover.colour or [0]) > DARK or not any(
            image.kind == "image"
            and image.box.area > 4 * cover.box.area
            and image.box.holds(*cover.box.centre)
            for image in objects.covers[:position][:50]
        ):
            continue
        levels = objects.preview.image.crop(objects.preview.pixels(cover.box)).histogram()
        if cover.kind == "mark" or (sum(levels) > 100 and sum(levels[:DARK]) > 0.8 * sum(levels)):
            return True
    return False


def solid_areas(image: Image.Image, scale: float) -> Image.Image | None:
    """Return a mask of the dark areas that are too broad for any letter, or None if there are none."""
    window = ImageFilter.BoxBlur((round(4 * scale), round(2 * scale)))
    # A morphological opening: erode the dark pixels, then dilate what is left.
    cores = image.point(lambda level: 255 * (level < DARK)).filter(window)
    if cores.getextrema()[1] < 250:  # type: ignore[operator]
        return None
    return (
        cores.point(lambda level: 255 * (level >= 250)).filter(window).point(lambda level: 255 * bool(level))
    )


def _suspects(objects: PageObjects) -> tuple[list[TextObject], list[TextObject]]:
    """The painted text that lies beneath a cover, and that which lies on one of perhaps its own colour."""
    beneath, above = {}, {}
    for order, (left, bottom, right, top), _, colour in objects.covers:
        is_white = colour and min(colour) >= WHITE
        # A line's shading touches the tails of the line above, hence the two points.
        for text in [
            text
            for text in (objects.texts[: int(order + 1)] if is_white else objects.texts)
            if (box := text.box).bottom < top - 2
            and box.top > bottom + 2
            and box.left < right
            and box.right > left
        ]:
            if address(text.handle) in objects.ocr_layer:
                continue
            if text.order < order:
                beneath[text.order] = text
            elif not colour or max(map(abs, map(sub, colour, fill_colour(text.handle)))) < DISTINCT:
                above[text.order] = text
    return [*beneath.values()], [text for order, text in above.items() if order not in beneath]


def _unseen(
    objects: PageObjects,
    layer: pypdfium2.PdfTextPage,
    text: str,
    suspects: list[TextObject],
    *,
    is_beneath: bool,
) -> Iterator[tuple[int, bool]]:
    """Each of the suspects' characters that changes no pixel, and whether the page is white there."""
    if not suspects:
        return
    region = enclosing(suspect.box for suspect in suspects)
    with switched_off(suspects):
        ground = Rendering(objects.page, SCALE, region, colour=True)
    if not is_beneath and all(_stands_out(suspect, ground) for suspect in suspects):
        return
    change = ImageChops.difference(Rendering(objects.page, SCALE, region, colour=True).image, ground.image)
    for index, box in _glyphs(layer, text, suspects):
        if not any(cover.box.holds(*box.centre) for cover in objects.covers):
            continue
        # A hasty box leaves the tops and tails of letters showing, so their middles are looked at.
        area = ground.pixels(_middle(box) if text[index].isalnum() else box)
        lightest = _levels(ground.image, area)[1]
        contrast = max(_levels(band, None)[1] for band in change.crop(area).split())
        is_unseen = contrast < (LEGIBLE_ON_DARK if lightest < DARK else NO_CHANGE)
        # White text on a white ground is a spacer, and no attempt to hide anything.
        if is_unseen and (is_beneath or lightest < WHITE):
            yield index, lightest >= WHITE


def _stands_out(text: TextObject, ground: Rendering) -> bool:
    """Whether text is far darker or lighter than everything behind it."""
    level = _levels(Image.new("RGB", (1, 1), fill_colour(text.handle)), None)[0]
    darkest, lightest = _levels(ground.image, ground.pixels(text.box))
    return not darkest - LEGIBLE_ON_DARK < level < lightest + LEGIBLE_ON_DARK


def _glyphs(layer: pypdfium2.PdfTextPage, text: str, owners: list[TextObject]) -> Iterator[tuple[int, Box]]:
    addresses = {address(owner.handle) for owner in owners}
    region = enclosing(owner.box for owner in owners) if owners else Box(0, 0, 0, 0)
    for line in LINE.finditer(text):
        ends = enclosing(Box(*layer.get_charbox(index)) for index in (line.start(), line.end() - 1))
        if ends.bottom > region.top + LINE_REACH or ends.top < region.bottom - LINE_REACH:
            continue
        for index in range(*line.span()):
            if (
                not text[index].isspace()
                and address(pdfium.FPDFText_GetTextObject(layer, index)) in addresses
            ):
                yield index, Box(*layer.get_charbox(index))


def _is_pale_photograph(objects: PageObjects) -> bool:
    """Whether the page is only JPEGs with no black area. Their thumbnails decode far faster than a page."""
    if len(objects.images) < len(objects.covers):
        return False
    for image in objects.page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        if image.get_filters() != ["DCTDecode"]:
            return False
        try:
            with Image.open(BytesIO(image.get_data()), formats=["JPEG"]) as jpeg:
                jpeg.draft("L", (1, 1))
                jpeg.thumbnail((300, 300), Image.Resampling.BOX)
                if jpeg.mode != "L":
                    return False
                inside = ImageOps.crop(jpeg, min(jpeg.size) // 25)  # A scan's edges are often black.
                if _levels(inside.filter(ImageFilter.BoxBlur(1)), None)[0] < DARK:
                    return False
        except (OSError, Image.DecompressionBombError):
            return False
    return True


def _covered_on_scan(objects: PageObjects, layer: pypdfium2.PdfTextPage, text: str) -> set[int]:
    """An OCR layer is never seen, so it counts as covered where the picture shows no words either."""
    recognised = [*objects.ocr_layer.values()]
    if not recognised or _is_pale_photograph(objects):
        return set()
    preview = objects.preview
    solid = solid_areas(preview.image, preview.scale)
    patches = [cover.box for cover in objects.covers if _is_blank_patch(cover, objects)]
    if not solid and not patches:
        return set()

    def is_covered(box: Box) -> bool:
        x, y = box.centre
        on_black = solid and solid.getpixel(preview.pixels(Box(x, y, x, y))[:2])
        return bool(on_black) or any(patch.holds(x, y) for patch in patches)

    covered = {index for index, box in _glyphs(layer, text, recognised) if is_covered(box)}
    # OCR reads a letter or two into a scan's black edge.
    words = (range(*word.span()) for word in WORD.finditer(text))
    has_a_word = any(sum(index in covered and text[index].isalnum() for index in word) > 2 for word in words)
    return covered if has_a_word else set()


def _is_blank_patch(cover: Cover, objects: PageObjects) -> bool:
    """Whether a shape or an annotation is of one colour throughout, and so hides the scan beneath it."""
    if cover.kind == "image":
        return False
    left, bottom, right, top = cover.box
    darkest, lightest = _levels(
        objects.preview.image, objects.preview.pixels(Box(left + 1.5, bottom + 1.5, right - 1.5, top - 1.5))
    )
    return lightest - darkest < FLAT


def _middle(box: Box) -> Box:
    across, up = 0.15 * (box.right - box.left), 0.25 * (box.top - box.bottom)
    return Box(box.left + across, box.bottom + up, box.right - across, box.top - up)


def _levels(image: Image.Image, area: tuple[int, int, int, int] | None) -> tuple[int, int]:
    """The darkest and the lightest grey in an area."""
    return image.crop(area).convert("L").getextrema()  # type: ignore[return-value]


def _without_strays(covered: set[int], text: str) -> set[int]:
    """Keeps the words that lost two letters or all of them. A box's edge may clip one of its neighbour's."""
    kept: set[int] = set()
    has_letters = False
    for word in WORD.finditer(text) if covered else ():
        letters = [index for index in range(*word.span()) if text[index].isalnum()]
        lost = sum(index in covered for index in letters)
        if lost >= min(2, len(letters)):
            kept |= covered.intersection(range(*word.span()))
            has_letters |= bool(lost)
    return kept if has_letters else set()


def _sorted_out(covered: set[int], whited_out: set[int], text: str, is_header: IsHeader) -> CoveredText:
    blanked: set[int] = set()
    for line in LINE.finditer(text) if whited_out else ():
        characters = {index for index in range(*line.span()) if not text[index].isspace()}
        lost = characters & covered
        if not lost or not lost <= whited_out:
            continue
        hidden = "".join(text[index] for index in sorted(lost))
        is_number = len(hidden) < 20 and PAGE_NUMBER.fullmatch(hidden)
        is_whole = lost == characters
        if (is_whole and is_number) or ((is_whole or is_number) and is_header(line[0], hidden)):
            covered = covered - lost
        elif is_whole:
            covered, blanked = covered - lost, blanked | lost
    return CoveredText(covered, blanked)
