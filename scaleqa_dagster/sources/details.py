"""A folder's judgments.csv: what its owner already knows of each file."""

from pathlib import Path

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.sources.dates import read_dates
from scaleqa_dagster.sources.models import Details
from scaleqa_dagster.spreadsheets import read_sheet

COLUMNS = {
    "file": ["file name", "file path", "path", "pdf", "pdf file", "pdf name", "document"],
    "case number": ["case no", "case num", "case nr", "case ref", "case reference", "number", "case"],
    "decided": [
        "date decided",
        "decided on",
        "decided date",
        "decision date",
        "date of decision",
        "judgment date",
        "date of judgment",
        "delivered on",
        "date",
    ],
    "title": ["case title", "case name", "parties", "name"],
}
# What people and their tools put in a cell to say that it is empty.
BLANKS = {"-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "nil", "none", "null", "unknown"}


def read_details(path: Path) -> dict[str, Details]:
    """Read each file's details from a judgments.csv, keyed by its cell with forward slashes."""
    sheet = read_sheet(path, COLUMNS, required=["file"])
    rows = [row for row in sheet.rows if any(map(str.isalnum, row.cells["file"]))]
    dated = {row.line: value for row in rows if (value := _value(row.cells["decided"]))}
    dates = read_dates(path, sheet.headings.get("decided", ""), dated)
    known: dict[str, Details] = {}
    for row in rows:
        file = row.cells["file"].replace("\\", "/")
        details = Details(
            case_number=_value(row.cells["case number"]),
            decided=dates.get(row.line),
            title=_value(row.cells["title"]),
        )
        if known.setdefault(file, details) != details:
            raise UserError(
                f"{path}, line {row.line}: {file!r} is listed again with other details. Keep one row."
            )
    return known


def _value(cell: str) -> str | None:
    return None if cell.lower() in BLANKS else " ".join(cell.split()) or None
