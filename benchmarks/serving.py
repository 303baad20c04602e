"""Warm search beside e5-small + bm25s on one home, then eight clients against `scaleqa serve`.

python benchmarks/serving.py HOME QUERIES.jsonl
"""

import argparse
import itertools
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bm25s
import httpx
import numpy as np
import psutil
import Stemmer
from threadpoolctl import threadpool_limits

from scaleqa_dagster.api import Library
from scaleqa_dagster.retrieval.query.files import Query, read_queries

CLIENTS = 8
PEER = "intfloat/e5-small-v2"
PEER_CHUNK_SIZE = 384 / 240  # The usual stack cuts longer chunks than ours, and so has fewer to scan.


def usual_stack(library: Library) -> Callable[[str], object]:
    """Whole judgments by bm25s and best chunks by e5, fused as z-scores.

    Its chunk vectors are random. What they hold does not change the time, and embedding would take an hour.
    """
    from sentence_transformers import SentenceTransformer

    index, stemmer, model = library.index, Stemmer.Stemmer("english"), SentenceTransformer(PEER, device="cpu")
    texts = index.passages["text"].to_pylist()
    wholes = [" ".join(texts[start:end]) for start, end in itertools.pairwise(index.bounds)]
    engine = bm25s.BM25()
    engine.index(bm25s.tokenize(wholes, stemmer=stemmer, show_progress=False), show_progress=False)
    bounds = np.cumsum([0, *np.ceil(np.diff(index.bounds) / PEER_CHUNK_SIZE).astype(int)])
    vectors = np.random.default_rng(0).standard_normal((bounds[-1], 384), np.float32)

    def search(query: str) -> object:
        (terms,) = bm25s.tokenize(query, stemmer=stemmer, return_ids=False, show_progress=False)
        dense = np.maximum.reduceat(vectors @ model.encode(f"query: {query}"), bounds[:-1])
        fused = sum((each - each.mean()) / each.std() for each in (engine.get_scores(terms), dense))
        return np.argsort(-fused)[:10]

    return search


def show_times(name: str, call: Callable[[str], object], queries: Sequence[str]) -> None:
    times = []
    for query in [*queries[:3], *queries]:
        started = time.perf_counter()
        call(query)
        times.append(1000 * (time.perf_counter() - started))
    median, slow = np.percentile(times[3:], [50, 95])
    print(f"{name:44} median {median:6.1f} ms   95th percentile {slow:6.1f} ms", flush=True)


def load_test(home: Path, queries: Sequence[str], seconds: float) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "scaleqa_dagster", "serve", "--port", str(port), "--home", str(home)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
    ):
        try:
            assert server.stdout and server.stdout.readline()
            for rerank in (False, True):
                show_times(
                    f"GET /api/search, rerank={rerank}",
                    lambda q, on=rerank: client.get(
                        "/api/search", params={"q": q, "rerank": on}
                    ).raise_for_status(),
                    queries,
                )
            deadline, peak = time.monotonic() + seconds, 0
            with ThreadPoolExecutor(CLIENTS) as pool:
                visits = [pool.submit(browse, client, queries[n::CLIENTS], deadline) for n in range(CLIENTS)]
                while not all(visit.done() for visit in visits):
                    peak = max(peak, psutil.Process(server.pid).memory_info().rss)
                    time.sleep(0.1)
            statuses = sum((visit.result() for visit in visits), Counter())
            print(f"{CLIENTS} clients for {seconds:g} s: {dict(statuses)}, and at most {peak / 1e9:.2f} GB")
        finally:
            server.terminate()


def browse(client: httpx.Client, queries: Sequence[str], deadline: float) -> Counter[int]:
    statuses: Counter[int] = Counter()
    for query in itertools.cycle(queries):
        if time.monotonic() > deadline:
            break
        replies = [client.get(path, params={"q": query}) for path in ("/api/search", "/search", "/ask")]
        replies.append(client.get(f"/judgments/{replies[0].json()['results'][0]['key']}"))
        statuses.update(reply.status_code for reply in replies)
    return statuses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--count", type=int, default=48, help="how many of the queries")
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    library = Library(given.home)
    queries = [each.query for each in read_queries(given.queries, Query)][: given.count]
    print(f"{len(library.index.judgments)} judgments, {len(library.index.passages)} passages")
    show_times("Library.search, rerank=False", lambda query: library.search(query, rerank=False), queries)
    show_times("Library.search", library.search, queries)
    show_times("Library.ask", library.ask, queries[:16])
    # Left alone, NumPy's threads fight PyTorch's, and the peer takes three times as long.
    with threadpool_limits(1, "blas"):
        show_times(f"{PEER} + bm25s", usual_stack(library), queries)
    load_test(given.home, queries, given.seconds)


if __name__ == "__main__":
    main()
