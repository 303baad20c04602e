"""Time and peak memory of commands, each in a fresh process."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

JOBS = Path(__file__).with_name("jobs.py")


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: Any
    start_up: float = 0  # Imports and loading, which `seconds` leaves out.

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"

    def with_start_up(self) -> "Run":
        return Run(self.seconds + self.start_up, self.gigabytes, self.output)


class Bench(NamedTuple):
    folder: Path
    home: Path
    model: str = ""
    steps: int = 0

    def job(self, name: str) -> Run:
        run = measure([sys.executable, JOBS, name, *self])
        seconds, output = json.loads(run.output.splitlines()[-1])
        return Run(seconds, run.gigabytes, output, run.seconds - seconds)

    def scaleqa(self, *arguments: object) -> Run:
        return measure([sys.executable, "-m", "scaleqa_dagster", *arguments, "--home", self.home])

    def up_to(self, asset: str) -> Run:
        return self.scaleqa("run", "--source", self.folder, "--until", asset)

    def in_home(self, name: str) -> "Bench":
        return self._replace(home=self.home.with_name(name))


def measure(command: list[Any]) -> Run:
    """Memory is summed over the command's processes, so shared pages count more than once."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
                process.wait(0.2)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-2000:]}")
        return Run(seconds, peak / 1e9, output.read())


def judgment_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.rglob("*")) if file.suffix in (".pdf", ".txt")]


def plain_text(file: Path) -> str:
    import pypdf

    if file.suffix == ".pdf":
        return "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
    return file.read_text(encoding="utf-8")
