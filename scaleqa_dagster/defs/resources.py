"""The home with its settings, and the device."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

import dagster as dg
from pydantic import Field

from scaleqa_dagster.configuration import START_VARIABLE, Options
from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Compute

GPU_POOL = "gpu"
REFUSAL = "refusal"  # Marks a failure whose description is meant for the user.


class ProjectResource(dg.ConfigurableResource):
    """The home and its settings. With neither `preset` nor `set`, those of the last refresh hold."""

    home: str
    preset: str | None = Field(default=None, description="default, paper or lebse")
    set: list[str] | None = Field(default=None, description="Settings as section.key=value")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        """Hold the run's lock, unless `scaleqa run` took it before Dagster knew of the run."""
        home = Home.locate(self.home)
        with ExitStack() as cleanup:
            cleanup.callback(_show_stack_traces, True)
            if context.run and not Path(home.run_lock(context.run.run_id).lock_file).exists():
                cleanup.enter_context(home.hold_run_lock(context.run.run_id))
            yield self

    def options(self) -> Options | None:
        """Give the launchpad's options, or None if it has none."""
        if self.preset is None and self.set is None:
            return None
        return Options(preset=self.preset or "", assignments=self.set or [])

    def open(self) -> Project:
        """Open the home with its settings."""
        if started_in := os.environ.get(START_VARIABLE):
            os.chdir(started_in)  # Relative paths mean what they did where `scaleqa ui` was typed.
        home = Home.locate(self.home)
        home.create()
        return Project(home, home.settings(self.options()))

    @contextmanager
    def writing(self) -> Iterator[Project]:
        """Open the home as its only writer. A user's mistake fails the step with its message alone."""
        _show_stack_traces(True)
        try:
            project = self.open()
            with project.home.locked():
                yield project
        except UserError as error:
            _show_stack_traces(False)
            raise dg.Failure(str(error), metadata={REFUSAL: True}, allow_retries=False) from None


class GpuResource(dg.ConfigurableResource):
    """Picks CUDA, MPS or the CPU, and the precision. What is left empty follows the `compute` settings."""

    device: str | None = Field(default=None, description="auto, cuda, mps or cpu")
    precision: str | None = Field(default=None, description="auto, bf16, fp16 or fp32")

    def attach(self, project: Project) -> Project:
        """Give the project with this resource's device and precision."""
        wanted = project.settings.compute
        compute = Compute.model_validate(
            {"device": self.device or wanted.device, "precision": self.precision or wanted.precision}
        )
        if compute.device not in ("auto", "cpu"):
            pick_device(compute)  # Refuse an absent device even where cached work would hide it.
        return replace(project, settings=project.settings.model_copy(update={"compute": compute}))


def _show_stack_traces(shown: bool) -> None:
    """Switch the stack on or off in the errors that Dagster records. It has no option for one error."""
    if shown:
        vars(sys).pop("tracebacklimit", None)
    else:
        sys.tracebacklimit = 0
