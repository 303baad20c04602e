"""Commands that run the pipeline and give out what it made."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scaleqa_dagster.commands import display, measures
from scaleqa_dagster.commands.options import (
    HomeOption,
    JsonOption,
    PresetOption,
    SetOption,
    open_library,
    open_project,
)
from scaleqa_dagster.errors import UserError


class Export(StrEnum):
    """The tables that `export` can print."""

    cases = "cases"
    casebase = "casebase"
    sentences = "sentences"
    triplets = "triplets"
    testset = "testset"
    metrics = "metrics"
    scores = "scores"
    citations = "citations"
    sections = "sections"


def run(
    source: Annotated[
        list[str] | None,
        typer.Option(
            help="sample, mirror, court, a folder, or a saved listing page. Repeat it for several.",
            show_default="those used before, or else mirror",
        ),
    ] = None,
    acts: Annotated[
        list[str] | None,
        typer.Option(
            help="A folder of statutes, or mirror. Repeat it for several.", show_default="those used before"
        ),
    ] = None,
    preset: PresetOption = "",
    until: Annotated[
        str | None, typer.Option(metavar="ASSET", help="Make only this asset and what it needs.")
    ] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train again although models exist.")] = False,
    limit: Annotated[
        int, typer.Option(min=0, help="Take only the first so many files of each source.", show_default=False)
    ] = 0,
    settings: SetOption = None,
    home: HomeOption = None,
) -> None:
    """Bring the assets up to date."""
    from scaleqa_dagster.commands.pipeline import bring_up_to_date
    from scaleqa_dagster.configuration import Options

    options = Options(preset=preset, assignments=settings or [])
    project, found = bring_up_to_date(home, options, source, acts, limit, until, retrain)
    measures.show_outputs(project, found)
    if found.listed and not found.judgments and not found.waiting:
        raise UserError("No judgment could be read.")
    if found.statutes.listed and not (found.listed or found.statutes.read or found.statutes.waiting):
        raise UserError("No statute could be read.")


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    preset: PresetOption = "",
    settings: SetOption = None,
    home: HomeOption = None,
) -> None:
    """Start Dagster's UI and daemon on this home."""
    from scaleqa_dagster.configuration import Options
    from scaleqa_dagster.home.store import Home

    located = Home.locate(home)
    options = Options(preset=preset, assignments=settings or []) if preset or settings else None
    located.settings(options)
    if options:
        located.remember(options)

    from scaleqa_dagster.launching import serve_ui

    serve_ui(located, port)


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs $SCALEQA_TOKEN.")] = "127.0.0.1",
    home: HomeOption = None,
) -> None:
    """Start the site and the JSON API."""
    from scaleqa_dagster.web import server

    server.serve(
        open_library(home),
        host,
        port,
        lambda address: display.show_text(f"Serving {address}. Ctrl-C stops it."),
    )


def status(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """Show coverage by court and year, failures with their reasons, and the model in service."""
    from scaleqa_dagster.research.status import read_status

    found = read_status(open_project(home))
    (display.show_json if as_json else display.show_status)(found)


def export(
    what: Export,
    beir: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the test set there in BEIR's layout.")
    ] = None,
    trec: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the metrics' runs and qrels there.")
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write the casebase and test set there, for Hugging Face."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Print a table as JSON Lines."""
    from scaleqa_dagster.research.dataset import write_dataset
    from scaleqa_dagster.research.exports import EXPORTS, write_beir
    from scaleqa_dagster.research.metric_exports import write_trec

    if dataset and (beir or what not in (Export.casebase, Export.testset)):
        raise UserError("--dataset goes with `export casebase`, and no other folder.")
    if trec and what not in (Export.metrics, Export.scores):
        raise UserError("--trec goes with `export metrics`.")
    if beir and what is not Export.testset:
        raise UserError("--beir goes with `export testset`.")
    if beir:
        write_beir(open_project(home), beir)
    elif dataset:
        write_dataset(open_project(home), dataset)
        display.show_aside(f"Wrote {dataset}. It names real people: read its README.md before you share it.")
    elif trec:
        display.show_aside(f"Wrote qrels.txt and {write_trec(open_project(home), trec)} runs to {trec}.")
    else:
        for row in EXPORTS[what](open_project(home)):
            display.show_json(row)
    if what in (Export.metrics, Export.scores):
        measures.warn_if_out_of_date(open_project(home))
