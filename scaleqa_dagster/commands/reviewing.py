"""Commands by which people review the hybrid test set."""

from pathlib import Path
from typing import Annotated

import typer

from scaleqa_dagster.commands import display
from scaleqa_dagster.commands.options import (
    HomeOption,
    open_project,
)
from scaleqa_dagster.errors import UserError


def export_sheet(
    file: Annotated[Path, typer.Argument(help="A new .csv file.")], home: HomeOption = None
) -> None:
    """Write the questions that wait for review to a spreadsheet."""
    from scaleqa_dagster.assets.casebase.test_set import review_state
    from scaleqa_dagster.casebase.review_sheets import write_sheet
    from scaleqa_dagster.casebase.reviews import Reviews

    located = open_project(home).home
    state = review_state(located)
    if not state.waiting:
        raise UserError("No question waits for review. `scaleqa run` makes them from the test judgments.")
    Reviews(located).show(state.waiting)
    write_sheet(file, state.waiting, state.files)
    display.show_text(
        f"Wrote {len(state.waiting)} questions to {file}. Put accept or reject under `decision`."
    )


def import_sheet(
    file: Annotated[Path, typer.Argument(help="The sheet, saved as CSV.")],
    reviewer: Annotated[str, typer.Option(help="Who decided, where the sheet does not say.")] = "",
    overrule: Annotated[bool, typer.Option("--overrule", help="Replace other and later decisions.")] = False,
    home: HomeOption = None,
) -> None:
    """Take in the decisions of a spreadsheet: all of them, or none."""
    from scaleqa_dagster.assets.casebase.test_set import review_state
    from scaleqa_dagster.casebase import review_sheets
    from scaleqa_dagster.casebase.reviews import Reviews

    located = open_project(home).home
    new = review_sheets.import_sheet(file, Reviews(located), reviewer, overrule)
    state = review_state(located)
    totals = f"{len(state.accepted)} accepted, {state.rejected} rejected and {len(state.waiting)} waiting"
    display.show_text(f"Imported {new} new decisions. In all: {totals}.")
