"""A draft's table of authorities, as a Word file."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import docx
from docx.shared import Cm, Pt, RGBColor

from scaleqa_dagster.drafts.models import CheckedAuthority, DraftReport, Place

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FILE_NAME = "table-of-authorities.docx"
TITLE = "Table of Authorities"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_SORTED_ON = re.compile(r"^(?:the|in re|ex parte) ")


def table_of_authorities(report: DraftReport) -> bytes:
    """Write the draft's cases and statutes as a .docx, each as the draft cites it, with its later history.

    What the check found against a case is a comment in the margin, to be dealt with before filing.
    """
    document = _blank_document()
    document.add_heading(TITLE, 1)
    cases = sorted(report.authorities, key=_alphabetical)
    rows = [
        (
            each.name or "",
            "; ".join(filter(None, [*each.citations, each.later_history])),
            _places(each.places),
        )
        for each in cases
    ]
    table = _add_table(document, "Cases", {"Case": 5.8, "Citation": 6.2, "Cited at": 2.8}, rows)
    for case, row in zip(cases, table, strict=True):
        (name,) = row.cells[1].paragraphs[0].runs
        name.italic = True
        remarks = [f"{case.status.capitalize()}. {case.reason}"] * (case.status != "found") + case.cautions
        if remarks:
            cited = row.cells[2].paragraphs[0].runs
            document.add_comment(cited, _NOT_IN_XML.sub("", "\n".join(remarks)), author="SCaLe-QA")
    statutes = [
        (each.title, ", ".join(each.sections)) for each in sorted(report.statutes, key=lambda s: s.title)
    ]
    _add_table(document, "Statutes", {"Statute": 9, "Provisions": 5.8}, statutes)
    document.save(file := BytesIO())
    return file.getvalue()


def _blank_document() -> Any:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = TITLE, "", ""
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    document.styles["Normal"].font.size = Pt(11)
    for heading in ("Heading 1", "Heading 2"):
        document.styles[heading].font.color.rgb = RGBColor(0, 0, 0)
    return document


def _add_table(
    document: Any, heading: str, widths: dict[str, float], rows: Sequence[Sequence[str]]
) -> list[Any]:
    """Add a numbered table whose columns have these widths in centimetres, and give its rows."""
    if not rows:
        return []
    document.add_heading(heading, 2)
    widths = {"No.": 1.2} | widths
    table = document.add_table(0, len(widths), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths.values(), strict=True):
        column.width = Cm(width)
    added = []
    for number, texts in enumerate([list(widths)[1:], *rows]):
        added.append(table.add_row())
        for cell, text in zip(added[-1].cells, [str(number or "No."), *texts], strict=True):
            cell.paragraphs[0].add_run(_NOT_IN_XML.sub("", text)).bold = not number
    return added[1:]


def _alphabetical(case: CheckedAuthority) -> tuple[bool, str]:
    return not case.name, _NOT_SORTED_ON.sub("", (case.name or case.as_written).casefold())


def _places(places: Iterable[Place]) -> str:
    """Name each place by its footnote, or else its paragraph, or else its page."""
    ways = ([("n.", each.footnote), ("para.", each.paragraph), ("p.", each.page)] for each in places)
    named = (next((f"{label} {value}" for label, value in each if value), None) for each in ways)
    return ", ".join(dict.fromkeys(filter(None, named)))
