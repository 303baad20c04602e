"""Clean text in a form that a person can correct. It reads back as written, with no layout guessed."""

import re
from collections import defaultdict, deque

from scaleqa_dagster.text.builder import TextBuilder
from scaleqa_dagster.text.lines import normalise
from scaleqa_dagster.text.models import JudgmentText

OPINION = "=== opinion ==="
MARK = re.compile(r"\[\^([\w*]{1,4})\]")
NOTE = re.compile(rf"^{MARK.pattern}(?: \(page (\d{{1,5}})\))?:(.*)", re.MULTILINE)
PIECE = re.compile(r"(\s*)([^\s](?:[^\n\f]*[^\s])?)")


def editable(text: JudgmentText) -> str:
    """Write a text in the form that a person corrects.

    That is the caption, the OPINION line, the body with `[^1]` marks and form feeds, then a line a footnote.
    """
    inserts = [(note.anchor, f"[^{note.mark}]") for note in text.footnotes if note.anchor is not None]
    inserts.append((text.body.start, f"\n{OPINION}\n\n"))
    inserts += [(start, "\f") for start in text.page_starts[1:]]
    pieces = []
    done = 0
    for offset, insert in sorted(inserts, key=lambda pair: pair[0]):
        pieces += [text.text[done:offset], insert]
        done = offset
    pieces += [text.text[done : text.body.end], "\n\n"]
    for note in text.footnotes:
        page = f" (page {note.page})" if note.page else ""
        pieces.append(f"[^{note.mark}]{page}: {text.text[note.start : note.end]}\n")
    # As in pdftotext's output, a form feed closes the last page. It tells one page from none.
    return "".join(pieces) + ("\f" if text.page_starts else "")


def read_editable(written: str) -> JudgmentText:
    """Parse the form that `editable` writes."""
    notes = [note for note in NOTE.finditer(written) if normalise(note[3])]
    pages = written.count("\f") + (not written.rstrip(" \n").endswith("\f")) if "\f" in written else 0
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, note in enumerate(notes):
        waiting[note[1]].append(index)

    def anchor(mark: re.Match[str]) -> str:
        return f"\x01{waiting[mark[1]].popleft()}\x02" if waiting[mark[1]] else ""

    builder = TextBuilder()
    page = 0
    caption, _, body = NOTE.sub(lambda note: "\f" * note[0].count("\f"), written).partition(OPINION)
    for part, line_break in (caption, "\n"), (body, " "):
        first_page = page
        for space, words in PIECE.findall(part.rstrip()):
            page += space.count("\f")
            breaks = space.count("\n")
            joint = "\n\n" if breaks > 1 else line_break if breaks else " " if space.strip("\f") else ""
            builder.add(joint, MARK.sub(anchor, normalise(words)), page)
        page = first_page + part.count("\f")
        builder.open_body()
    for note in notes:
        builder.add_footnote(note[1], normalise(note[3]), int(note[2]) if note[2] else None)
    return builder.finish(pages)
