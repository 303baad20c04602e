"""Assembling a JudgmentText, with the offsets of its pages, parts and footnote marks."""

from scaleqa_dagster.text.layout.footnotes import ANCHOR
from scaleqa_dagster.text.models import Footnote, JudgmentText, Span
from scaleqa_dagster.text.scripts import find_legacy_font_spans


class TextBuilder:
    """Builds a JudgmentText piece by piece.

    Call `add` for the caption, `open_body`, `add` for the body, `add_footnote`, then `finish`.
    """

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._page_starts = [0]
        self._anchors: dict[int, int] = {}
        self._footnotes: list[Footnote] = []
        self._in_body = False
        self._body_start: int | None = None
        self._body_end = 0

    def open_body(self) -> None:
        """End the caption, so that the next text starts the body."""
        self._in_body = True

    def add(self, joint: str, text: str, page: int) -> None:
        """Append text, after `joint` unless it opens a part. Pages count from 0."""
        opens_body = self._in_body and self._body_start is None
        if self._length and ANCHOR.sub("", text):
            self._write("\n\n" if opens_body else joint)
        if opens_body and ANCHOR.sub("", text):
            self._body_start = self._length
        self._page_starts += [self._length] * (page + 1 - len(self._page_starts))
        for index, piece in enumerate(ANCHOR.split(text)):
            if index % 2:
                self._anchors[int(piece)] = self._length
            else:
                self._write(piece)
        self._body_end = self._length

    def add_footnote(self, mark: str, text: str, page: int | None) -> None:
        """Append a footnote, tied to its mark's anchor if the body had one. Pages count from 1."""
        if self._length:
            self._write("\n\n")
        anchor = self._anchors.get(len(self._footnotes))
        end = self._length + len(text)
        self._footnotes.append(Footnote(start=self._length, end=end, mark=mark, page=page, anchor=anchor))
        self._write(text)

    def finish(self, pages: int) -> JudgmentText:
        """Return the text, with a start offset for each of so many pages."""
        text = "".join(self._pieces)
        return JudgmentText(
            text=text,
            body=Span(
                start=self._body_end if self._body_start is None else self._body_start, end=self._body_end
            ),
            page_starts=(self._page_starts + [self._body_end] * pages)[:pages],
            footnotes=self._footnotes,
            gibberish=find_legacy_font_spans(text),
        )

    def _write(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)
