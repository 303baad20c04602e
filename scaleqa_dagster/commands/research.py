"""Commands that look things up."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands import display, findings
from scaleqa_dagster.commands.options import (
    CaseArgument,
    FileArgument,
    HomeOption,
    JsonOption,
    open_library,
    open_project,
)
from scaleqa_dagster.errors import UserError, describe_invalid
from scaleqa_dagster.retrieval.modes import Mode, Sort

if TYPE_CHECKING:
    from scaleqa_dagster.retrieval.query.files import Query
    from scaleqa_dagster.retrieval.query.filters import Filters

QueriesOption = Annotated[Path | None, typer.Option(help="A JSON Lines file with `id` and `query`.")]


def _filter(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Filters", show_default=False)


Court = Annotated[str, _filter("Its name or a word of it, such as Supreme.")]
FromYear = Annotated[str, _filter("Decided in this year or later.")]
ToYear = Annotated[str, _filter("Decided in this year or earlier.")]
Judge = Annotated[str, _filter("A name on the bench.")]
Kind = Annotated[str, _filter("appeal, application, civil, criminal, constitutional, commercial or other.")]
Outcome = Annotated[str, _filter("allowed, dismissed, 'partly allowed' or other.")]
Statute = Annotated[str, _filter("A short title, such as 'Penal Code'.")]
Section = Annotated[str, _filter("A section or Article of that statute.")]


def search(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="Plain language, an exact query, a case number, a citation or a party."),
    ] = None,
    queries: QueriesOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many judgments.")] = 10,
    mode: Annotated[Mode, typer.Option(help="By words, by meaning, or by both.")] = Mode.hybrid,
    rerank: Annotated[
        bool, typer.Option(help="Let the cross-encoder read sections, and the best of --passages.")
    ] = True,
    passages: Annotated[
        bool, typer.Option("--passages", help="Rank passages, of which one judgment may give several.")
    ] = False,
    sort: Annotated[
        Sort, typer.Option(help="By relevance, by date, or by how often cited.")
    ] = Sort.relevance,
    exact: Annotated[
        bool | None,
        typer.Option(
            "--exact/--plain", help="Whether the query has operators.", show_default="as its shape tells"
        ),
    ] = None,
    skip: Annotated[int, typer.Option(min=0, help="How many judgments to pass over.")] = 0,
    every: Annotated[
        bool, typer.Option("--all", help="Every match, or the best 100 of a ranked query.")
    ] = False,
    counts: Annotated[
        bool, typer.Option("--counts", help="Count the matches by each filter's values.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the results as CSV.")] = False,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save the search, for `scaleqa searches` to follow.")
    ] = None,
    court: Court = "",
    from_year: FromYear = "",
    to_year: ToYear = "",
    judge: Judge = "",
    case_type: Kind = "",
    outcome: Outcome = "",
    statute: Statute = "",
    section: Section = "",
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Rank judgments, each with its best passage.

    An exact query takes AND, OR, NOT, -word, brackets, word*, /s, /p, /5 and "a b"~5.
    """
    from scaleqa_dagster.research.result_sheets import results_csv

    if (as_csv and as_json) or (queries and (as_csv or save is not None)):
        raise UserError("--csv and --save take one query, and --csv does not go with --json.")
    if passages and save is not None:
        raise UserError("A saved search follows judgments, so --save does not go with --passages.")
    asked, filters, library = queries_asked(query, queries, exact), _filters(context), open_library(home)
    for each in asked:
        count = sys.maxsize if every else k
        found = library.search(
            each.query,
            count,
            filters,
            mode,
            rerank,
            skip,
            sort=sort,
            exact=exact,
            counts=counts,
            matches_only=every,
            passages=passages,
        )
        if as_csv:
            display.show_csv(results_csv(found.results, skip), found.notes)
        elif as_json:
            display.show_json({"id": each.id, **dict(found)})
        else:
            findings.show_found(found, each.query if queries else None, skip)
        if save is not None:
            display.show_aside(f"Saved as {library.save_search(each.query, save, filters, mode, exact).id}.")


def ask(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(help="A question of law, in plain language.")] = None,
    queries: QueriesOption = None,
    retained: Annotated[
        bool | None,
        typer.Option(help="Use answers that people kept.", show_default="yes, but not with --queries"),
    ] = None,
    court: Court = "",
    from_year: FromYear = "",
    to_year: ToYear = "",
    judge: Judge = "",
    case_type: Kind = "",
    outcome: Outcome = "",
    statute: Statute = "",
    section: Section = "",
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Answer with quotes from the judgments and the statutes, or say that they do not answer."""
    asked, filters, library = queries_asked(question, queries), _filters(context), open_library(home)
    # A file of questions is how answers are measured, and a person's answer must not count in that.
    retained = not queries if retained is None else retained
    for each in asked:
        if as_json:
            display.show_json({"id": each.id, **dict(library.ask(each.query, filters, retained))})
        else:
            findings.show_answer(
                library.stream(each.query, filters, retained), each.query if queries else None
            )


def show(
    case: CaseArgument,
    page: Annotated[int | None, typer.Option(min=1, help="Print this page of its text instead.")] = None,
    find: Annotated[str | None, typer.Option(help="List the places that this query matches instead.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show a judgment's record, questions of law, citations and similar cases."""
    if find is not None:
        if page:
            raise UserError("Give either --page or --find.")
        findings.show_entries(open_library(home).find(case, find), findings.hit_lines, as_json)
        return
    judgment = open_library(home).judgment(case)
    if page and as_json:
        display.show_json({"file": judgment.file, "page": page, "text": judgment.text_of_page(page)})
    elif page:
        findings.show_page(judgment, page)
    else:
        (display.show_json if as_json else findings.show_judgment)(judgment)


def evaluate(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines with `id`, `query` and `relevant`, a list of files.")
    ],
    models: Annotated[
        bool,
        typer.Option("--models", help="Also hold tuned transformers against their base. Embeds the corpus."),
    ] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report there.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Score search on your own labelled queries, beside BM25."""
    from scaleqa_dagster.research.evaluation import evaluate_queries

    display.show_measures(evaluate_queries(open_project(home), file, models, report), as_json)


def text(file: FileArgument, home: HomeOption = None) -> None:
    """Print a judgment's clean text, to read or to correct."""
    from scaleqa_dagster.research.curation import text_to_edit

    display.show_text(text_to_edit(open_project(home), file))


def under(
    statute: Annotated[str, typer.Argument(help='Its short title, such as "Penal Code" or Constitution.')],
    section: Annotated[str | None, typer.Argument(help="A section or Article, such as 296 or 12(1).")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the judgments under a statute, or under one of its sections."""
    view = open_library(home).statute(statute, section)
    findings.show_entries(list(map(dict, view.judgments)), findings.statute_lines, as_json)
    if view.doubtful:
        display.show_aside(
            f"{len(view.doubtful)} more have that title, but seem not to mean the {view.name}. "
            "`scaleqa statute --json` lists them."
        )


def queries_asked(query: str | None, file: Path | None, exact: bool | None = None) -> list["Query"]:
    """Give the one query that was typed, or those of the file."""
    from scaleqa_dagster.retrieval.query.files import Query, read_queries

    if (query is None) == (file is None):
        raise UserError("Give either a query or --queries FILE.")
    return read_queries(file, Query, exact) if file else [Query.model_construct(id=None, query=query)]


def _filters(context: typer.Context) -> "Filters":
    from pydantic import ValidationError

    from scaleqa_dagster.retrieval.query.filters import Filters

    try:
        return Filters(**{name: context.params[name] for name in Filters.model_fields})
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None
