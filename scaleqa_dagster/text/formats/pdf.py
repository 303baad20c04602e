"""A PDF's pages as lines: from the text layer where it is usable, and by OCR where it is not."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import pypdfium2
import pypdfium2.raw as pdfium

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.text.formats.page_objects import PageObjects, Rendering, has_typed_annotation
from scaleqa_dagster.text.formats.pictures import (
    black_out,
    has_unread_picture,
    merge_recognised,
    render_pictures,
)
from scaleqa_dagster.text.formats.redactions import IsHeader, covers_part_of_a_scan, find_covered_text
from scaleqa_dagster.text.formats.strikes import find_struck_text
from scaleqa_dagster.text.formats.text_layer import COVERED, TextLayer
from scaleqa_dagster.text.limits import check_page_count
from scaleqa_dagster.text.lines import PageReading
from scaleqa_dagster.text.scripts import (
    count_english_words,
    find_legacy_font_spans,
    is_legible,
    sinhala_tamil_share,
)

CAPTION_PAGES = 2
STAMP_CHARACTERS = 300  # A scan may carry this much real text: a stamp, a header or a scanner's name.
FULL_PAGE_CHARACTERS = 1000  # With more real text, a page-sized image is likelier a letterhead than a scan.
MOSTLY_PICTURE = 0.4  # Of the page.
OUTLINED_SHAPES = 200  # Text turned into outlines is a shape a letter.
UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
NAME = re.compile(r"\b[A-Z][a-z]{3,}\b")
LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)


def read_pdf_pages(
    content: bytes, page_limit: int, on_page: Callable[[], None], *, merged: bool = True
) -> Iterator[PageReading]:
    """Yield each page's lines, with the text of its pictures, and without any that is covered or struck out.

    Unless they are `merged`, the lines come in pieces, for a caller that works out the layout itself.
    """
    with closing(_open(content)) as document:
        check_page_count(len(document), page_limit)
        for index in range(len(document)):
            on_page()
            try:
                with closing(document[index]) as page:
                    is_header = partial(_is_header, document, index)
                    yield _read_page(page, index < CAPTION_PAGES, merged, is_header, on_page)
            except pypdfium2.PdfiumError as error:
                raise DocumentError(f"page {index + 1} of the PDF is corrupt") from error


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in LOCKED:
            raise DocumentError("the PDF is password-protected") from error
        raise DocumentError("the file is corrupt, or is not a PDF") from error


def _read_page(
    page: pypdfium2.PdfPage, find_cells: bool, merged: bool, is_header: IsHeader, on_page: Callable[[], None]
) -> PageReading:
    layer, objects = TextLayer(page), PageObjects(page)
    is_unusable = _is_garbled(layer.text) or _is_drawn(objects, layer.text)
    # Small print in a margin is what a scanner's own OCR spoils first.
    is_unusable |= not merged and objects.image_share > MOSTLY_PICTURE and layer.text.count("\ufffd") > 1
    covered = find_covered_text(objects, layer.handle, layer.text, is_header)
    struck = find_struck_text(objects.rules, layer)
    layer.cover(covered.marked, covered.blanked | struck)
    lines = layer.lines(find_cells) if merged else layer.fragments()
    typed = PageReading(lines, redacted=any((*covered, struck)) or covers_part_of_a_scan(objects))
    typed.annotated = has_typed_annotation(page)
    if not (is_unusable or has_unread_picture(objects)):
        return typed
    # Imported here: most judgments have no scanned page, and the engine is slow to load.
    from scaleqa_dagster.text.formats import ocr

    ocr.check_page_shape(*page.get_size())
    if is_unusable:
        rendering = Rendering(page, ocr.LONG_SIDE / max(page.get_size()))
        black_out(rendering, objects.redaction_marks)
    else:
        rendering = render_pictures(objects, ocr.LONG_SIDE)
    if ocr.is_blank(rendering.image):
        return typed
    on_page()
    is_scan = objects.image_share > MOSTLY_PICTURE and len(layer.text) < FULL_PAGE_CHARACTERS
    seen = ocr.recognise(rendering.image, ocr.TURNS if is_unusable or is_scan else [0], merged=merged)
    english = count_english_words(" ".join(line.text for line in seen))
    if is_unusable:
        if seen and (not typed.lines or english > count_english_words(layer.text)):
            return replace(typed, lines=seen, by_ocr=True, illegible=not is_legible(seen))
        return replace(typed, illegible=_is_unmapped(layer.text) if typed.lines else is_scan)
    if not is_legible(seen) or english < (0 if is_scan else 2):  # A photograph, a plan or a signature.
        return replace(
            typed, illegible=is_scan and len(layer.text) < STAMP_CHARACTERS and not objects.ocr_layer
        )
    lines, stamp = merge_recognised(typed.lines, seen, rendering, objects)
    return replace(typed, lines=lines, by_ocr=True, stamp=" ".join(line.text for line in stamp))


def _is_header(document: pypdfium2.PdfDocument, index: int, line: str, hidden: str) -> bool:
    """Whether a line is a running header: only the page's number is `hidden`, or a page nearby shows it."""
    # A cover sheet puts the printed number one behind.
    if hidden in (str(index), str(index + 1)) and line.split()[-1] == hidden:
        return True
    for other in range(max(index - 2, 0), min(index + 3, len(document))):
        if other != index:
            with closing(document[other]) as page:
                layer = TextLayer(page)
                if _letters(line) in map(_letters, layer.text.splitlines()):
                    layer.cover(
                        *find_covered_text(PageObjects(page), layer.handle, layer.text, lambda *_: False)
                    )
                    if _letters(line) in map(_letters, layer.text.splitlines()):
                        return any(map(str.isalpha, line))
    return False


def _letters(line: str) -> str:
    """A line without its spaces, or the page's number at either end."""
    return "".join(line.split()).strip(f"0123456789{COVERED}")


def _is_unmapped(text: str) -> bool:
    unmapped = len(UNMAPPED.findall(text))
    return unmapped > 0 and unmapped > 0.3 * len("".join(text.split()))


def _is_garbled(text: str) -> bool:
    """A font with no map to Unicode gives control codes, or letters that spell nothing."""
    visible = len("".join(text.split()))
    if _is_unmapped(text):
        return True
    if visible < STAMP_CHARACTERS or count_english_words(text, enough=3) >= 3:
        return False
    if len(NAME.findall(text)) > 0.2 * len(text.split()):  # A page that only lists parties.
        return False
    # The engine reads no Sinhala or Tamil, in Unicode or in a legacy font.
    legacy = sum(span.end - span.start for span in find_legacy_font_spans(text))
    return sinhala_tamil_share(text) < 0.2 and legacy < 0.5 * visible


def _is_drawn(objects: PageObjects, text: str) -> bool:
    """Whether a page has no text to speak of, so that its words can only be in its images or shapes."""
    if not text.strip():
        return bool(objects.covers or objects.shapes)
    is_poorly_read = objects.image_share > MOSTLY_PICTURE and bool(objects.ocr_layer)
    has_outlines = objects.shapes > OUTLINED_SHAPES
    return (is_poorly_read or has_outlines) and len("".join(text.split())) <= STAMP_CHARACTERS
