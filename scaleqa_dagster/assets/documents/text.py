"""judgment_text: the clean text of a judgment's file, or of a person's correction."""

from contextlib import suppress
from pathlib import Path

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.documents.document import PREVIEW_CHARACTERS, Document
from scaleqa_dagster.assets.documents.originals import RAW, latest_original
from scaleqa_dagster.assets.listing.removals import read_removals
from scaleqa_dagster.assets.rows import Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature, is_same_judgment, minhash_sketch
from scaleqa_dagster.engine.document_cache import Output
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.workers import expect_progress_within
from scaleqa_dagster.errors import DocumentError, Withheld
from scaleqa_dagster.home.people import correction_file
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.models import JudgmentText

FEWEST_CHARACTERS_A_PAGE = 200
MOST_GIBBERISH = 0.5


def read_text(document: Document) -> Output:
    """Read a judgment's correction if it has one, and else the newest readable version of its file."""
    home, key = document.home, document.row.key
    versions = document.read(RAW, Original)
    if corrected := correction_file(home, key).exists():
        read, original = read_file(correction_file(home, key), document.settings.limits), versions[-1]
        basis = read_correction_basis(home, key)
        is_overtaken = basis and basis.sha256 != original.sha256
        notes = (
            ["has changed since it was corrected, and the correction still serves"] if is_overtaken else []
        )
    else:
        read, original, notes = _read_newest_readable(document, versions)
    text = StoredText(
        **dict(read), corrected=corrected, sketch=minhash_sketch(read.text), read_from=original.sha256
    )
    _withhold_if_removed(home, text)
    metadata = {
        "pages": len(text.page_starts),
        "pages read by OCR": len(text.ocr_pages),
        "characters": len(text.text),
        "characters in a legacy font": _gibberish_characters(text),
        "pages with hidden words": len(text.redacted_pages),
        "footnotes": len(text.footnotes),
        "corrected by a person": corrected,
        "preview": text.text[text.body.start :][:PREVIEW_CHARACTERS],
    }
    return Output(
        document.write("judgment_text", StoredText, [text]), metadata, notes + text.warnings + _warnings(text)
    )


def read_file(path: Path, limits: Limits) -> JudgmentText:
    """Read a file in a worker process, which is ended if a page takes too long."""
    from scaleqa_dagster.text.reading import read_judgment

    expect_progress_within(limits.page_seconds)
    return read_judgment(path, limits, on_page=lambda: expect_progress_within(limits.page_seconds))


def earlier_text_version(home: Home, key: str) -> str | None:
    """Give the version of a text read from earlier bytes, which serves on if new ones crash the reader."""
    texts, original = read_rows(home.table("judgment_text", key), StoredText), latest_original(home, key)
    is_earlier = (
        texts and original and not texts[0].corrected and texts[0].read_from not in (None, original.sha256)
    )
    return fingerprint(texts) if is_earlier else None


def _read_newest_readable(
    document: Document, versions: list[Original]
) -> tuple[JudgmentText, Original, list[str]]:
    home, limits = document.home, document.settings.limits
    *earlier, newest = versions
    try:
        return read_file(home.original(newest.name), limits), newest, []
    except DocumentError as error:
        for original in (each for each in reversed(earlier) if home.original(each.name).exists()):
            with suppress(DocumentError):
                day = original.fetched.date()
                note = f"could not be read after it changed ({error}), so its version of {day} serves"
                return read_file(home.original(original.name), limits), original, [note]
        raise


def _withhold_if_removed(home: Home, text: StoredText) -> None:
    for removal in read_removals(home):
        has_its_bytes = removal.originals and removal.originals[-1].sha256 == text.read_from
        if has_its_bytes or (removal.likeness and _is_copy_of(text, removal.likeness)):
            raise Withheld(f"it is a copy of {removal.row.file}, which was removed")


def _is_copy_of(text: StoredText, removed: Signature) -> bool:
    """Tell whether the text is the removed judgment's, and not a connected case's, with its own number."""
    if not is_same_judgment(Signature(sketch=text.sketch, case_number=None, decided=None), removed):
        return False
    numbers = case_numbers_in("\n".join([text.text[: text.body.start], *text.running_heads]))
    removed_numbers = case_numbers_in(removed.case_number or "")
    return not (numbers and removed_numbers) or not numbers.isdisjoint(removed_numbers)


def _gibberish_characters(text: StoredText) -> int:
    return sum(span.end - span.start for span in text.gibberish)


def _warnings(text: StoredText) -> list[str]:
    characters, pages = len(text.text), len(text.page_starts)
    if characters < FEWEST_CHARACTERS_A_PAGE * pages:
        return [f"gave only {characters} characters from {pages} pages"]
    if _gibberish_characters(text) > MOST_GIBBERISH * characters:
        return ["is mostly in a legacy font that cannot be read"]
    return []
