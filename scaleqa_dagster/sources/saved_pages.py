"""Telling a saved listing from a saved judgment, and a whole listing from one page of it."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.decoding import decode
from scaleqa_dagster.sources.listing_cache import MAX_LISTING_BYTES
from scaleqa_dagster.sources.walking import WEB_PAGE

COURT_TABLE = 'table[id*="jmFE_"]'
MIN_LISTING_LINKS = 10
MIN_JUDGMENT_WORDS = 50
COURT_WORDS = re.compile(r"(?i)\b(?:appell|respondent|petitioner|plaintiff|defendant|accused)")
ROW_COUNT = re.compile(r"\d[\d,]{0,8}")


def is_saved_listing(source: Path) -> bool:
    """Tell whether a file named as a source is meant as a listing, and not as one judgment.

    A page that is neither, such as a bot challenge, counts as a listing, whose error says what to save.
    """
    if source.suffix.lower() not in WEB_PAGE or source.is_dir():
        return False
    page = _parse(source)
    words = _words(page)
    return _is_listing(page) or len(words.split()) < MIN_JUDGMENT_WORDS or not COURT_WORDS.search(words)


def holds_listing(path: Path) -> bool:
    """Tell whether an HTML file has the court's table, or another table of links to PDFs."""
    return _is_listing(_parse(path))


def partial_listing_warning(path: Path) -> str | None:
    """Return a sentence for the user if a saved listing holds only the rows that the browser was showing."""
    page = _parse(path)
    rows = len(page.css(f"{COURT_TABLE} tbody > tr"))
    # DataTables writes "Showing 1 to 10 of 2,600 entries", and "filtered from" a total after a search.
    counts = " ".join(node.text() for node in page.css(".dataTables_info, .dt-info"))
    total = max((int(count.replace(",", "")) for count in ROW_COUNT.findall(counts)), default=0)
    buttons = page.css(".paginate_button, .dt-paging-button")
    if total <= rows and not any(button.text(strip=True) == "2" for button in buttons):
        return None
    share = f"{rows:,} of the table's {total:,} rows" if total > rows else f"one page of {rows:,} rows"
    return f'The saved page {path} holds only {share}. Save it as "HTML only" to get them all.'


def _parse(path: Path) -> LexborHTMLParser:
    """A file that cannot be read counts as empty here, and fails with its reason later."""
    try:
        is_usable = path.is_file() and path.stat().st_size <= MAX_LISTING_BYTES
        return LexborHTMLParser((decode(path.read_bytes()) or "") if is_usable else "")
    except OSError:
        return LexborHTMLParser("")


def _words(page: LexborHTMLParser) -> str:
    page.strip_tags(["script", "style"])
    return page.body.text(separator=" ") if page.body else ""


def _is_listing(page: LexborHTMLParser) -> bool:
    # A judgment may link to its authorities too, but not from the rows of a table.
    return bool(page.css_first(COURT_TABLE)) or len(page.css('tr a[href*=".pdf" i]')) >= MIN_LISTING_LINKS
