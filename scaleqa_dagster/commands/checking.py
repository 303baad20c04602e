"""The command that checks a draft."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands.display import show_json, show_text
from scaleqa_dagster.commands.findings import wrapped
from scaleqa_dagster.commands.options import HomeOption, JsonOption, open_library
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_bytes

if TYPE_CHECKING:
    from scaleqa_dagster.drafts.models import (
        CheckedAuthority,
        CheckedQuotation,
        DraftReport,
        OmittedAuthority,
        ShownPassage,
    )

INDENT = " " * 4
LONGEST_SHOWN = 300  # Characters of a quotation or a passage. The JSON has them whole.


def check(
    file: Annotated[
        Path, typer.Argument(help="A Word (.docx), PDF or text file. It is not stored or sent anywhere.")
    ],
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE.docx", help="Also write a table of authorities, to a new Word file."),
    ] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Check a draft's citations and quotations, and list the leading cases that it omits."""
    from scaleqa_dagster.research.drafts import check_draft

    if table and table.exists():
        raise UserError(f"{table} exists already. Name a new file for the table of authorities.")
    report = check_draft(open_library(home), file)
    if table:
        from scaleqa_dagster.drafts.table import table_of_authorities

        write_bytes(table, table_of_authorities(report))
    if as_json:
        show_json(report)
    else:
        show_text("\n".join(_report_lines(report)))


def _report_lines(report: "DraftReport") -> list[str]:
    from scaleqa_dagster.drafts.models import ABSENCE_IS_NO_FAULT
    from scaleqa_dagster.retrieval.standing import NO_FLAG_IS_NO_PROOF
    from scaleqa_dagster.retrieval.statute_book.models import MAY_BE_OTHER_AMENDMENTS

    parts = [
        map(_authority_lines, sorted(report.authorities, key=lambda each: each.urgency)),
        map(_quotation_lines, sorted(report.quotations, key=lambda each: each.urgency)),
        map(_omitted_lines, report.omitted),
    ]
    lines = []
    for total, entries in zip(report.totals(), parts, strict=True):
        lines += [wrapped(total, ""), ""]
        for heading, *details in entries:
            lines += [wrapped(heading, "  "), *(wrapped(each, INDENT) for each in details if each), ""]
    lines += ["Sections of the statutes held", ""] * bool(report.sections)
    for section in sorted(report.sections, key=lambda each: not each.cautions):
        lines.append(wrapped(f"{section.label}{_bracketed(section.places[0])} {section.heading or ''}", "  "))
        lines += [wrapped(each, f"{INDENT}! ") for each in section.cautions]
    lines += ["", MAY_BE_OTHER_AMENDMENTS] * bool(report.sections)
    return lines + [wrapped(each, "") for each in [*report.notes, ABSENCE_IS_NO_FAULT, NO_FLAG_IS_NO_PROOF]]


def _authority_lines(case: "CheckedAuthority") -> list[str]:
    lines = [f"{case.status.upper()}  {case.as_written}{_bracketed(case.places[0])}", case.reason]
    lines += [_passage(case.passage)] * (case.status == "miscited")
    return lines + [
        line for each in case.caution_passages for line in (f"! {each.text}", _passage(each.passage))
    ]


def _quotation_lines(quotation: "CheckedQuotation") -> list[str]:
    return [
        f"{quotation.status.upper()}  “{_cut(quotation.as_written)}”{_bracketed(quotation.place)}",
        f"Given as from {quotation.authority}. {quotation.reason}"
        if quotation.authority
        else quotation.reason,
        *(f"The draft {difference}." for difference in quotation.differences),
        *(f"! {caution}" for caution in quotation.cautions),
        *quotation.notes,
        f"> {_cut(quotation.section.text)} ({quotation.section.edition.file})"
        if quotation.section and quotation.status != "exact"
        else "",
        _passage(quotation.passage) * (quotation.status != "exact"),
    ]


def _omitted_lines(case: "OmittedAuthority") -> list[str]:
    return [
        "CONTRARY  " * case.contrary + ", ".join([case.name, *case.citations]),
        case.reason,
        f"The draft: “{case.point}”" if case.point else "",
        *(f"! {caution}" for caution in case.cautions),
        _passage(case.passage),
    ]


def _passage(passage: "ShownPassage | None") -> str:
    if not passage:
        return ""
    return f"> {_cut(passage.text)} ({passage.file}{f', page {passage.page}' if passage.page else ''})"


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN].rpartition(' ')[0]} …"


def _bracketed(place: object) -> str:
    return f" ({place})" if str(place) else ""
