"""judgment_text: the clean text of a judgment's file, or of a person's correction."""

from scaleqa_dagster.assets.documents.document import PREVIEW_CHARACTERS, Document
from scaleqa_dagster.assets.listing.removals import read_removals
from scaleqa_dagster.assets.rows import Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature, is_same_judgment, minhash_sketch
from scaleqa_dagster.engine.document_cache import Output
from scaleqa_dagster.engine.workers import expect_progress_within
from scaleqa_dagster.errors import Withheld
from scaleqa_dagster.home.people import correction_file
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in

FEWEST_CHARACTERS_A_PAGE = 200
MOST_GIBBERISH = 0.5


def read_text(document: Document) -> Output:
    """Read a judgment's correction if it has one, and else its newest file."""
    from scaleqa_dagster.text.reading import read_judgment

    home, limits = document.home, document.settings.limits
    path = correction_file(home, document.row.key)
    if not (corrected := path.exists()):
        path = home.original(document.read("raw_judgments", Original)[-1].name)
    expect_progress_within(limits.page_seconds)
    read = read_judgment(path, limits, on_page=lambda: expect_progress_within(limits.page_seconds))
    text = StoredText(**dict(read), corrected=corrected, sketch=minhash_sketch(read.text))
    _withhold_if_removed(home, text)
    metadata = {
        "pages": len(text.page_starts),
        "pages read by OCR": len(text.ocr_pages),
        "characters": len(text.text),
        "characters in a legacy font": _gibberish_characters(text),
        "footnotes": len(text.footnotes),
        "corrected by a person": corrected,
        "preview": text.text[text.body.start :][:PREVIEW_CHARACTERS],
    }
    return Output(document.write("judgment_text", StoredText, [text]), metadata, _warnings(text))


def _withhold_if_removed(home: Home, text: StoredText) -> None:
    """Refuse a removed judgment under another name. A connected case with its own number is another."""
    own = Signature(sketch=text.sketch, case_number=None, decided=None)
    for removal in read_removals(home):
        if removal.likeness and is_same_judgment(own, removal.likeness):
            numbers = case_numbers_in("\n".join([text.text[: text.body.start], *text.running_heads]))
            removed_numbers = case_numbers_in(removal.likeness.case_number or "")
            if not (numbers and removed_numbers) or numbers & removed_numbers:
                raise Withheld(f"it is a copy of {removal.row.file}, which was removed")


def _gibberish_characters(text: StoredText) -> int:
    return sum(span.end - span.start for span in text.gibberish)


def _warnings(text: StoredText) -> list[str]:
    characters, pages = len(text.text), len(text.page_starts)
    if characters < FEWEST_CHARACTERS_A_PAGE * pages:
        return [f"gave only {characters} characters from {pages} pages"]
    if _gibberish_characters(text) > MOST_GIBBERISH * characters:
        return ["is mostly in a legacy font that cannot be read"]
    return []
