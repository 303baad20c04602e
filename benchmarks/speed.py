"""Each job by the product and by its peer, on the same input and in fresh processes.

python benchmarks/speed.py FOLDER_OF_JUDGMENTS [ROW ...]
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from jobs import MINED_JUDGMENTS
from measuring import Bench, Run, table

from scaleqa_dagster.settings import Models

STEPS = 12

Row = list[object]


def compared(job: str, name: str, peer: Run, ours: Run, agreement: str, agrees: bool) -> Row:
    if not agrees:
        raise SystemExit(f"{job}: the outputs disagree, so the times say nothing. {agreement}.")
    return [job, name, peer, ours, f"{peer.seconds / ours.seconds:.1f}×", agreement]


def triplets(bench: Bench) -> Iterator[Row]:
    alone, launched = bench.in_home("without-dagster"), bench.in_home("with-dagster")
    work, whole, peer = alone.job("our_triplets"), launched.up_to("bm25_triplets"), bench.job("plain_script")
    exported = [each.scaleqa("export", "triplets").output for each in (alone, launched)]
    anchors = (json.loads(row)["anchor"] for row in exported[0].splitlines())
    own = {word for anchor in anchors for word in anchor.lower().split() if word.isalpha()}
    shared = len(own.intersection(peer.output)) / len(own)
    script, agreement = "pypdf, semchunk, spaCy and rank_bm25", f"Its anchors have {shared:.0%} of our words"
    yield compared("Files to triplets", script, peer, work, agreement, shared > 0.9)
    job, same = "The same as a whole command, with Dagster", exported[0] == exported[1]
    yield compared(job, script, peer.with_start_up(), whole, "The same triplets as without Dagster", same)


def mining(bench: Bench) -> Iterator[Row]:
    bench.up_to("bm25_triplets")
    peer, ours = bench.job("rank_bm25_scores"), bench.job("our_scores")
    error = np.abs(np.subtract(peer.output, ours.output)).max()
    job, agreement = (
        f"BM25 of all sentence pairs in {MINED_JUDGMENTS} judgments",
        f"Sums differ by {error:.0e}",
    )
    yield compared(job, "rank_bm25", peer, ours, agreement, error < 1e-6)


def embedding(bench: Bench) -> Iterator[Row]:
    bench.up_to("bm25_triplets")
    peer, ours = bench.job("stock_vectors"), bench.job("our_vectors")
    cosines = (np.array(peer.output) * ours.output).sum(axis=1)
    agreement = f"Cosine {cosines.mean():.3f} on average, {cosines.min():.3f} at least"
    job = f"Embedding {len(cosines)} passages"
    yield compared(job, "`SentenceTransformer.encode`", peer, ours, agreement, cosines.mean() >= 0.99)


def training(bench: Bench) -> Iterator[Row]:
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
        yield compared(
            f"{bench.steps} steps of the paper's training",
            name,
            peer,
            ours,
            f"Loss by quarters: {losses}",
            close,
        )


def first_search(bench: Bench) -> Iterator[Row]:
    bench = bench.in_home("first-search")
    ours, peer = bench.up_to("search_index"), bench.job("stock_search").with_start_up()
    found = np.mean(peer.output), np.mean(bench.job("our_search").output)
    agreement = "A sentence finds its judgment in the top ten {:.0%} and {:.0%} of the time".format(*found)
    job = "Files to the first search, as a whole command"
    yield compared(job, "semchunk and sentence-transformers", peer, ours, agreement, found[1] >= found[0])


ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    row.__name__: row for row in (triplets, mining, embedding, training, first_search)
}


def beside_peers(bench: Bench, names: Iterable[str] = ROWS) -> str:
    """Time these jobs, and give their table."""
    columns = ["Job", "Peer", "The peer's time", "Ours", "Faster", "How the outputs agree"]
    return table(columns, (row for name in names for row in ROWS[name](bench)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--model", default=Models().base, help="to embed and train")
    parser.add_argument("--steps", type=int, default=STEPS, help="of training")
    parser.add_argument("--homes", type=Path, help="a new folder to work in, which is kept")
    given = parser.parse_args()
    if unknown := set(given.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.folder, Path(given.homes or scratch) / "home", given.model, given.steps)
        print(beside_peers(bench, given.rows or ROWS))


if __name__ == "__main__":
    main()
