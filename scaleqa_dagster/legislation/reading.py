"""Reading a statute's file into words that know where they were printed."""

import re
from collections.abc import Callable, Iterable

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.legislation.models import Piece, StatuteText
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.completeness import illegible_pages, name_pages
from scaleqa_dagster.text.formats.pdf import read_pdf_pages
from scaleqa_dagster.text.formats.plain_text import read_text_file
from scaleqa_dagster.text.layout.flowing import NOTE_MARK, FlowingDocument
from scaleqa_dagster.text.limits import check_length, check_page_count
from scaleqa_dagster.text.lines import REDACTED, Line, PageReading, normalise
from scaleqa_dagster.text.scripts import count_english_words, find_legacy_font_spans, sinhala_tamil_share

CELL = re.compile(r"\S+(?: \S+)*")
CELL_OF_SECTION = re.compile(
    r"\t(?= *\d{1,3}[A-Z]{0,5}\.(?!\d))"
)  # In a table, after the cell of its heading.
# pdftotext takes the dash of a line's closing ":-" for a hyphen, and joins the next line on.
LOST_BREAK = re.compile(r"(?<=[a-z ]:)(?=[“(]|\d{1,3}[A-Z]?\. [A-Z(])")
# In a text file a character counts as half a type size wide, and a row as a little over one high.
TYPED_SIZE, TYPED_LEADING = 2, 2.4
LONGEST_TYPED_LINE = 200
SAMPLED_PIECES = 2000
FEWEST_WORDS_TO_JUDGE = 20
LEAST_COMMON_WORDS = 0.12  # Their share of a statute in English is about 0.4.

OnPage = Callable[[], None]


def read_statute_text(
    content: bytes, suffix: str, limits: Limits, on_page: OnPage = lambda: None
) -> StatuteText:
    """Read a PDF, Word, HTML, TIFF or text file, or raise DocumentError with the cause.

    `on_page` is called before each page's extraction, and before its OCR.
    """
    if not content:
        raise DocumentError("the file is empty")
    on_page()
    text = READERS.get(suffix, _read_text)(content, limits, on_page)
    if not any(character.isalnum() for piece in text.pieces for character in piece.text):
        raise DocumentError(" and ".join(["the file has no text", *text.warnings]))
    _check_language(text)
    return text


def _check_language(text: StatuteText) -> None:
    """Raise DocumentError unless the text is English. Its cover may be, where its sections are not."""
    sample = "\n".join(piece.text for piece in text.pieces[:: 1 + len(text.pieces) // SAMPLED_PIECES])
    words = len(sample.split())
    if sinhala_tamil_share(sample) > 0.5:
        raise DocumentError("it is in Sinhala or Tamil, and only English statutes can be read")
    english = count_english_words(sample)
    if words < FEWEST_WORDS_TO_JUDGE or english > LEAST_COMMON_WORDS * words:
        return
    if sum(span.end - span.start for span in find_legacy_font_spans(sample)) > 0.15 * len(sample):
        raise DocumentError("it is Sinhala or Tamil in a legacy font, and only English statutes can be read")
    if english < LEAST_COMMON_WORDS / 4 * words:  # A statute that is mostly tables has few.
        raise DocumentError("its words are not English, and only English statutes can be read")


def _read_pdf(content: bytes, limits: Limits, on_page: OnPage) -> StatuteText:
    return _from_pages(read_pdf_pages(content, limits.pages, on_page, merged=False), limits)


# The other formats' libraries are imported when a file needs them, since most statutes are PDFs.
def _read_tiff(content: bytes, limits: Limits, on_page: OnPage) -> StatuteText:
    from scaleqa_dagster.text.formats.tiff import read_tiff_pages

    return _from_pages(read_tiff_pages(content, limits.pages, on_page, merged=False), limits)


def _read_word(content: bytes, limits: Limits, on_page: OnPage) -> StatuteText:
    from scaleqa_dagster.text.formats.word import read_word

    return _from_paragraphs(read_word(content, limits), limits)


def _read_web_page(content: bytes, limits: Limits, on_page: OnPage) -> StatuteText:
    from scaleqa_dagster.text.formats.web_page import read_web_page

    return _from_paragraphs(read_web_page(content), limits)


def _read_text(content: bytes, limits: Limits, on_page: OnPage) -> StatuteText:
    written = read_text_file(content)
    check_length(len(written), limits.characters)
    pages = written.rstrip().split("\f")
    check_page_count(len(pages), limits.pages)
    long = sum(len(line) for line in written.splitlines() if len(line.strip()) > LONGEST_TYPED_LINE)
    if long > 0.2 * len(written):
        return _from_paragraphs(FlowingDocument(written.splitlines()), limits)
    text = _from_pages((PageReading(_typed_cells(page)) for page in pages), limits)
    return text if "\f" in written else text.model_copy(update={"pages": 0})


def _typed_cells(page: str) -> list[Line]:
    return [
        Line(cell[0], *cell.span(), baseline=TYPED_LEADING * row, size=TYPED_SIZE)
        for row, line in enumerate(LOST_BREAK.sub("\n", page).expandtabs().splitlines())
        for cell in CELL.finditer(line)
    ]


def _from_pages(readings: Iterable[PageReading], limits: Limits) -> StatuteText:
    pieces: list[Piece] = []
    ocr_pages, illegible, annotated = [], [], []
    characters = pages = 0
    for pages, reading in enumerate(readings, 1):
        characters += sum(len(line.text) for line in reading.lines)
        check_length(characters, limits.characters)
        # Nothing of a statute is secret. What its file covers up was left over from the typesetting.
        pieces += [_piece(line, pages - 1) for line in reading.lines if line.text.strip() != REDACTED]
        ocr_pages += [pages] if reading.by_ocr else []
        illegible += [pages] if reading.illegible else []
        annotated += [pages] if reading.annotated else []
    warnings = illegible_pages(illegible)
    if annotated:
        warnings.append(f"has words typed onto {name_pages(annotated)} as annotations, which were not read")
    return StatuteText(pieces=pieces, pages=pages, ocr_pages=ocr_pages, warnings=warnings)


def _piece(line: Line, page: int) -> Piece:
    # A space at the end says that the next piece starts a new word.
    text = normalise(line.text) + " " * line.text[-1].isspace()
    return Piece(
        text=text, page=page, left=line.left, right=line.right, baseline=line.baseline, size=line.size
    )


def _from_paragraphs(document: FlowingDocument, limits: Limits) -> StatuteText:
    check_length(sum(map(len, document.paragraphs)), limits.characters)
    written = CELL_OF_SECTION.sub("\n\n", NOTE_MARK.sub("", "\n\n".join(document.paragraphs)))
    pieces = [
        Piece(text=text, page=0, left=0, right=len(text), baseline=row, size=0)
        for row, line in enumerate(written.splitlines())
        if (text := normalise(line))
    ]
    return StatuteText(pieces=pieces, warnings=document.warnings)


READERS = {
    ".pdf": _read_pdf,
    ".docx": _read_word,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _read_web_page),
    **dict.fromkeys((".tif", ".tiff"), _read_tiff),
}
