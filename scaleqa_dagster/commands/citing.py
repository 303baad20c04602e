"""The citator's commands, and how they print."""

from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands.display import FICTIONAL, show_json, show_text
from scaleqa_dagster.commands.findings import Entry, place_lines, show_entries, show_no_proof, wrapped
from scaleqa_dagster.commands.options import CaseArgument, HomeOption, JsonOption, open_library, open_project
from scaleqa_dagster.commands.research import QueriesOption, queries_asked

if TYPE_CHECKING:
    from scaleqa_dagster.retrieval.authorities.views import (
        AuthorityReport,
        Citing,
        Leading,
        Statement,
        Summary,
    )

MOST_POINTS = 5


def cites(case: CaseArgument, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    from scaleqa_dagster.research import citator

    show_entries(citator.cites(open_project(home), case), _cited_lines, as_json)


def cited_by(
    case: Annotated[str, typer.Argument(help="A file's name, a case number, a report citation or A v. B.")],
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show what an authority is cited for, how courts have treated it, and each citing passage."""
    from scaleqa_dagster.research.citator import Citator

    citator = Citator(open_project(home).home)
    reports = citator.reports(case)
    if as_json:
        for entry in (entry for report in reports for entry in citator.cited_by(report)):
            show_json(entry)
        return
    lines = [line for report in reports for line in _report_lines(report)]
    show_text("\n".join(lines or ["None found. That does not show that there is no such case."]))
    show_no_proof()


def authorities(
    query: Annotated[
        str | None, typer.Argument(help="A point of law, or a paragraph that makes one.")
    ] = None,
    queries: QueriesOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many authorities.")] = 10,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the cases that courts rely on for a point, each with its proposition and standing."""
    asked, library = queries_asked(query, queries), open_library(home)
    for each in asked:
        results = library.authorities(each.query, k)
        if as_json:
            show_json({"id": each.id, "results": results})
            continue
        lines = [f"# {each.query}", ""] if queries else []
        lines += [FICTIONAL, ""] * any(result.citing.fictional for result in results)
        lines += [
            line for rank, result in enumerate(results, start=1) for line in _leading_lines(rank, result)
        ]
        show_text("\n".join(lines if results else [*lines, "No judgment here cites a case on that point."]))
    if not as_json:
        show_no_proof()


def _cited_lines(edge: Entry) -> list[str]:
    authority = edge["authority"]
    name = authority.reference if authority else ", ".join(filter(None, [edge["name"], edge["citation"]]))
    where = [edge["target_file"] or "not in the collection", edge["page"] and f"cited on page {edge['page']}"]
    verdict = edge.get("history") or edge["treatment"]
    told = f" [reports that it was {verdict}]" if edge.get("is_reported") else _tag(verdict)
    return [
        ("Appeal from " if edge["kind"] == "appeal from" else "") + name + told,
        "   " + " · ".join(filter(None, where)),
        *(f"   ! {caution}" for caution in (authority.cautions if authority else [])),
        *(f"   ! This passage: {caution}" for caution in edge["cautions"]),
        wrapped(edge["passage"]),
    ]


def _leading_lines(rank: int, result: "Leading") -> list[str]:
    followed = f"followed by {result.followed_by}" * bool(result.followed_by)
    lines = [f"{rank}. {result.reference}", *_standing_lines(result, followed)]
    if result.proposition:
        return [*lines, *_statement_lines(result.proposition), ""]
    return [*lines, "   Named, with no statement of the point, in:", *_citing_lines(result.citing, "   ")]


def _report_lines(report: "AuthorityReport") -> list[str]:
    fictional = any(each.fictional for each in report.citing)
    lines = [FICTIONAL, ""] * fictional + [report.reference, *_standing_lines(report)]
    counts = {
        "Cited as": report.names if len(report.names) > 1 else {},
        "Citations given": report.citation_uses if report.slips else {},
        "Treatment": report.treatments,
        "By year": report.by_year,
    }
    for label, uses in counts.items():
        listed = "; ".join(f"{each} ({count})" for each, count in uses.items())
        lines += [wrapped(f"{label}: {listed}", "   ", "      ")] * bool(uses)
    lines += ["", "Cited for"] * bool(report.points)
    for number, point in enumerate(report.points[:MOST_POINTS], start=1):
        lines += ["", f"{number}. In {_judgments(point.judgments)}", *_statement_lines(point.statement)]
    if (more := len(report.points) - MOST_POINTS) > 0:
        lines += ["", f"And {more} more: see --json, or the authority's page."]
    lines += ["", "Cited by" if report.citing else "No judgment here cites it.", ""]
    lines += [line for each in report.citing for line in _citing_lines(each)]
    if report.namesakes:
        others = [f" - {each.reference} (cited by {each.cited_by})" for each in report.namesakes]
        lines += ["Other authorities of a like name or citation", *others, ""]
    return lines


def _standing_lines(authority: "Summary", more: str = "") -> list[str]:
    held = authority.judgment.file if authority.judgment else "not in the collection"
    facts = " · ".join(filter(None, [f"cited by {_judgments(authority.cited_by)}", more, held]))
    return [f"   {facts}", *(f"   ! {caution}" for caution in authority.cautions)]


def _statement_lines(statement: "Statement") -> list[str]:
    page = f", page {statement.page}" if statement.page else ""
    return [
        wrapped(statement.text),
        wrapped(
            f"{'As quoted in' if statement.quoted else 'The words of'} {statement.citation}{page}", "   - "
        ),
        *(f"     ! That judgment: {caution}" for caution in statement.cautions),
    ]


def _citing_lines(citing: "Citing", indent: str = "") -> list[str]:
    appeal = ", an appeal from it" * (citing.kind == "appeal from")
    told = f" [reports that it was {citing.reports_that}]" * bool(citing.reports_that)
    lines = [f"{indent}{citing.title}{appeal}{_tag(citing.treatment)}{told}", *place_lines(dict(citing))]
    for passage in citing.passages:
        label = ". ".join(
            filter(None, [f"Page {passage.page}" if passage.page else None, passage.whose_words])
        )
        lines.append(wrapped(f"[{label}] {passage.text}" if label else passage.text))
    return [*lines, ""]


def _tag(treatment: str | None) -> str:
    return f" [{treatment.upper()}]" if treatment else ""


def _judgments(count: int) -> str:
    return f"{count} judgment{'s' * (count != 1)}"
