"""Commands that look things up."""

from pathlib import Path
from typing import Annotated

import typer

from scaleqa_dagster.commands import display
from scaleqa_dagster.commands.options import (
    FileArgument,
    HomeOption,
    JsonOption,
    open_project,
)
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.modes import Mode

CaseArgument = Annotated[str, typer.Argument(help="A file's name, a key or a case number.")]


def search(
    query: Annotated[str | None, typer.Argument(help="Plain language, legal terms or a case number.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A JSON Lines file with `id` and `query`.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many judgments.")] = 10,
    mode: Annotated[Mode, typer.Option(help="By words, by meaning, or by both.")] = Mode.hybrid,
    rerank: Annotated[bool, typer.Option(help="Read the leaders again with the cross-encoder.")] = True,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Rank judgments, each with its best passage."""
    from scaleqa_dagster.pipeline.people import removed_keys
    from scaleqa_dagster.retrieval.index import Index
    from scaleqa_dagster.retrieval.queries import Query, read_queries
    from scaleqa_dagster.retrieval.search import search as rank
    from scaleqa_dagster.store import Home

    if (query is None) == (queries is None):
        raise UserError("Give either a query or --queries FILE.")
    asked = read_queries(queries, Query) if queries else [Query(id=None, query=query or "")]
    located = Home.locate(home).require()
    index, hidden = Index.open(located), removed_keys(located)
    for each in asked:
        results = rank(index, each.query, k, mode, hidden, rerank)
        if as_json:
            display.show_json({"id": each.id, "results": results})
        else:
            display.show_results(results, heading=each.query if queries else None)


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
    from scaleqa_dagster.pipeline.report import evaluate_queries

    display.show_measures(evaluate_queries(open_project(home), file, models, report), as_json)


def text(file: FileArgument, home: HomeOption = None) -> None:
    """Print a judgment's clean text, to read or to correct."""
    from scaleqa_dagster.pipeline.curation import text_to_edit

    display.show_text(text_to_edit(open_project(home), file))


def cites(case: CaseArgument, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    from scaleqa_dagster.pipeline import citator

    display.show_entries(citator.cites(open_project(home), case), display.cited_lines, as_json)


def cited_by(
    case: Annotated[str, typer.Argument(help="A file's name, a case number, a report citation or A v. B.")],
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the judgments that cite an authority, each with its citing passage."""
    from scaleqa_dagster.pipeline import citator

    display.show_entries(citator.cited_by(open_project(home), case), display.citing_lines, as_json)
    if not as_json:
        display.show_text(display.NO_FLAG_IS_NO_PROOF)


def under(
    statute: Annotated[str, typer.Argument(help='Its short title, such as "Penal Code" or Constitution.')],
    section: Annotated[str | None, typer.Argument(help="A section or Article, such as 296 or 12(1).")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the judgments under a statute, or under one of its sections."""
    from scaleqa_dagster.pipeline import citator

    display.show_entries(citator.under(open_project(home), statute, section), display.statute_lines, as_json)
