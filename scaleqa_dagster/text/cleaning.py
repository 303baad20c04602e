"""Pages of printed lines become a judgment's clean text."""

from scaleqa_dagster.text.caption import body_start, untangled
from scaleqa_dagster.text.draft import Draft
from scaleqa_dagster.text.footnotes import take_footnotes
from scaleqa_dagster.text.furniture import split_at_page_numbers, strip_furniture
from scaleqa_dagster.text.lines import Page
from scaleqa_dagster.text.margins import strip_margins
from scaleqa_dagster.text.models import JudgmentText
from scaleqa_dagster.text.paragraphs import Joiner, is_unwrapped


def clean(pages: list[Page], paged: bool) -> JudgmentText:
    """Text that is not `paged` comes as one page, and its passages get no page number."""
    if not paged and is_unwrapped(pages[0]):
        report, notes = strip_margins(pages[0])
        pages, running_heads = strip_furniture([report])
    else:
        pages, running_heads = strip_furniture(pages if paged else split_at_page_numbers(pages[0]))
        notes = take_footnotes(pages)
    for number, page in enumerate(pages):
        for line in page:
            line.page = number
        if page and number:
            page[0].gap = 0  # The space around a page break says nothing about paragraphs.
    lines = [line for page in pages for line in page]
    start = body_start(lines)
    joiner = Joiner(lines[start:])

    draft = Draft()
    for line in untangled(lines[:start]):
        draft.add("\n", line.text, line.page)
    draft.open_body()
    for joint, line in zip(joiner.joints(), lines[start:], strict=True):
        draft.add(joint, line.text, line.page)
    for note in notes:
        joints = [*map(joiner.within_paragraph, note.lines, note.lines[1:]), ""]
        words = "".join(line.text + joint for line, joint in zip(note.lines, joints, strict=True))
        draft.add_footnote(note.mark, words, note.page + 1 if paged else None)
    return draft.finish(len(pages) if paged else 0).model_copy(update={"running_heads": running_heads})
