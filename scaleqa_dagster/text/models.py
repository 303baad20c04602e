"""A judgment's clean text, and the passages cut from it. Every offset points into that text."""

from bisect import bisect_right
from typing import Literal

from pydantic import BaseModel

Part = Literal["caption", "body", "footnote"]


class Span(BaseModel, frozen=True):
    """A range of characters in the clean text. The end is exclusive."""

    start: int
    end: int


class Footnote(Span, frozen=True):
    """Where a footnote's words lie in the clean text."""

    mark: str
    page: int | None
    anchor: int | None  # Where in the body its mark stood.


class JudgmentText(BaseModel, frozen=True):
    """A judgment's clean text: the caption line by line, the body's paragraphs, then the footnotes."""

    text: str
    body: Span
    page_starts: list[int] = []  # One offset a page; none for text without pages.
    footnotes: list[Footnote] = []
    gibberish: list[Span] = []  # Sinhala or Tamil in a legacy font, which reads as Latin noise.
    ocr_pages: list[int] = []
    running_heads: list[str] = []  # Headers and footers that were dropped; often the case number.
    # Pages, from 1, on which the file holds words that it hides. A file without pages counts as page 1.
    redacted_pages: list[int] = []
    warnings: list[str] = []  # Clauses that follow the judgment's name, such as "stops before its judgment".

    def parts(self) -> list[tuple[Part, Span]]:
        """Return the spans of the caption, the body and the footnotes."""
        return [
            ("caption", Span(start=0, end=self.body.start)),
            ("body", self.body),
            ("footnote", Span(start=self.body.end, end=len(self.text))),
        ]

    def page_at(self, offset: int) -> int | None:
        """Return the page, from 1, on which an offset was printed, or None if the text has no pages."""
        if offset >= self.body.end and self.footnotes:
            note = bisect_right(self.footnotes, offset, key=lambda footnote: footnote.start)
            return self.footnotes[max(note - 1, 0)].page
        return bisect_right(self.page_starts, offset) or None


class Passage(Span, frozen=True):
    """A numbered span of a judgment, with its words and its page."""

    number: int  # Its place in the judgment, from 0.
    page: int | None
    part: Part
    text: str


class Chunk(Passage, frozen=True):
    """A passage of whole sentences that fits an encoder's budget of tokens."""

    tokens: int


class Sentence(Passage, frozen=True):
    """One sentence of a judgment."""

    chunk: int  # The chunk in which it starts.
    prose: bool  # Legible running text of the body: fit for training, questions and summaries.
