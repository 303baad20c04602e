"""Reading a judgment's file into clean text."""

from collections.abc import Callable
from pathlib import Path

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.editing import OPINION, read_editable
from scaleqa_dagster.text.formats.pdf import check_page_count, read_pdf_pages
from scaleqa_dagster.text.formats.plain_text import read_text_file, split_text_pages
from scaleqa_dagster.text.layout.cleaning import clean
from scaleqa_dagster.text.models import JudgmentText


def read_judgment(path: Path, limits: Limits, on_page: Callable[[], None] = lambda: None) -> JudgmentText:
    """Read a .pdf or a .txt into clean text, or raise DocumentError with the cause.

    `on_page` is called before each page's extraction, and before its OCR.
    """
    if not path.stat().st_size:
        raise DocumentError("the file is empty")
    text = (_read_pdf if path.suffix == ".pdf" else _read_text)(path, limits, on_page)
    if not any(map(str.isalnum, text.text)):
        raise DocumentError("the file has no text")
    return text


def _read_pdf(path: Path, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    pages, ocr_pages = [], []
    characters = 0
    for page, by_ocr in read_pdf_pages(path, limits.pages, on_page):
        pages.append(page)
        if by_ocr:
            ocr_pages.append(len(pages))
        characters += sum(len(line.text) for line in page)
        _check_length(characters, limits)
    return clean(pages, paged=True).model_copy(update={"ocr_pages": ocr_pages})


def _read_text(path: Path, limits: Limits, on_page: Callable[[], None]) -> JudgmentText:
    on_page()
    written = read_text_file(path)
    _check_length(len(written), limits)
    check_page_count(written.rstrip().count("\f") + 1, limits.pages)
    if OPINION in written:
        return read_editable(written)
    return clean(split_text_pages(written), paged="\f" in written)


def _check_length(characters: int, limits: Limits) -> None:
    if characters > limits.characters:
        raise DocumentError(
            f"its text is over the limit of {limits.characters:,} characters (limits.characters)"
        )
