"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from scaleqa_dagster.engine.project import Project
    from scaleqa_dagster.research.library import Library

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", help="The folder that holds everything.", show_default="$SCALEQA_HOME or ./scaleqa-home"
    ),
]
PresetOption = Annotated[str, typer.Option(help="default, paper or lebse.", show_default=False)]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="SECTION.KEY=VALUE", help="A setting. Repeat for more.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
FileArgument = Annotated[str, typer.Argument(help="The judgment's file name, path or key.")]
CaseArgument = Annotated[str, typer.Argument(help="A file's name, a key or a case number.")]
UndoOption = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def open_library(given: Path | None) -> "Library":
    """Open the home for search."""
    from scaleqa_dagster.research.library import Library

    return Library(given)


def open_project(given: Path | None) -> "Project":
    """Open an existing home with the settings of its last run."""
    from scaleqa_dagster.engine.project import Project
    from scaleqa_dagster.home.store import Home

    home = Home.locate(given).require()
    return Project(home, home.settings())
