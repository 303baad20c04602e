"""The `scaleqa` command."""

import gc
import logging
import os
import sys
from collections.abc import Callable

import typer

from scaleqa_dagster.commands import (
    checking,
    citing,
    curating,
    display,
    research,
    retaining,
    reviewing,
    running,
    statutes,
)
from scaleqa_dagster.commands.experiments import experiments
from scaleqa_dagster.commands.options import HomeOption
from scaleqa_dagster.commands.saved_searches import searches
from scaleqa_dagster.errors import UserError, storage_fault

app = typer.Typer(
    help="Search and question Sri Lankan case law. This is research help, not legal advice.",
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
    "Research": [
        *(running.serve, research.search, research.ask, research.show),
        *(research.text, citing.cites, citing.cited_by, citing.authorities, research.under),
        *(statutes.statute, checking.check),
    ],
    "Curation": [curating.correct, curating.correct_field, curating.remove, curating.forget],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)

review = typer.Typer(help="Review the hybrid test set offline, in a spreadsheet.", no_args_is_help=True)
review.command("export")(reviewing.export_sheet)
review.command("import")(reviewing.import_sheet)
app.add_typer(review, name="review", rich_help_panel="Curation")

answers = typer.Typer(help="Keep your own answers, for later questions to find.", no_args_is_help=True)
answers.command("keep")(retaining.keep)
answers.command("list")(retaining.list_answers)
answers.command("withdraw")(retaining.withdraw)
answers.command("restore")(retaining.restore)
app.add_typer(answers, name="answers", rich_help_panel="Curation")

app.add_typer(experiments, name="experiments", rich_help_panel="Pipeline")
app.add_typer(searches, name="searches", rich_help_panel="Research")


@app.callback()
def _(home: HomeOption = None) -> None:
    if home:
        os.environ["SCALEQA_HOME"] = str(home)


def main() -> None:
    """Run the command line, and show a user's mistake as one line with no traceback."""
    gc.set_threshold(50_000)  # Imports and rows make objects by the million, and hardly any cycles.
    log = logging.getLogger("scaleqa_dagster")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    try:
        app()
    except (UserError, OSError) as error:
        display.show_error(str(error))
        sys.exit(1)
    except Exception as error:
        if not (fault := storage_fault(error)):
            raise
        display.show_error(fault)
        sys.exit(1)
