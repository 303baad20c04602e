"""What a PDF page draws besides its text, in the order of painting, and how the page then looks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import addressof, c_float, c_int, c_uint
from functools import cached_property
from math import inf
from typing import Any, Literal, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image

Handle = Any  # PDFium's pointer to a page object.

THINNEST_COVER = 3  # Points. Anything thinner is a rule, an underline or a border.
SCAN_SHARE = 0.7  # Of the page. Images that fill this much are a scan.
MAX_RENDER_PIXELS = 3000
WHITE = 240  # A level of 255.
_EDGES = c_float(), c_float(), c_float(), c_float()  # Reused, since PDFium runs on one thread.
UNPAINTED = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)


class Box(NamedTuple):
    """A rectangle in the page's own coordinates, which run up from the bottom left."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        """The area in square points."""
        return (self.right - self.left) * (self.top - self.bottom)

    @property
    def centre(self) -> tuple[float, float]:
        """The middle point."""
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, x: float, y: float) -> bool:
        """Tell whether a point lies inside."""
        return self.left <= x <= self.right and self.bottom <= y <= self.top


def enclosing(boxes: Iterable[Box]) -> Box:
    """Return the smallest box around some boxes."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


class Cover(NamedTuple):
    """Something opaque enough to hide text. A "mark" is a redaction that was marked and never applied."""

    order: float
    box: Box
    kind: Literal["shape", "image", "annotation", "mark"]
    colour: tuple[int, int, int] | None = None  # Known only for a filled shape.


class TextObject(NamedTuple):
    """A string that the page draws in one go."""

    order: int
    box: Box
    handle: Handle


class Rendering:
    """A page, or a region of it, as pixels, with the way from its coordinates to theirs."""

    def __init__(
        self, page: pypdfium2.PdfPage, scale: float, region: Box | None = None, *, colour: bool = False
    ) -> None:
        self.scale = min(scale, MAX_RENDER_PIXELS / max(page.get_size()))
        crop = _margins_around(region, page, 4 / self.scale) if region else (0, 0, 0, 0)
        bitmap = page.render(scale=self.scale, crop=crop, grayscale=not colour)
        self.image: Image.Image = bitmap.to_pil().convert("RGB" if colour else "L")
        self.positions = bitmap.get_posconv(page)

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """Return a box's left, top, right and bottom in the image. It is never less than one pixel."""
        corners = self.positions.to_bitmap(box.left, box.top), self.positions.to_bitmap(box.right, box.bottom)
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(*corners, strict=True))
        width, height = self.image.size
        left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
        return left, top, max(min(right, width), left + 1), max(min(bottom, height), top + 1)


