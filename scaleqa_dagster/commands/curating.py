"""Commands by which people correct and remove judgments, forget sources, and restore models."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands import display
from scaleqa_dagster.commands.options import (
    CaseArgument,
    FileArgument,
    HomeOption,
    UndoOption,
    open_project,
)
from scaleqa_dagster.errors import UserError

if TYPE_CHECKING:
    from scaleqa_dagster.engine.project import Project


def correct(
    file: FileArgument,
    corrected: Annotated[Path | None, typer.Argument(help="A .txt file with the right text.")] = None,
    undo: UndoOption = False,
    home: HomeOption = None,
) -> None:
    """Give a judgment a corrected text, which wins from then on."""
    from scaleqa_dagster.research import curation

    if undo == (corrected is not None):
        raise UserError("Give either a corrected .txt file or --undo.")
    project = open_project(home)
    with project.home.locked():
        row = (
            curation.correct(project, file, corrected)
            if corrected
            else curation.undo_correction(project, file)
        )
    _carry_through(project, [row.file], "Now read from its original" if undo else "Corrected")


def correct_field(
    case: CaseArgument,
    field: Annotated[str, typer.Argument(help="title, outcome, date or report.")],
    value: Annotated[str | None, typer.Argument(help='The right value, or "" for none.')] = None,
    by: Annotated[str, typer.Option(help="Your name, which is shown with it.")] = "",
    undo: UndoOption = False,
    home: HomeOption = None,
) -> None:
    """Correct a field of a judgment's record, which wins from then on."""
    from scaleqa_dagster.research import curation

    if undo == (value is not None):
        raise UserError("Give either the right value or --undo.")
    project = open_project(home)
    file = curation.correct_field(project, case, field, value, by)
    _carry_through(project, [file], f"The {field.lower()} is {'as read again' if undo else 'corrected'}")


def remove(
    file: FileArgument,
    version: Annotated[bool, typer.Option("--version", help="Take out only this version of it.")] = False,
    undo: UndoOption = False,
    home: HomeOption = None,
) -> None:
    """Take a judgment or a statute out of every table, index and export, and keep it out."""
    from scaleqa_dagster.research import curation

    project = open_project(home)
    with project.home.locked():
        rows = curation.undo_removal(project, file) if undo else curation.remove(project, file, version)
    _carry_through(project, [row.file for row in rows], "Restored" if undo else "Removed")


def forget(
    source: Annotated[str, typer.Argument(help="A source, as `scaleqa status` names it.")],
    with_documents: Annotated[
        bool,
        typer.Option(
            "--with-judgments",
            "--with-statutes",
            help="Also take its documents out, until it is a source again.",
        ),
    ] = False,
    acts: Annotated[
        bool, typer.Option("--acts", help="The source of Acts, where both have one name.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Stop refreshing a source."""
    from scaleqa_dagster.launching import update_search
    from scaleqa_dagster.research import curation

    project = open_project(home)
    with project.home.locked():
        name, counts = curation.forget_source(project, source, with_documents, acts)
    if with_documents:
        update_search(project)
    brought = " and ".join(f"{count} {kind.plural}" for kind, count in counts.items())
    option = f"--with-{next(iter(counts)).plural}"
    fate = "are out of the collection" if with_documents else f"stay; {option} takes them out"
    display.show_text(f"Forgot {name}. Its {brought} {fate}.")


def restore(
    model: Annotated[
        str | None, typer.Argument(help="A folder of the home's models.", show_default="the previous")
    ] = None,
    undo: UndoOption = False,
    home: HomeOption = None,
) -> None:
    """Put an earlier model back in service, and keep it there."""
    from scaleqa_dagster.assets.serving.index import read_index_summary
    from scaleqa_dagster.launching import update_search
    from scaleqa_dagster.research import restoring

    if undo and model:
        raise UserError("Give either a model or --undo.")
    project = open_project(home)
    with project.home.locked():
        if undo:
            restoring.undo_restoring(project.home)
        else:
            restoring.restore(project.home, model)
    update_search(project)
    if index := read_index_summary(project.home):
        display.show_text(f"In service: {index.models}.")


def _carry_through(project: "Project", files: Sequence[str], done: str) -> None:
    from scaleqa_dagster.launching import update_search

    update_search(project)
    display.show_text(f"{done}: {', '.join(files)}")
