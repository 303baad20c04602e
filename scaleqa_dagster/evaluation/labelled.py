"""Scoring search on a user's labelled queries, with each kind of evidence alone and BM25 beside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.metrics import interval, ndcg_at, ranks_of, recall_at, reciprocal_rank
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.retrieval.evidence import LEXICAL, fuse, gather
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import Bm25, terms
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.queries import LabelledQuery
from scaleqa_dagster.retrieval.search import with_named_cases_first

K = 10
BASELINE = "BM25"


class Measured(BaseModel, frozen=True):
    system: str
    queries: int
    ndcg_at_10: float
    mrr_at_10: float
    recall_at_10: float
    gain: float  # In nDCG over BM25, with its paired 95% interval.
    gain_low: float
    gain_high: float


def evaluate(
    index: Index, queries: Sequence[LabelledQuery], keys: Mapping[str, set[str]], seed: int
) -> list[Measured]:
    """`keys` gives the indexed judgments that each name from `names_of` may mean."""
    position = {judgment.key: place for place, judgment in enumerate(index.judgments)}
    relevant = [sorted({position[_key(name, query, keys)] for name in query.relevant}) for query in queries]
    plain = _plain_bm25(index)
    measures = defaultdict(list)
    for number, query in enumerate(reporting(queries, len(queries), "queries")):
        for system, scores in _rankings(index, plain, query.query).items():
            ranks = ranks_of(scores[None], [relevant[number]], seed + number)
            measures[system].append(
                [measure(ranks, K)[0] for measure in (ndcg_at, reciprocal_rank, recall_at)]
            )
    results = []
    for system, rows in measures.items():
        ndcg, mrr, recall = np.transpose(rows)
        gain = interval(ndcg - np.array(measures[BASELINE])[:, 0], seed)
        results.append(
            Measured(
                system=system,
                queries=len(queries),
                ndcg_at_10=ndcg.mean(),
                mrr_at_10=mrr.mean(),
                recall_at_10=recall.mean(),
                gain=gain.mean,
                gain_low=gain.low,
                gain_high=gain.high,
            )
        )
    return results


def names_of(key: str, file: str) -> list[str]:
    return [key, file.casefold(), PurePosixPath(file).stem.casefold()]


def _key(name: str, query: LabelledQuery, keys: Mapping[str, set[str]]) -> str:
    found = keys.get(name.strip().casefold(), set())
    if len(found) != 1:
        cause = (
            f"fits several judgments; name one by its key: {', '.join(sorted(found))}"
            if found
            else "is not in the index"
        )
        raise UserError(f"Query {query.id}: '{name}' {cause}.")
    return next(iter(found))


def _plain_bm25(index: Index) -> Bm25:
    """Stemmed words of whole judgments and nothing more, as anyone would start."""
    texts = index.passages["text"].to_pylist()
    spans = zip(index.starts, index.judgments, strict=True)
    return Bm25.build(terms(" ".join(texts[start : start + judgment.passages])) for start, judgment in spans)


def _rankings(index: Index, plain: Bm25, query: str) -> dict[str, np.ndarray]:
    evidence = gather(index, query, Mode.hybrid)
    rankings = {BASELINE: plain.scores(terms(query))} | {
        kind: each.judgments for kind, each in evidence.items()
    }
    modes = {
        Mode.lexical: LEXICAL,
        Mode.dense: tuple(evidence.keys() - LEXICAL),
        Mode.hybrid: tuple(evidence),
    }
    for mode, kinds in modes.items():
        if kinds:
            rankings[f"--mode {mode}"] = with_named_cases_first(index, query, fuse(evidence, kinds)).judgments
    return rankings
