"""statute_text and statute_sections: a statute's words as printed, and its sections and amendments."""

from collections.abc import Iterator
from pathlib import Path

from scaleqa_dagster.assets.documents.document import PREVIEW_CHARACTERS, Document
from scaleqa_dagster.assets.documents.originals import latest_original, read_newest_readable
from scaleqa_dagster.assets.listing.removals import withhold_if_removed
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.engine.document_cache import Output
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.workers import page_watchdog
from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.legislation.models import Enactment, StatuteText
from scaleqa_dagster.settings import Limits

SECTIONS = STATUTE.read


class StoredStatuteText(StatuteText, frozen=True):
    """The one row of a statute's statute_text."""

    read_from: str  # The SHA-256 of the original that it was read from.
    original: str  # That file's name in the home's originals folder.


class StoredStatute(Enactment, frozen=True):
    """The one row of a statute's statute_sections."""

    read_from: str
    original: str


def read_statutes(home: Home) -> Iterator[tuple[Listed, StoredStatute]]:
    """Yield each listed statute that has been read, in the order of the listing."""
    for key, row in read_listing(home, STATUTE).items():
        for statute in read_rows(home.table(SECTIONS, key), StoredStatute):
            yield row, statute


def make_statute_text(document: Document) -> Output:
    """Read the words of the newest readable version of a statute's file, with their positions."""
    read, original, notes = read_newest_readable(document, read_statute_file)
    withhold_if_removed(document.home, STATUTE, original.sha256)
    text = StoredStatuteText(**dict(read), read_from=original.sha256, original=original.name)
    metadata = {
        "pages": text.pages,
        "pages read by OCR": len(text.ocr_pages),
        "characters": sum(len(piece.text) for piece in text.pieces),
    }
    return Output(document.write(STATUTE.text, StoredStatuteText, [text]), metadata, notes)


def make_sections(document: Document) -> Output:
    """Read a statute's title, number, date, sections and amendments from its words."""
    from scaleqa_dagster.legislation.parsing import parse_statute

    (text,) = document.read(STATUTE.text, StoredStatuteText)
    try:
        parsed = parse_statute(text)
    except DocumentError as error:
        if earlier_sections_version(document.home, document.row.key):
            raise DocumentError(f"{error}. The sections of its earlier version serve") from None
        raise
    statute = StoredStatute(**dict(parsed), read_from=text.read_from, original=text.original)
    metadata = statute.model_dump(include={"title", "number", "year", "certified", "edition"}) | {
        "sections": len(statute.sections),
        "amendments of other statutes": len(statute.amendments),
        "preview": [
            {"section": each.number, "heading": each.heading, "text": each.text[:PREVIEW_CHARACTERS]}
            for each in statute.sections[:3]
        ],
    }
    return Output(document.write(SECTIONS, StoredStatute, [statute]), metadata, statute.warnings)


def read_statute_file(path: Path, limits: Limits) -> StatuteText:
    """Read a file in a worker process, which is ended if a page takes too long."""
    from scaleqa_dagster.legislation.reading import read_statute_text

    on_page = page_watchdog(limits.page_seconds)
    return read_statute_text(path.read_bytes(), path.suffix.lower(), limits, on_page)


def earlier_statute_text_version(home: Home, key: str) -> str | None:
    """Give the version of words read from earlier bytes, which serve on if new ones crash the reader."""
    return _version_if_earlier(home, key, read_rows(home.table(STATUTE.text, key), StoredStatuteText))


def earlier_sections_version(home: Home, key: str) -> str | None:
    """Give the version of sections read from earlier bytes, which serve on if new ones hold no statute."""
    return _version_if_earlier(home, key, read_rows(home.table(SECTIONS, key), StoredStatute))


def _version_if_earlier(
    home: Home, key: str, rows: list[StoredStatuteText] | list[StoredStatute]
) -> str | None:
    original = latest_original(home, key, STATUTE)
    return fingerprint(rows) if rows and original and rows[0].read_from != original.sha256 else None
