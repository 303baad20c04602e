"""Warm search beside e5-small + bm25s on one home, then eight clients against `scaleqa serve`.

python benchmarks/serving.py HOME [QUERIES.jsonl]
"""

import argparse
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import bm25s
import httpx
import numpy as np
import Stemmer
from measuring import QUESTIONS, duration, site, table
from threadpoolctl import threadpool_limits

from scaleqa_dagster.api import Library
from scaleqa_dagster.retrieval.query.files import Query, read_queries

CLIENTS = 8
WARMING = ["Who pays the costs of an appeal?", "What is the punishment for theft?", "Is a lease a sale?"]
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


def seconds(call: Callable[[str], object], queries: Sequence[str]) -> list[float]:
    """Time a call on each query, once it is warm. No query is asked twice, so nothing remembered helps."""
    times = []
    for query in [*WARMING, *queries]:
        started = time.perf_counter()
        call(query)
        times.append(time.perf_counter() - started)
    return times[len(WARMING) :]


def one_client(home: Path, queries: Sequence[str]) -> str:
    """Time the peer, and then searches and answers in Python and over HTTP."""
    # Left alone, NumPy's threads fight PyTorch's, and the peer takes three times as long.
    with threadpool_limits(1, "blas"):
        peer = seconds(usual_stack(Library(home)), queries)
    searches = {"The peer, in Python": peer, "`Library.search`": seconds(Library(home).search, queries)}
    answers = {"`Library.ask`": seconds(Library(home).ask, queries)}
    for times, path in [(searches, "/api/search"), (answers, "/api/ask")]:
        with site(home) as (client, _):
            times[f"`GET {path}`"] = seconds(partial(get, client, path), queries)
    rows = [
        [
            name,
            *map(duration, np.percentile(times, [50, 95])),
            f"{np.median(peer) / np.median(times):.1f}×" * (name in searches and times is not peer),
        ]
        for name, times in (searches | answers).items()
    ]
    return table(["One question", "Median", "95th percentile", "Faster than the peer"], rows)


def many_clients(home: Path, queries: Sequence[str], duration_seconds: float = 60) -> str:
    """Have several clients search, ask and read with no pause, and say how long they waited."""
    waits: defaultdict[str, list[float]] = defaultdict(list)

    def browse(first: int) -> None:
        for query in itertools.cycle(queries[first::CLIENTS]):
            replies = {f"`{path}`": get(client, path, query) for path in ("/api/search", "/search", "/ask")}
            key = replies["`/api/search`"].json()["results"][0]["key"]
            replies["A judgment's page"] = client.get(f"/judgments/{key}")
            for name, reply in replies.items():
                waits[name].append(reply.elapsed.total_seconds())
            if time.monotonic() > started + duration_seconds:
                return

    with site(home) as (client, server), ThreadPoolExecutor(CLIENTS) as pool:
        get(client, "/ask", WARMING[0])
        started, peak = time.monotonic(), 0
        visits = [pool.submit(browse, first) for first in range(min(CLIENTS, len(queries)))]
        while wait(visits, 0.1).not_done:
            peak = max(peak, server.memory_info().rss)
        for visit in visits:
            visit.result()
        rate = 60 * sum(map(len, waits.values())) / (time.monotonic() - started)
    rows = [[name, *map(duration, np.percentile(times, [50, 95]))] for name, times in waits.items()]
    summary = f"The server answered {rate:,.0f} requests a minute, and took at most {peak / 1e9:.1f} GB."
    return f"{summary}\n\n{table(['The wait for', 'Median', '95th percentile'], rows)}"


def get(client: httpx.Client, path: str, query: str) -> httpx.Response:
    return client.get(path, params={"q": query})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("queries", type=Path, nargs="?", help="by default, those of questions.txt")
    parser.add_argument("--count", type=int, default=48, help="how many of the queries")
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    queries = [each.query for each in read_queries(given.queries, Query)] if given.queries else QUESTIONS
    print(one_client(given.home, queries[: given.count]), end="\n\n", flush=True)
    print(many_clients(given.home, queries[: given.count], given.seconds))


if __name__ == "__main__":
    main()
