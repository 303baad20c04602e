"""Exact queries on a large collection, which is made by repeating one home's judgments.

python benchmarks/exact.py HOME --judgments 15000
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from scaleqa_dagster.api import Library
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.exact.grammar import parse
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import passage_bounds
from scaleqa_dagster.retrieval.modes import Sort
from scaleqa_dagster.retrieval.search import rank, top_results

QUERIES = [
    '"res judicata"',
    '"dying declaration" OR "dying deposition"',
    'termination NOT "bad faith"',
    "(bail OR remand*) AND exceptional /3 circumstances -narcotic*",
    "prescri* /p (ouster OR adverse)",
    '"doubt reasonable beyond"~5',
    '"that the prosecution has failed to prove the case beyond reasonable doubt"',
    "accused /s witness*",
    "court /5 appeal",
    '"of the"',
    "NOT the",
    "con* /s pro*",
    "the /s of",
]


def repeated(index: Index, count: int, folder: Path) -> Index:
    """Give the index with its judgments repeated. Only exact search works on it."""
    copies = -(-count // len(index.judgments))
    judgments = (index.judgments * copies)[:count]
    bounds = passage_bounds(judgments)
    passages = pa.concat_tables([index.passages] * copies)[: bounds[-1]]
    started = time.process_time()
    Concordance.build(passages, bounds, index.segmentations, None).save(folder)
    seconds, size = time.process_time() - started, sum(file.stat().st_size for file in folder.rglob("*.npy"))
    concordance = Concordance.load(folder)
    words = len(concordance.tokens)
    print(f"{count:,} judgments, {words:,} words: built in {seconds:.0f} s, {size / 1e6:.0f} MB")
    return replace(
        index,
        judgments=judgments,
        passages=passages,
        bounds=bounds,
        voices=None,
        stored_concordance=concordance,
    )


def milliseconds(call: Callable[[], object]) -> float:
    """Give the median CPU time of five calls."""
    times = []
    for _ in range(5):
        started = time.process_time()
        call()
        times.append(1000 * (time.process_time() - started))
    return float(np.median(times))


def match(index: Index, query: str) -> int:
    return int(index.matcher().judgments(parse(query)).sum())


def search(index: Index, query: str) -> object:
    return top_results(index, rank(index, query, exact=True, by_hits=True), 10, sort=Sort.newest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--judgments", type=int, default=15_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        index = repeated(Library(given.home).index, given.judgments, Path(folder))
        print("matches  matching  with ten results by date")
        for query in QUERIES:
            matching, whole = (milliseconds(partial(call, index, query)) for call in (match, search))
            print(f"{match(index, query):7,} {matching:6.1f} ms {whole:6.1f} ms  {query}", flush=True)


if __name__ == "__main__":
    main()
