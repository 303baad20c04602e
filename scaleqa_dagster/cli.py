"""The `scaleqa` command. Each command imports what it needs when it runs, so that the others stay quick."""

import logging
import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.errors import UserError

if TYPE_CHECKING:
    from scaleqa_dagster.pipeline.project import Project

app = typer.Typer(
    help="Search Sri Lankan case law, and run the pipeline that makes it searchable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", help="The folder that holds everything.", show_default="$SCALEQA_HOME or ./scaleqa-home"
    ),
]
PresetOption = Annotated[str, typer.Option(help="default or paper.", show_default=False)]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="SECTION.KEY=VALUE", help="A setting. Repeat for more.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
FileArgument = Annotated[str, typer.Argument(help="The judgment's file name, path or key.")]
UndoOption = Annotated[bool, typer.Option("--undo", help="Take it back.")]


class Export(StrEnum):
    cases = "cases"
    casebase = "casebase"
    triplets = "triplets"
    testset = "testset"
    citations = "citations"


@app.callback()
def _(home: HomeOption = None) -> None:
    if home:
        os.environ["SCALEQA_HOME"] = str(home)


@app.command()
def run(
    source: Annotated[
        str,
        typer.Option(
            help="sample, mirror, court, a folder, or a saved listing page.",
            show_default="those used before, or else mirror",
        ),
    ] = "",
    preset: PresetOption = "",
    until: Annotated[str | None, typer.Option(metavar="ASSET", help="Stop once this asset is done.")] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train again although models exist.")] = False,
    limit: Annotated[
        int, typer.Option(min=0, help="Take only the first so many judgments.", show_default=False)
    ] = 0,
    settings: SetOption = None,
    home: HomeOption = None,
) -> None:
    """Bring the assets up to date."""
    from scaleqa_dagster import display
    from scaleqa_dagster.configuration import Options
    from scaleqa_dagster.pipeline.plan import ORDER, check_request
    from scaleqa_dagster.pipeline.project import Project
    from scaleqa_dagster.pipeline.status import read_status
    from scaleqa_dagster.store import Home

    located, options = Home.locate(home), Options(preset=preset, assignments=settings or [])
    project = Project(located, located.settings(options), retrain)
    check_request(project, source, until)

    from scaleqa_dagster.launching import run_jobs

    run_jobs(project, options, ORDER, until, source, limit)
    found = read_status(project)
    display.show_run(found, located)
    if found.failed and not found.judgments and not found.waiting:
        raise UserError("No judgment could be read.")


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    preset: PresetOption = "",
    settings: SetOption = None,
    home: HomeOption = None,
) -> None:
    """Start Dagster's UI and daemon on this home."""
    from scaleqa_dagster.configuration import Options
    from scaleqa_dagster.store import Home

    located = Home.locate(home)
    options = Options(preset=preset, assignments=settings or []) if preset or settings else None
    located.settings(options)
    if options:
        located.remember(options)

    from scaleqa_dagster.launching import serve_ui

    serve_ui(located, port)


@app.command()
def status(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """Show coverage by court and year, failures with their reasons, and the model in service."""
    from scaleqa_dagster import display
    from scaleqa_dagster.pipeline.status import read_status

    found = read_status(_open(home))
    (display.show_json if as_json else display.show_status)(found)


@app.command()
def search(
    query: Annotated[str | None, typer.Argument(help="Plain language, legal terms or a case number.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A JSON Lines file with `id` and `query`.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many judgments.")] = 10,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Rank judgments, each with its best passage."""
    from scaleqa_dagster import display
    from scaleqa_dagster.pipeline.people import removed_keys
    from scaleqa_dagster.retrieval.index import Index
    from scaleqa_dagster.retrieval.queries import Query, read_queries
    from scaleqa_dagster.retrieval.search import search as rank
    from scaleqa_dagster.store import Home

    if (query is None) == (queries is None):
        raise UserError("Give either a query or --queries FILE.")
    asked = read_queries(queries) if queries else [Query(id=None, query=query or "")]
    located = Home.locate(home).require()
    index, hidden = Index.open(located), removed_keys(located)
    for each in asked:
        results = rank(index, each.query, k, hidden)
        if as_json:
            display.show_json({"id": each.id, "results": results})
        else:
            display.show_results(results, heading=each.query if queries else None)


@app.command()
def export(
    what: Export,
    beir: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the test set there in BEIR's layout.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Print a table as JSON Lines."""
    from scaleqa_dagster import display
    from scaleqa_dagster.pipeline.exports import EXPORTS, write_beir

    if beir and what is not Export.testset:
        raise UserError("--beir goes with `export testset`.")
    if beir:
        write_beir(_open(home), beir)
    else:
        for row in EXPORTS[what](_open(home)):
            display.show_json(row)


@app.command()
def text(file: FileArgument, home: HomeOption = None) -> None:
    """Print a judgment's clean text, to read or to correct."""
    from scaleqa_dagster import display
    from scaleqa_dagster.pipeline.curation import text_to_edit

    display.show_text(text_to_edit(_open(home), file))


@app.command()
def correct(
    file: FileArgument,
    corrected: Annotated[Path | None, typer.Argument(help="A .txt file with the right text.")] = None,
    undo: UndoOption = False,
    home: HomeOption = None,
) -> None:
    """Give a judgment a corrected text, which wins from then on."""
    from scaleqa_dagster.pipeline import curation

    if undo == (corrected is not None):
        raise UserError("Give either a corrected .txt file or --undo.")
    project = _open(home)
    with project.home.locked():
        row = (
            curation.correct(project, file, corrected)
            if corrected
            else curation.undo_correction(project, file)
        )
    _carry_through(project, [row.file], "Now read from its original" if undo else "Corrected")


@app.command()
def remove(file: FileArgument, undo: UndoOption = False, home: HomeOption = None) -> None:
    """Take a judgment out of every table, index and export, and keep it out."""
    from scaleqa_dagster.pipeline import curation

    project = _open(home)
    with project.home.locked():
        rows = (curation.undo_removal if undo else curation.remove)(project, file)
    _carry_through(project, [row.file for row in rows], "Restored" if undo else "Removed")


def _open(given: Path | None) -> "Project":
    from scaleqa_dagster.pipeline.project import Project
    from scaleqa_dagster.store import Home

    home = Home.locate(given).require()
    return Project(home, home.settings())


def _carry_through(project: "Project", files: Sequence[str], done: str) -> None:
    from scaleqa_dagster import display
    from scaleqa_dagster.launching import run_jobs

    run_jobs(project, project.home.remembered_options(), ["documents", "corpus", "serving"])
    display.show_text(f"{done}: {', '.join(files)}")


def main() -> None:
    from scaleqa_dagster import display

    log = logging.getLogger("scaleqa_dagster")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    try:
        app()
    except (UserError, OSError) as error:
        display.show_error(str(error))
        sys.exit(1)
