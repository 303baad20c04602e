"""Reading a statute's file into words that know where they were printed."""

from collections.abc import Callable

from scaleqa_dagster.legislation.models import Piece, StatuteText
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.reading import read_content


def read_statute_text(
    content: bytes, suffix: str, limits: Limits, on_page: Callable[[], None] = lambda: None
) -> StatuteText:
    """Read a PDF, Word, HTML, TIFF or text file, or raise DocumentError with the cause.

    `on_page` is called before each page's extraction, and before its OCR.
    """
    read = read_content(content, suffix, limits, on_page)
    pieces = [
        Piece(text=line, page=0, left=0, right=len(line), baseline=row, size=0)
        for row, line in enumerate(read.text.splitlines())
        if line
    ]
    return StatuteText(pieces=pieces, ocr_pages=read.ocr_pages, warnings=read.warnings)
