"""Reading a table that a person saved from a spreadsheet, or typed, and guarding the cells that we write."""

import csv
import difflib
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scaleqa_dagster.decoding import read_users_file
from scaleqa_dagster.errors import UserError

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@", "'")
MAX_BYTES = 100_000_000

Columns = Mapping[str, Sequence[str]]  # Each column's name, and its other headings, likeliest first.


@dataclass(frozen=True)
class Row:
    """One row of a sheet, with the line of the file on which it starts."""

    line: int
    cells: dict[str, str]  # Every column asked for, stripped; "" where the sheet lacks it.


@dataclass(frozen=True)
class Sheet:
    """The columns that were found in a table, and its rows."""

    headings: dict[str, str]  # The columns found, each with its heading as written.
    rows: list[Row]


def read_sheet(path: Path, columns: Columns, required: Collection[str]) -> Sheet:
    """Find the header, whatever lies above it, and give the rows below it that are not empty."""
    text = read_users_file(path, MAX_BYTES / 1e6)
    if not text.strip():
        return Sheet({}, [])
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    candidates = [
        (separator, line, record, _positions(record, columns))
        for separator in (declared[1] if declared else "") + SEPARATORS
        for line, record in islice(_records(path, text, separator), HEADER_WITHIN_ROWS)
    ]
    headers = [candidate for candidate in candidates if set(required) <= candidate[3].keys()]
    if not headers:
        raise UserError(
            f"{path} has no header row with {' and '.join(map(repr, required))}. "
            f"Save it as CSV, with the headings: {', '.join(columns)}."
        )
    separator, header_line, header, positions = max(headers, key=lambda candidate: len(candidate[3]))
    for position in positions.values():
        if [cell.lower() for cell in header].count(header[position].lower()) > 1:
            raise UserError(
                f"{path}, line {header_line}: two columns are headed {header[position]!r}. Keep one."
            )

    rows = []
    for line, record in _records(path, text, separator, strict_after=header_line):
        if line <= header_line or record == header:
            continue
        if any(record[len(header) :]):
            raise UserError(
                f"{path}, line {line}: more cells than headings. "
                f"Put double quotes around a cell that contains {separator!r}."
            )
        cells = {name: record[position] for name, position in positions.items() if position < len(record)}
        rows.append(Row(line, dict.fromkeys(columns, "") | cells))
    return Sheet({name: header[position] for name, position in positions.items()}, rows)


def as_text(cell: str) -> str:
    """Guard a cell with an apostrophe, where a spreadsheet would run its "=..." as a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


def _records(
    path: Path, text: str, separator: str, strict_after: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Each record that is not empty, with the line on which it starts."""
    lines = io.StringIO(text, newline=None).readlines()
    skipped = strict_after - 1 if strict_after else 0
    # Strict reading keeps one unclosed quote from swallowing the rows after it.
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines[skipped:]),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict_after is not None,
    )
    start = skipped + 1
    try:
        for record in reader:
            if any(cells := [cell.replace("\0", "").strip() for cell in record]):
                yield start, cells
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        if strict_after is not None:
            raise UserError(
                f"{path}, line {start}: a double quote is unclosed or out of place ({error}). "
                "Quote the whole cell, and write a quote inside it twice."
            ) from error


def _positions(record: list[str], columns: Columns) -> dict[str, int]:
    """Where each column stands, if this record is the header."""
    spellings = {_plain(heading): name for name, others in columns.items() for heading in (name, *others)}
    # The cutoff forgives one slip in a long heading, but does not take "case note" for "case no".
    matches = [difflib.get_close_matches(_plain(cell), spellings, n=1, cutoff=0.88) for cell in record]
    positions: dict[str, int] = {}
    for spelling, name in spellings.items():
        if [spelling] in matches:
            positions.setdefault(name, matches.index([spelling]))
    return positions


def _plain(heading: str) -> str:
    """A heading without its case, spacing, punctuation or a hint in brackets."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", heading[:100].casefold())
