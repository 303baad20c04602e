"""Time and peak memory of commands, each in a fresh process."""

import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

JOBS = Path(__file__).with_name("jobs.py")
QUESTIONS = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: Any
    start_up: float = 0  # Imports and loading, which `seconds` leaves out.

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.gigabytes:.1f} GB"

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

    def status(self) -> dict[str, Any]:
        return json.loads(self.scaleqa("status", "--json").output)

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


@contextmanager
def site(home: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """Run `scaleqa serve`, and give a client of it and its process. A reply that is an error raises."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "scaleqa_dagster", "serve", "--port", str(port), "--home", str(home)]
    hooks = {"response": [httpx.Response.raise_for_status]}
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, event_hooks=hooks) as client,
    ):
        try:
            assert server.stdout and server.stdout.readline()
            yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.{int(seconds < 0.02)}f} ms"
    return f"{seconds:,.{int(seconds < 100)}f} s"


def table(columns: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Write a Markdown table."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [columns, ["---"] * len(columns), *rows])


def judgment_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.rglob("*")) if file.suffix in (".pdf", ".txt")]


def shuffled_files(folder: Path) -> list[Path]:
    """List the files in a random order that is always the same, so that the first few are a fair draw."""
    files = judgment_files(folder)
    return random.Random(0).sample(files, len(files))


def copy_files(files: Iterable[Path], folder: Path) -> Path:
    """Copy files into a folder, each beneath the name of its own, since two may have one name."""
    for file in files:
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / file.parent.name / file.name).write_bytes(file.read_bytes())
    return folder


def plain_text(file: Path) -> str:
    import pypdf

    if file.suffix == ".pdf":
        return "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
    return file.read_text(encoding="utf-8")
