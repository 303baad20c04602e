"""Reading a judgment's file into clean text."""

from collections.abc import Callable, Iterable
from pathlib import Path

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.completeness import check_ending, illegible_pages
from scaleqa_dagster.text.editing import OPINION, read_editable
from scaleqa_dagster.text.formats.pdf import read_pdf_pages
from scaleqa_dagster.text.formats.plain_text import read_text_file, split_text_pages
from scaleqa_dagster.text.layout.cleaning import clean
from scaleqa_dagster.text.layout.flowing import FlowingDocument, clean_flowing
from scaleqa_dagster.text.limits import check_length, check_page_count
from scaleqa_dagster.text.lines import REDACTED, PageReading
from scaleqa_dagster.text.models import JudgmentText


def read_judgment(path: Path, limits: Limits, on_page: Callable[[], None] = lambda: None) -> JudgmentText:
    """Read a PDF, Word, HTML, TIFF or text file into clean text, or raise DocumentError with the cause.

    `on_page` is called before each page's extraction, and before its OCR.
    """
    text = read_content(path.read_bytes(), path.suffix.lower(), limits, on_page)
    return text.model_copy(update={"warnings": text.warnings + check_ending(text)})


def read_content(
    content: bytes, suffix: str, limits: Limits, on_page: Callable[[], None] = lambda: None
) -> JudgmentText:
    """Read a file's bytes into clean text, by the reader for its suffix. Nothing is written to disk."""
    if not content:
        raise DocumentError("the file is empty")
    text = READERS.get(suffix, _read_text)(content, limits, on_page)
    if not any(map(str.isalnum, text.text.replace(REDACTED, ""))):
        raise DocumentError(" and ".join(["the file has no text", *text.warnings]))
    return text


def _read_pdf(content: bytes, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    return _from_pages(read_pdf_pages(content, limits.pages, on_page), limits)


# The other formats' libraries are imported when a file needs them, since most corpora have none.
def _read_tiff(content: bytes, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    from scaleqa_dagster.text.formats.tiff import read_tiff_pages

    return _from_pages(read_tiff_pages(content, limits.pages, on_page), limits)


def _read_word(content: bytes, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    from scaleqa_dagster.text.formats.word import read_word

    on_page()
    return _from_paragraphs(read_word(content, limits), limits)


def _read_web_page(content: bytes, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    from scaleqa_dagster.text.formats.web_page import read_web_page

    on_page()
    return _from_paragraphs(read_web_page(content), limits)


def _from_paragraphs(document: FlowingDocument, limits: Limits) -> JudgmentText:
    texts = [*document.paragraphs, *(words for _, words in document.notes)]
    check_length(sum(map(len, texts)), limits.characters)
    return clean_flowing(document)


def _from_pages(readings: Iterable[PageReading], limits: Limits) -> JudgmentText:
    pages: dict[int, PageReading] = {}
    characters = 0
    for number, page in enumerate(readings, 1):
        pages[number] = page
        characters += sum(len(line.text) for line in page.lines)
        check_length(characters, limits.characters)
    text = clean([page.lines for page in pages.values()], paged=True)
    stamps = dict.fromkeys(page.stamp for page in pages.values() if page.stamp)
    return text.model_copy(
        update={
            "ocr_pages": [number for number, page in pages.items() if page.by_ocr],
            "redacted_pages": [number for number, page in pages.items() if page.redacted],
            "running_heads": [*text.running_heads, *stamps],
            "warnings": illegible_pages([number for number, page in pages.items() if page.illegible]),
        }
    )


def _read_text(content: bytes, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    on_page()
    written = read_text_file(content)
    check_length(len(written), limits.characters)
    check_page_count(written.rstrip().count("\f") + 1, limits.pages)
    if OPINION in written:
        return read_editable(written)
    return clean(split_text_pages(written), paged="\f" in written)


READERS = {
    ".pdf": _read_pdf,
    ".docx": _read_word,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _read_web_page),
    **dict.fromkeys((".tif", ".tiff"), _read_tiff),
}
