"""The steps from pages of printed lines to a judgment's clean text."""

from scaleqa_dagster.text.builder import TextBuilder
from scaleqa_dagster.text.caption import body_start, order_caption_columns, restore_caption_breaks
from scaleqa_dagster.text.layout.footnotes import extract_footnotes
from scaleqa_dagster.text.layout.headers import split_at_page_numbers, strip_headers_and_footers
from scaleqa_dagster.text.layout.marginalia import strip_marginalia
from scaleqa_dagster.text.layout.paragraphs import LineJoiner, is_unwrapped
from scaleqa_dagster.text.lines import Page
from scaleqa_dagster.text.models import JudgmentText


def clean(pages: list[Page], paged: bool) -> JudgmentText:
    """Turn pages of lines into a caption, paragraphs and footnotes, without headers or page numbers.

    Text that is not `paged` comes as one page, and its passages get no page number.
    """
    if not paged and is_unwrapped(pages[0]):
        report, notes = strip_marginalia(pages[0])
        pages, running_heads = strip_headers_and_footers([report])
    else:
        pages, running_heads = strip_headers_and_footers(pages if paged else split_at_page_numbers(pages[0]))
        notes = extract_footnotes(pages)
    for number, page in enumerate(pages):
        for line in page:
            line.page = number
        if page and number:
            page[0].gap = 0  # The space around a page break says nothing about paragraphs.
    lines = restore_caption_breaks([line for page in pages for line in page])
    start = body_start(lines)
    joiner = LineJoiner(lines[start:])

    builder = TextBuilder()
    for line in order_caption_columns(lines[:start]):
        builder.add("\n", line.text, line.page)
    builder.open_body()
    for joint, line in zip(joiner.joints(), lines[start:], strict=True):
        builder.add(joint, line.text, line.page)
    for note in notes:
        joints = [*map(joiner.within_paragraph, note.lines, note.lines[1:]), ""]
        words = "".join(line.text + joint for line, joint in zip(note.lines, joints, strict=True))
        builder.add_footnote(note.mark, words, note.page + 1 if paged else None)
    return builder.finish(len(pages) if paged else 0).model_copy(update={"running_heads": running_heads})
