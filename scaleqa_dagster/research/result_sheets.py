"""A search's results as a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from scaleqa_dagster.retrieval.search import Result
from scaleqa_dagster.spreadsheets import as_text

COLUMNS = (
    *("rank", "title", "citation", "case_number", "court", "decided", "outcome", "judges", "times_cited"),
    *("cautions", "page", "last_page", "text", "whose_words", "fictional", "file", "key"),
)


def results_csv(results: Sequence[Result], skip: int = 0) -> str:
    """Give the results as CSV, with a row for each. The byte-order mark tells Excel that it is UTF-8."""
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(COLUMNS)
    for rank, result in enumerate(results, start=skip + 1):
        voices = list(dict.fromkeys(each.whose_words for each in result.voices))
        citation = result.citation + f" [{result.later_history}]" * bool(result.later_history)
        fields = dict(result) | {"rank": rank, "citation": citation, "whose_words": voices}
        writer.writerow(_cell(fields[name]) for name in COLUMNS)
    return f"\ufeff{sheet.getvalue()}"


def _cell(value: object) -> str:
    text = "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return as_text(" ".join(text.split()))
