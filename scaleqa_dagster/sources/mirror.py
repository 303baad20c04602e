"""The index, docs_all.tsv, of the judgments' mirror and of the Acts'."""

import csv
import io
from pathlib import Path
from urllib.parse import quote

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.client import FetchError, PoliteClient, TransientError
from scaleqa_dagster.sources.listing_cache import MAX_LISTING_BYTES, fetch_listing
from scaleqa_dagster.sources.models import Entry
from scaleqa_dagster.sources.rows import ListingRow, build_entries, parse_iso_date
from scaleqa_dagster.sources.urls import acts_base, mirror_base, strip_archive_prefix

INDEX = "docs_all.tsv"


def list_mirror(client: PoliteClient, settings: Sources, cache: Path) -> list[Entry]:
    """List the judgments in the mirror's index."""
    base = mirror_base(settings)
    if not base:
        raise UserError(
            "The mirror is turned off: give sources.mirror_url an address, or use another source."
        )

    def parse(text: str) -> list[Entry]:
        return build_entries(_rows(_records(text), base), settings.mirror_court, settings)

    return fetch_listing(client, base + INDEX, cache, parse)


def list_acts_mirror(client: PoliteClient, settings: Sources, cache: Path) -> list[Entry]:
    """List the English texts in the index of the Acts' mirror. Only the mirror's own copies are fetched."""
    base = acts_base(settings)
    if not base:
        raise UserError("The Acts' mirror is turned off: give sources.acts_url an address, or name a folder.")
    mirror_only = settings.model_copy(update={"court_url": "", "archive_url": ""})

    def parse(text: str) -> list[Entry]:
        records = _records(text)
        english = [
            record | {"num": record.get("doc_number") or record.get("num", "")}
            for record in records
            if record.get("lang", "").strip().lower() == "en"
        ]
        if records and not english:
            raise FetchError("it has no English rows (expected `en` in the column lang)")
        return build_entries(_rows(english, base), "acts", mirror_only)

    return fetch_listing(client, base + INDEX, cache, parse)


def _records(text: str) -> list[dict[str, str]]:
    """Read the index's rows, each without its empty cells."""
    # Some rows list hundreds of parties, far past the csv module's own limit for a field.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LISTING_BYTES))
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter="\t")
    records = list(reader) if {"doc_id", "url_pdf"} <= set(reader.fieldnames or ()) else []
    if records and None in records[-1].values():
        raise TransientError("it was cut short")
    return [{name: cell for name, cell in record.items() if name and cell} for record in records]


def _rows(records: list[dict[str, str]], base: str) -> list[ListingRow]:
    rows = [row for record in records if (row := _row(record, base)).mirror_copy or row.link]
    if not rows:
        raise FetchError("it has no recognisable rows (expected the columns doc_id and url_pdf)")
    return rows


def _row(record: dict[str, str], base: str) -> ListingRow:
    doc_id = record.get("doc_id", "").strip()
    decided = parse_iso_date(record.get("date_str", "")) or parse_iso_date(doc_id)
    year = doc_id[:4] if doc_id[:4].isdecimal() else decided and str(decided.year)
    folder = f"{base}{year[:3]}0s/{year}/" if year and doc_id.strip(".") else None
    return ListingRow(
        case_number=record.get("num", ""),
        decided=decided,
        parties=record.get("parties", ""),
        link=strip_archive_prefix(record.get("url_pdf", "").strip()),
        judge=record.get("judgement_by", ""),
        mirror_copy=folder and f"{folder}{quote(doc_id, safe='')}/doc.pdf",
    )
