"""judgment_text: the clean text of a judgment's file, or of a person's correction."""

from functools import partial
from pathlib import Path

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.documents.document import PREVIEW_CHARACTERS, Document
from scaleqa_dagster.assets.documents.originals import RAW, latest_original, read_newest_readable
from scaleqa_dagster.assets.listing.removals import withhold_if_removed
from scaleqa_dagster.assets.rows import Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature, is_same_judgment, minhash_sketch
from scaleqa_dagster.engine.document_cache import Output
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.workers import page_watchdog
from scaleqa_dagster.home.kinds import JUDGMENT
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
    if corrected := correction_file(home, key).exists():
        read = read_file(correction_file(home, key), document.settings.limits)
        original = document.read(RAW, Original)[-1]
        basis = read_correction_basis(home, key)
        is_overtaken = basis and basis.sha256 != original.sha256
        notes = (
            ["has changed since it was corrected, and the correction still serves"] if is_overtaken else []
        )
    else:
        read, original, notes = read_newest_readable(document, read_file)
    text = StoredText(
        **dict(read), corrected=corrected, sketch=minhash_sketch(read.text), read_from=original.sha256
    )
    withhold_if_removed(home, JUDGMENT, original.sha256, partial(_is_copy_of, text))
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

    return read_judgment(path, limits, page_watchdog(limits.page_seconds))


def earlier_text_version(home: Home, key: str) -> str | None:
    """Give the version of a text read from earlier bytes, which serves on if new ones crash the reader."""
    texts, original = read_rows(home.table("judgment_text", key), StoredText), latest_original(home, key)
    is_earlier = (
        texts and original and not texts[0].corrected and texts[0].read_from not in (None, original.sha256)
    )
    return fingerprint(texts) if is_earlier else None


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
