"""The Supreme Court's table of judgments, live or saved from a browser."""

import logging
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.client import FetchError, PoliteClient, TransientError
from scaleqa_dagster.sources.listing_cache import check_size, fetch_listing
from scaleqa_dagster.sources.models import Entry
from scaleqa_dagster.sources.rows import ListingRow, build_entries, parse_iso_date
from scaleqa_dagster.sources.saved_pages import COURT_TABLE, partial_listing_warning
from scaleqa_dagster.sources.urls import site_of, strip_archive_prefix

log = logging.getLogger(__name__)


def list_court(client: PoliteClient, settings: Sources, cache: Path) -> list[Entry]:
    """List the judgments in the court's live table."""
    if not settings.court_url:
        raise UserError("The court is turned off: give sources.court_url an address, or use another source.")
    return fetch_listing(client, settings.court_url, cache, lambda page: _entries(page, settings))


def list_saved_page(page: Path, settings: Sources) -> list[Entry]:
    """List the judgments in a copy of the court's table that was saved from a browser."""
    try:
        check_size(page.stat().st_size)
        entries = _entries(page.read_text(encoding="utf-8", errors="replace"), settings)
    except OSError as error:
        raise UserError(f"Cannot read the saved page {page}: {error.strerror}.") from error
    except FetchError as error:
        raise UserError(f"Cannot read the saved page {page}: {error}.") from error
    if warning := partial_listing_warning(page):
        log.warning(warning)
    return entries


def _entries(page: str, settings: Sources) -> list[Entry]:
    # With the court turned off, a relative link still needs its host to be found in the archive.
    base = settings.court_url or Sources().court_url
    table = LexborHTMLParser(page).css(f"{COURT_TABLE} tr")
    rows = [row for line in table for row in _rows(line, base)]
    if not rows:
        raise FetchError(
            "it has no recognisable rows; it is not the court's table of judgments as HTML, "
            "or the court has changed its layout"
        )
    # An HTML parser closes whatever was left open, and would hide the loss.
    if "</table" not in page[page.rfind("jm-fe-dl-btn-sm") :].lower() and "</html" not in page.lower():
        raise TransientError("it was cut short")
    return build_entries(rows, "supreme", settings)


def _rows(line: LexborNode, base: str) -> Iterator[ListingRow]:
    """A row for each opinion that has a PDF."""
    dated = line.css_first("td[data-order]")
    for anchor in line.css("a.jm-fe-dl-btn-sm"):
        if link := _absolute(anchor.attributes.get("href") or "", base):
            yield ListingRow(
                case_number=_text(line, ".jm-fe-case-code"),
                decided=parse_iso_date(dated.attributes["data-order"] or "") if dated else None,
                parties=_text(line, ".full-text") or _text(line, ".short-text"),
                link=link,
            )


def _absolute(href: str, base: str) -> str | None:
    href = strip_archive_prefix(href.strip()).partition("#")[0]
    try:
        link = urljoin(base, href)
    except ValueError:
        return None
    return link if href and site_of(link) else None


def _text(line: LexborNode, selector: str) -> str:
    node = line.css_first(selector)
    return node.text(separator=" ").strip() if node else ""
