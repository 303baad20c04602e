"""Commands that look things up."""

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
from scaleqa_dagster.retrieval.modes import Mode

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
        typer.Argument(help="Plain language, a quoted phrase, a case number, a citation or a party."),
    ] = None,
    queries: QueriesOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many judgments.")] = 10,
    mode: Annotated[Mode, typer.Option(help="By words, by meaning, or by both.")] = Mode.hybrid,
    rerank: Annotated[bool, typer.Option(help="Read the leaders again with the cross-encoder.")] = True,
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
    """Rank judgments, each with its best passage."""
    asked, filters, library = _asked(query, queries), _filters(context), open_library(home)
    for each in asked:
        found = library.search(each.query, k, filters, mode, rerank)
        if as_json:
            display.show_json({"id": each.id, **dict(found)})
        else:
            findings.show_found(found, heading=each.query if queries else None)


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
    """Answer with quotes from the judgments, or say that they do not answer."""
    asked, filters, library = _asked(question, queries), _filters(context), open_library(home)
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
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show a judgment's record, questions of law, citations and similar cases."""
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


def cites(case: CaseArgument, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    from scaleqa_dagster.research import citator

    findings.show_entries(citator.cites(open_project(home), case), findings.cited_lines, as_json)


def cited_by(
    case: Annotated[str, typer.Argument(help="A file's name, a case number, a report citation or A v. B.")],
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the judgments that cite an authority, each with its citing passage."""
    from scaleqa_dagster.research import citator

    findings.show_entries(citator.cited_by(open_project(home), case), findings.citing_lines, as_json)
    if not as_json:
        findings.show_no_proof()


def under(
    statute: Annotated[str, typer.Argument(help='Its short title, such as "Penal Code" or Constitution.')],
    section: Annotated[str | None, typer.Argument(help="A section or Article, such as 296 or 12(1).")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the judgments under a statute, or under one of its sections."""
    judgments = open_library(home).statute(statute, section).judgments
    findings.show_entries(list(map(dict, judgments)), findings.statute_lines, as_json)


def _asked(query: str | None, file: Path | None) -> list["Query"]:
    from scaleqa_dagster.retrieval.query.files import Query, read_queries

    if (query is None) == (file is None):
        raise UserError("Give either a query or --queries FILE.")
    return read_queries(file, Query) if file else [Query.model_construct(id=None, query=query)]


def _filters(context: typer.Context) -> "Filters":
    from pydantic import ValidationError

    from scaleqa_dagster.retrieval.query.filters import Filters

    try:
        return Filters(**{name: context.params[name] for name in Filters.model_fields})
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None
