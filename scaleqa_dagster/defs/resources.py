"""The home with its settings, and the device."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

import dagster as dg
from pydantic import Field

from scaleqa_dagster.configuration import Options
from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.settings import Compute

GPU_POOL = "gpu"
REFUSAL = "refusal"  # Marks a failure whose description is meant for the user.


class ProjectResource(dg.ConfigurableResource):
    """The home and its settings. With neither `preset` nor `set`, those of the last refresh hold."""

    home: str
    preset: str | None = Field(default=None, description="default or paper")
    set: list[str] | None = Field(default=None, description="Settings as section.key=value")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        """`scaleqa run` takes the lock itself, before Dagster knows of the run."""
        home = Home.locate(self.home)
        if context.run is None or Path(home.run_lock(context.run.run_id).lock_file).exists():
            yield self
        else:
            with home.living(context.run.run_id):
                yield self

    def options(self) -> Options | None:
        if self.preset is None and self.set is None:
            return None
        return Options(preset=self.preset or "", assignments=self.set or [])

    def open(self) -> Project:
        home = Home.locate(self.home)
        home.create()
        return Project(home, home.settings(self.options()))

    @contextmanager
    def writing(self) -> Iterator[Project]:
        """One writer at a time, with mistakes shown as their message and no traceback of ours."""
        try:
            project = self.open()
            with project.home.locked():
                yield project
        except UserError as error:
            raise dg.Failure(str(error), metadata={REFUSAL: True}, allow_retries=False) from None


class GpuResource(dg.ConfigurableResource):
    """Picks CUDA, MPS or the CPU, and the precision. What is left empty follows the `compute` settings."""

    device: str | None = Field(default=None, description="auto, cuda, mps or cpu")
    precision: str | None = Field(default=None, description="auto, bf16, fp16 or fp32")

    def attach(self, project: Project) -> Project:
        wanted = project.settings.compute
        compute = Compute.model_validate(
            {"device": self.device or wanted.device, "precision": self.precision or wanted.precision}
        )
        if compute.device not in ("auto", "cpu"):
            pick_device(compute)  # Refuse an absent device even where cached work would hide it.
        return replace(project, settings=project.settings.model_copy(update={"compute": compute}))
