"""A judgment's file becomes clean text, and clean text becomes a file that a person can correct."""

import re
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import pypdfium2
from charset_normalizer import from_bytes

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.models import JudgmentText, Span


def read_judgment(path: Path, limits: Limits, on_page: Callable[[], None] = lambda: None) -> JudgmentText:
    pages = []
    if path.suffix == ".pdf":
        try:
            for page in pypdfium2.PdfDocument(path):
                on_page()
                pages.append(page.get_textpage().get_text_range().replace("\r", "") + "\n")
        except pypdfium2.PdfiumError as error:
            raise DocumentError(f"the PDF cannot be opened: {error}") from error
    else:
        pages = str(from_bytes(path.read_bytes()).best() or "").split("\f")
    text = "".join(pages)
    if not text.strip():
        raise DocumentError("the file has no text")
    if len(pages) > limits.pages or len(text) > limits.characters:
        raise DocumentError("the file is over the limit on pages or characters")
    decided = re.search(r"(?i)(decided|delivered) on.*\n", text)
    starts = [0, *accumulate(map(len, pages[:-1]))] if path.suffix == ".pdf" or len(pages) > 1 else []
    return JudgmentText(
        text=text, body=Span(start=decided.end() if decided else 0, end=len(text)), page_starts=starts
    )


def editable(text: JudgmentText) -> str:
    edges = [0, *text.page_starts[1:], len(text.text)]
    return "\f".join(text.text[start:end] for start, end in zip(edges, edges[1:], strict=False))
