"""The `scaleqa` command."""

import logging
import os
import sys
from collections.abc import Callable

import typer

from scaleqa_dagster.commands import curating, display, research, reviewing, running
from scaleqa_dagster.commands.options import HomeOption
from scaleqa_dagster.errors import UserError

app = typer.Typer(
    help="Search Sri Lankan case law, and run the pipeline that makes it searchable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

PANELS: dict[str, list[Callable[..., None]]] = {
    "Pipeline": [
        running.run,
        running.ui,
        running.status,
        running.export,
        research.evaluate,
        curating.restore,
    ],
    "Research": [research.search, research.text, research.cites, research.cited_by, research.under],
    "Curation": [curating.correct, curating.remove, reviewing.serve],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)

review = typer.Typer(help="Review the hybrid test set offline, in a spreadsheet.", no_args_is_help=True)
review.command("export")(reviewing.export_sheet)
review.command("import")(reviewing.import_sheet)
app.add_typer(review, name="review", rich_help_panel="Curation")


@app.callback()
def _(home: HomeOption = None) -> None:
    if home:
        os.environ["SCALEQA_HOME"] = str(home)


def main() -> None:
    log = logging.getLogger("scaleqa_dagster")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    try:
        app()
    except (UserError, OSError) as error:
        display.show_error(str(error))
        sys.exit(1)