class PageObjects:
    """A page's covers, rules and text objects, those inside forms included."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.page = page
        self.covers: list[Cover] = []
        self.rules: list[Box] = []  # Thin straight lines that can be seen.
        self.shapes = 0  # Paths of any size.
        self._texts: list[tuple[Handle, pypdfium2.PdfMatrix | None]] = []
        raw = page.raw
        self._collect(
            [pdfium.FPDFPage_GetObject(raw, index) for index in range(pdfium.FPDFPage_CountObjects(raw))]
        )
        self._add_annotations()
        self.images = [cover for cover in self.covers if cover.kind == "image"]
        self.redaction_marks = [cover.box for cover in self.covers if cover.kind == "mark"]

    @cached_property
    def image_share(self) -> float:
        """The share of the page that images fill."""
        width, height = self.page.get_size()
        return sum(image.box.area for image in self.images) / max(width * height, 1)

    @cached_property
    def texts(self) -> list[TextObject]:
        """The text objects, each beneath the covers of a higher order."""
        return [
            TextObject(order, _bounds(handle, matrix), handle)
            for order, (handle, matrix) in enumerate(self._texts)
        ]

    @cached_property
    def ocr_layer(self) -> dict[int, TextObject]:
        """The text that an earlier OCR left unpainted or put beneath its scan, by `address`."""
        if not self.images:
            return {}
        scans = self.images if self.image_share > SCAN_SHARE else []
        return {
            address(text.handle): text
            for text in self.texts
            if pdfium.FPDFTextObj_GetTextRenderMode(text.handle) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
            or any(scan.order > text.order and scan.box.holds(*text.box.centre) for scan in scans)
        }

    @cached_property
    def preview(self) -> Rendering:
        """The page in greyscale, at one pixel a point."""
        return Rendering(self.page, 1)

    def _collect(self, handles: list[Handle], matrix: pypdfium2.PdfMatrix | None = None) -> None:
        # The raw calls are used because a page has hundreds of objects, and wrapping each is slow.
        for handle, kind in zip(handles, map(pdfium.FPDFPageObj_GetType, handles), strict=True):
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._texts.append((handle, matrix))
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                own = pdfium.FS_MATRIX()
                pdfium.FPDFPageObj_GetMatrix(handle, own)
                inner = pypdfium2.PdfMatrix.from_raw(own)
                count = pdfium.FPDFFormObj_CountObjects(handle)
                children = [pdfium.FPDFFormObj_GetObject(handle, index) for index in range(count)]
                self._collect(children, inner.multiply(matrix) if matrix else inner)
            else:
                self.shapes += kind == pdfium.FPDF_PAGEOBJ_PATH
                self._add_cover(handle, kind, _bounds(handle, matrix))

    def _add_cover(self, handle: Handle, kind: int, box: Box) -> None:
        order = len(self._texts) - 0.5
        is_path = kind == pdfium.FPDF_PAGEOBJ_PATH
        thickness, length = sorted((box.right - box.left, box.top - box.bottom))
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:  # However thin, since a scan may come in strips.
            self.covers.append(Cover(order, box, "image"))
        elif thickness < THINNEST_COVER:
            if is_path and length >= THINNEST_COVER and _is_inked(handle):
                self.rules.append(box)
        elif not (is_path and _is_outline(handle)):
            is_filled = is_path and _fill_mode(handle)
            self.covers.append(Cover(order, box, "shape", fill_colour(handle) if is_filled else None))

    def _add_annotations(self) -> None:
        for index in range(pdfium.FPDFPage_GetAnnotCount(self.page)):
            annotation = pdfium.FPDFPage_GetAnnot(self.page, index)
            subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
            boxes = [] if subtype in UNPAINTED else _annotated_boxes(annotation)
            pdfium.FPDFPage_CloseAnnot(annotation)
            if subtype == pdfium.FPDF_ANNOT_STRIKEOUT:
                self.rules += [Box(box.left, box.centre[1], box.right, box.centre[1]) for box in boxes]
            elif subtype == pdfium.FPDF_ANNOT_REDACT:
                self.covers += [Cover(inf, box, "mark") for box in boxes]
            else:
                self.covers += [Cover(inf, box, "annotation") for box in boxes]


def address(handle: Handle) -> int:
    """Return a number that identifies a page object, or 0 for none."""
    return addressof(handle.contents) if handle else 0


@contextmanager
def switched_off(texts: Iterable[TextObject]) -> Iterator[None]:
    """Leave text objects out of what is rendered meanwhile."""
    handles = [text.handle for text in texts]
    for handle in handles:
        pdfium.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            pdfium.FPDFPageObj_SetIsActive(handle, True)


def fill_colour(handle: Handle) -> tuple[int, int, int]:
    """Return the red, green and blue with which an object is filled."""
    red, green, blue = c_uint(), c_uint(), c_uint()
    pdfium.FPDFPageObj_GetFillColor(handle, red, green, blue, c_uint())
    return red.value, green.value, blue.value


def _margins_around(region: Box, page: pypdfium2.PdfPage, spare: float) -> tuple[float, ...]:
    """What to cut from the left, bottom, right and top of the page as it is shown."""
    whole = Box(*page.get_bbox())
    margins = [
        region.left - whole.left,
        region.bottom - whole.bottom,
        whole.right - region.right,
        whole.top - region.top,
    ]
    turns = page.get_rotation() // 90
    left, bottom, right, top = (max(margin - spare, 0) for margin in margins[turns:] + margins[:turns])
    is_off_the_page = left + right > page.get_width() - spare or bottom + top > page.get_height() - spare
    return (0, 0, 0, 0) if is_off_the_page else (left, bottom, right, top)


def _bounds(handle: Handle, matrix: pypdfium2.PdfMatrix | None) -> Box:
    left, bottom, right, top = _EDGES
    pdfium.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    box = Box(left.value, bottom.value, right.value, top.value)
    return Box(*matrix.on_rect(*box)) if matrix else box


def _fill_mode(path: Handle) -> int:
    fill = c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, c_int())
    return fill.value


def _is_inked(path: Handle) -> bool:
    """Whether a path is painted in any colour but white."""
    read = pdfium.FPDFPageObj_GetFillColor if _fill_mode(path) else pdfium.FPDFPageObj_GetStrokeColor
    *colour, opacity = c_uint(), c_uint(), c_uint(), c_uint()
    read(path, *colour, opacity)
    return opacity.value > 0 and min(level.value for level in colour) < WHITE


def _is_outline(path: Handle) -> bool:
    """Whether a path is unfilled, and drawn with a pen too fine to hide a word."""
    if _fill_mode(path):
        return False
    width, matrix = c_float(), pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetStrokeWidth(path, width)
    pdfium.FPDFPageObj_GetMatrix(path, matrix)
    return width.value * max(abs(matrix.a), abs(matrix.b)) < THINNEST_COVER


def has_typed_annotation(page: pypdfium2.PdfPage) -> bool:
    """Tell whether words were typed onto a page in a PDF editor. They are no part of its text layer."""
    found = False
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_FREETEXT:
            # The length is in bytes of UTF-16, with its terminator.
            found |= pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 4
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _annotated_boxes(annotation: Handle) -> list[Box]:
    """A box for each line that an annotation marks, or else its one rectangle."""
    quad, rect = pdfium.FS_QUADPOINTSF(), pdfium.FS_RECTF()
    corners: list[tuple[tuple[float, ...], tuple[float, ...]]] = []
    while pdfium.FPDFAnnot_GetAttachmentPoints(annotation, len(corners), quad):
        corners.append(((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)))
    if not corners and pdfium.FPDFAnnot_GetRect(annotation, rect):
        corners.append(((rect.left, rect.right), (rect.bottom, rect.top)))
    return [Box(min(xs), min(ys), max(xs), max(ys)) for xs, ys in corners]
