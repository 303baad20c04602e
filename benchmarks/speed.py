"""Each job by the product and by its peer, on the same input and in fresh processes.

python benchmarks/speed.py FOLDER_OF_JUDGMENTS [ROW ...]
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import Bench, Run, judgment_files, measure

from scaleqa_dagster.settings import Models


def show(job: str, peer: Run, ours: Run, agreement: str, agrees: bool = True) -> None:
    print(f"| {job} | {peer} | {ours} | {peer.seconds / ours.seconds:.1f}× | {agreement} |", flush=True)
    if not agrees:
        raise SystemExit("The outputs disagree, so these times say nothing.")


def triplets(bench: Bench) -> None:
    alone, launched = bench.in_home("without-dagster"), bench.in_home("with-dagster")
    work, whole, peer = alone.job("our_triplets"), launched.up_to("bm25_triplets"), bench.job("plain_script")
    exported = [each.scaleqa("export", "triplets").output for each in (alone, launched)]
    anchors = (json.loads(row)["anchor"] for row in exported[0].splitlines())
    own = {word for anchor in anchors for word in anchor.lower().split() if word.isalpha()}
    shared = len(own.intersection(peer.output)) / len(own)
    show("Folder to triplets", peer, work, f"The peer's anchors have {shared:.0%} of our words", shared > 0.9)
    show("The same with Dagster", peer.with_start_up(), whole, "As without it", exported[0] == exported[1])


def mining(bench: Bench) -> None:
    bench.up_to("bm25_triplets")
    peer, ours = bench.job("rank_bm25_scores"), bench.job("our_scores")
    error = np.abs(np.subtract(peer.output, ours.output)).max()
    show("BM25 of all sentence pairs", peer, ours, f"Row sums differ by {error:.0e}", error < 1e-6)


def embedding(bench: Bench) -> None:
    bench.up_to("bm25_triplets")
    peer, ours = bench.job("stock_vectors"), bench.job("our_vectors")
    cosines = (np.array(peer.output) * ours.output).sum(axis=1)
    agreement = f"Cosine {cosines.mean():.3f} on average, {cosines.min():.3f} at least"
    show("Embedding chunks", peer, ours, agreement, cosines.mean() >= 0.99)


def training(bench: Bench) -> None:
    bench.up_to("bm25_triplets")
    ours = bench.job("our_training")
    for name, job in [("`AnglE.fit`", "angle_fit"), ("sentence-transformers' trainer", "stock_trainer")]:
        peer = bench.job(job)
        # Each draws its own dropout and order, so curves are compared by quarters, against their own noise.
        curves = [np.array_split(run.output, 4) for run in (peer, ours)]
        close = all(
            abs(a.mean() - b.mean()) < 4 * np.sqrt((np.var(peer.output) + np.var(ours.output)) / len(a))
            for a, b in zip(*curves, strict=True)
        )
        losses = " and ".join(", ".join(f"{part.mean():.2f}" for part in curve) for curve in curves)
        show(f"Training, against {name}", peer, ours, f"Loss by quarters: {losses}", close)


def first_search(bench: Bench) -> None:
    bench = bench.in_home("first-search")
    ours, peer = bench.up_to("search_index"), bench.job("stock_search").with_start_up()
    found = np.mean(peer.output), np.mean(bench.job("our_search").output)
    agreement = "A sentence finds its judgment in the top ten {:.0%} and {:.0%} of the time".format(*found)
    show("Folder to the first search", peer, ours, agreement, found[1] >= found[0])


def reruns(bench: Bench) -> None:
    """A whole run, with its training, so it takes many times as long as the other rows together."""
    copy = shutil.copytree(bench.folder, bench.home.with_name("judgments"))
    bench, files = bench.in_home("reruns"), judgment_files(copy)
    late = files[len(files) // 2]
    held_back = late.rename(late.with_suffix(".later"))
    first = bench.scaleqa("run", "--source", copy)
    for job, count in [("A run with nothing new", len(files) - 1), ("One new judgment", len(files))]:
        again = bench.scaleqa("run")
        read = json.loads(bench.scaleqa("status", "--json").output)["listed"]
        share = again.seconds / first.seconds
        show(f"{job}, against the first run", first, again, f"{share:.1%} of its time", read == count)
        shutil.copyfile(held_back, late)


def start(bench: Bench) -> None:
    bench.scaleqa("run", "--source", bench.folder)
    peer = measure([sys.executable, "-c", "import sentence_transformers"])
    for command in (["search", "Can a conviction rest on one witness?"], ["status"], ["--help"]):
        show(f"`scaleqa {command[0]}`, against the import alone", peer, bench.scaleqa(*command), "")


ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__: row for row in (triplets, mining, embedding, training, first_search, start, reruns)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--model", default=Models().base, help="to embed and train")
    parser.add_argument("--steps", type=int, default=12, help="of training")
    parser.add_argument("--homes", type=Path, help="a new folder to work in, which is kept")
    given = parser.parse_args()
    if unknown := set(given.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}")
    print("| Job | Peer | SCaLe-QA | Faster | Agreement |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.folder, Path(given.homes or scratch) / "home", given.model, given.steps)
        for name in given.rows or ROWS:
            ROWS[name](bench)


if __name__ == "__main__":
    main()
