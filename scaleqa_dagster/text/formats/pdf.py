"""A PDF's pages as lines: from the text layer where it is usable, and by OCR where it is not."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.text.formats.text_layer import TextLayer
from scaleqa_dagster.text.lines import Page
from scaleqa_dagster.text.scripts import count_english_words, find_legacy_font_spans, sinhala_tamil_share

CAPTION_PAGES = 2
STAMP_CHARACTERS = 300  # A scan may carry this much real text: a stamp, a header or a scanner's name.
OUTLINED_SHAPES = 200  # Text turned into outlines is a shape a letter.
UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
NAME = re.compile(r"\b[A-Z][a-z]{3,}\b")
LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)


def read_pdf_pages(path: Path, page_limit: int, on_page: Callable[[], None]) -> Iterator[tuple[Page, bool]]:
    """Yield each page's lines, and whether OCR read them."""
    with closing(_open(path)) as document:
        check_page_count(len(document), page_limit)
        for index in range(len(document)):
            on_page()
            try:
                with closing(document[index]) as page:
                    yield _read_page(page, index < CAPTION_PAGES, on_page)
            except pypdfium2.PdfiumError as error:
                raise DocumentError(f"page {index + 1} of the PDF is corrupt") from error


def check_page_count(pages: int, limit: int) -> None:
    """Raise DocumentError if a file has more pages than the limit."""
    if pages > limit:
        raise DocumentError(f"it has {pages:,} pages, over the limit of {limit:,} (limits.pages)")


def _open(path: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in LOCKED:
            raise DocumentError("the PDF is password-protected") from error
        raise DocumentError("the file is corrupt, or is not a PDF") from error


def _read_page(page: pypdfium2.PdfPage, find_columns: bool, on_page: Callable[[], None]) -> tuple[Page, bool]:
    layer = TextLayer(page)
    lines = layer.lines(find_columns)
    if not (_is_garbled(layer.text) or _is_picture(page, layer.text)):
        return lines, False
    # Imported here: most judgments have no scanned page, and the engine is slow to load.
    from scaleqa_dagster.text.formats import ocr

    image = ocr.rasterise(page)
    if ocr.is_blank(image):
        return lines, False
    on_page()
    seen = ocr.recognise(image)
    if seen and (
        not lines
        or count_english_words(" ".join(line.text for line in seen)) > count_english_words(layer.text)
    ):
        return seen, True
    return lines, False


def _is_garbled(text: str) -> bool:
    """A font with no map to Unicode gives control codes, or letters that spell nothing."""
    visible = len("".join(text.split()))
    if len(UNMAPPED.findall(text)) > 0.3 * visible:
        return True
    if visible < STAMP_CHARACTERS or count_english_words(text, enough=3) >= 3:
        return False
    if len(NAME.findall(text)) > 0.2 * len(text.split()):  # A page that only lists parties.
        return False
    # The engine reads no Sinhala or Tamil, in Unicode or in a legacy font.
    legacy = sum(span.end - span.start for span in find_legacy_font_spans(text))
    return sinhala_tamil_share(text) < 0.2 and legacy < 0.5 * visible


def _is_picture(page: pypdfium2.PdfPage, text: str) -> bool:
    visible = len("".join(text.split()))
    if visible > STAMP_CHARACTERS:
        return False
    covered, shapes = 0.0, 0
    for item in page.get_objects():
        if not visible and item.type != pdfium.FPDF_PAGEOBJ_TEXT:
            return True
        shapes += item.type == pdfium.FPDF_PAGEOBJ_PATH
        # An image inside a form has the form's coordinates, so the outermost object is measured.
        if item.level == 0 and item.type in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM):
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
    return covered > 0.4 * page.get_width() * page.get_height() or shapes > OUTLINED_SHAPES
