"""Commands for named runs, which are trained and shown side by side on one test set."""

from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands import display, measures
from scaleqa_dagster.commands.options import HomeOption, JsonOption, PresetOption, SetOption, open_project
from scaleqa_dagster.errors import UserError

if TYPE_CHECKING:
    from scaleqa_dagster.assets.evaluation.experiments import Experiment
    from scaleqa_dagster.engine.project import Project

experiments = typer.Typer(help="Train named runs, and compare them in one heat map.", no_args_is_help=True)

LaterOption = Annotated[bool, typer.Option("--later", help="Leave the work to the next `scaleqa run`.")]


@experiments.command("add")
def add_experiment(
    name: Annotated[str, typer.Argument(help="Its row's name in the heat map.")],
    recipe: Annotated[str, typer.Option(help="A value of training.recipe.", show_default=False)] = "",
    base: Annotated[str, typer.Option(help="A model's name or folder.", show_default=False)] = "",
    seeds: Annotated[
        str, typer.Option(help="Training seeds, as in 0,1,2.", show_default="training.seed")
    ] = "",
    preset: PresetOption = "",
    settings: SetOption = None,
    later: LaterOption = False,
    home: HomeOption = None,
) -> None:
    """Train a named run under each seed, and measure it beside the others. Search does not change."""
    from scaleqa_dagster.configuration import Options
    from scaleqa_dagster.research import experiments

    numbers = seeds.replace(",", " ").split()
    if not all(number.isascii() and number.isdigit() and len(number) < 10 for number in numbers):
        raise UserError("--seeds takes whole numbers with commas between them, as in 0,1,2.")
    named = {"training.recipe": recipe, "models.base": base}
    assignments = [*(settings or []), *(f"{key}={value}" for key, value in named.items() if value)]
    project, options = open_project(home), Options(preset=preset, assignments=assignments)
    run = experiments.add_experiment(project, name, options, list(map(int, numbers)))
    display.show_text(f"Added {_describe(run)}")
    if not later:
        _measure(project)


@experiments.command("list")
def list_experiments(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the named runs."""
    from scaleqa_dagster.assets.evaluation.experiments import read_experiments

    runs = read_experiments(open_project(home).home)
    for run in runs:
        if as_json:
            display.show_json(run)
        else:
            display.show_text(_describe(run))
    if not runs:
        display.show_aside("There are no experiments. `scaleqa experiments add NAME` makes one.")


@experiments.command("remove")
def remove_experiment(name: str, later: LaterOption = False, home: HomeOption = None) -> None:
    """Take a named run out of the figures, and delete its models."""
    from scaleqa_dagster.research import experiments

    project = open_project(home)
    display.show_text(f"Removed {_describe(experiments.remove_experiment(project.home, name))}")
    if not later:
        _measure(project)


def _describe(run: "Experiment") -> str:
    seeds = f"seed{'s' * (len(run.seeds) > 1)} {', '.join(map(str, run.seeds))}"
    return f"{run.name}: the recipe {run.training.recipe} on {run.models.base}, {seeds}."


def _measure(project: "Project") -> None:
    from scaleqa_dagster.launching import update_report
    from scaleqa_dagster.research.status import read_status

    update_report(project)
    measures.show_outputs(project, read_status(project))
