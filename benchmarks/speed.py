"""Each job by the product and by its peer, on the same input and in fresh processes.

python benchmarks/speed.py FOLDER_OF_JUDGMENTS [ROW ...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

JOBS = Path(__file__).with_name("jobs.py")
SCALEQA = [sys.executable, "-m", "scaleqa_dagster"]


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: Any


class Bench(NamedTuple):
    folder: Path
    home: Path
    model: str
    steps: int

    def job(self, name: str, with_start_up: bool = False) -> Run:
        """A job times itself, without its imports and its model's loading, unless told otherwise."""
        run = measure([sys.executable, JOBS, name, *self])
        seconds, output = json.loads(run.output.splitlines()[-1])
        return Run(run.seconds if with_start_up else seconds, run.gigabytes, output)

    def scaleqa(self, *arguments: object) -> Run:
        return measure([*SCALEQA, *arguments, "--home", self.home])

    def up_to(self, asset: str) -> Run:
        return self.scaleqa("run", "--source", self.folder, "--until", asset)


def measure(command: list[Any]) -> Run:
    """Memory is summed over the command's processes, so shared pages count more than once."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
                process.wait(0.1)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-2000:]}")
        return Run(seconds, peak / 1e9, output.read())


def show(job: str, peer: Run, ours: Run, agreement: str) -> None:
    cells = [f"{run.seconds:.2f} s, {run.gigabytes:.2f} GB" for run in (peer, ours)]
    print(f"| {job} | {' | '.join(cells)} | {peer.seconds / ours.seconds:.1f}× | {agreement} |", flush=True)


def triplets(bench: Bench) -> None:
    ours, peer = bench.up_to("bm25_triplets"), bench.job("plain_script", with_start_up=True)
    rows = map(json.loads, bench.scaleqa("export", "triplets").output.splitlines())
    own = {word for row in rows for word in row["anchor"].lower().split() if word.isalpha()}
    shared = len(own.intersection(peer.output)) / len(own)
    show(
        "Folder to triplets, with Dagster", peer, ours, f"The script's anchors have {shared:.0%} of our words"
    )


def mining(bench: Bench) -> None:
    peer, ours = bench.job("rank_bm25_scores"), bench.job("our_scores")
    error = np.abs(np.subtract(peer.output, ours.output)).max()
    show("BM25 of all sentence pairs", peer, ours, f"Row sums differ by {error:.0e}")


def embedding(bench: Bench) -> None:
    peer, ours = bench.job("stock_vectors"), bench.job("our_vectors")
    cosines = (np.array(peer.output) * ours.output).sum(axis=1)
    show(
        "Embedding chunks",
        peer,
        ours,
        f"Cosine {cosines.mean():.3f} on average, {cosines.min():.3f} at least",
    )


def training(bench: Bench) -> None:
    peer, ours = bench.job("angle_fit"), bench.job("our_training")
    show(
        "Training on triplets",
        peer,
        ours,
        f"Mean loss {np.mean(peer.output):.2f} and {np.mean(ours.output):.2f}",
    )


def start(bench: Bench) -> None:
    bench.up_to("search_index")
    peer = measure([sys.executable, "-c", "import sentence_transformers"])
    for command in (["search", "Can a conviction rest on one witness?"], ["status"], ["--help"]):
        show(
            f"`scaleqa {command[0]}` against importing sentence-transformers",
            peer,
            bench.scaleqa(*command),
            "",
        )


ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__: row for row in (triplets, mining, embedding, training, start)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument(
        "--model", default="sentence-transformers/all-MiniLM-L6-v2", help="to embed and train"
    )
    parser.add_argument("--steps", type=int, default=8, help="of training")
    given = parser.parse_args()
    if unknown := set(given.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}")
    print("| Job | Peer | SCaLe-QA | Faster | Agreement |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.folder, Path(scratch) / "home", given.model, given.steps)
        chosen = [name for name in ROWS if name in (given.rows or ROWS)]
        if "triplets" not in chosen:
            bench.up_to("bm25_triplets")
        for name in chosen:
            ROWS[name](bench)


if __name__ == "__main__":
    main()
