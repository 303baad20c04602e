"""Ranking a user's labelled queries by plain BM25, by search with one part after another, and by models."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scaleqa_dagster.evaluation.comparison import BM25, Ranks
from scaleqa_dagster.evaluation.metrics import pad_ranks, ranks_of
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.dense import transformer_vectors
from scaleqa_dagster.retrieval.evidence.scores import Scores, cosine_scores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import Bm25, terms
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.files import LabelledQuery
from scaleqa_dagster.retrieval.search import rank_by_scores
from scaleqa_dagster.retrieval.segmentation import segment_text


class Rankings(NamedTuple):
    """Each system's ranks of the relevant judgments, and the system that each is compared with."""

    ranks: Ranks
    rivals: dict[str, str]


def rank_queries(
    index: Index, queries: Sequence[LabelledQuery], transformers: Mapping[str, Encoder], seed: int
) -> Rankings:
    """Rank the queries by BM25, by each part and mode of search, and by each transformer.

    The first of `transformers` is the base, which the others are compared with.
    """
    plain = _plain_bm25(index)
    asked = [segment_text(query.query, index.segmentations) for query in queries]
    embedded = {
        name: (
            transformer_vectors(index.passages, index.bounds, index.segmentations, encoder),
            encoder.encode(asked, "query"),
        )
        for name, encoder in transformers.items()
    }
    ranks = defaultdict(list)
    for number, query in enumerate(reporting(queries, len(queries), "queries")):
        evidence = index.score(query.query, Mode.hybrid)
        scores = {BM25: plain.scores(terms(query.query))} | _parts_and_modes(index, query.query, evidence)
        for name, (vectors, encoded) in embedded.items():
            own = cosine_scores(index.bounds, vectors, encoded[number])
            scores[f"{name} alone"] = own.judgments
            scores[f"{name} fused"] = _search(index, query.query, evidence | {"model": own})
        relevant = [index.places[key] for key in query.relevant]
        for system, row in scores.items():
            ranks[system].append(ranks_of(row[None], [relevant], seed + number)[0])
    steps = [system for system in ranks if system == "words" or system.startswith("+")]
    names = list(transformers)
    rivals = {later: earlier for earlier, later in pairwise(steps)}
    rivals |= {f"{name} {use}": f"{names[0]} {use}" for name in names[1:] for use in ("alone", "fused")}
    return Rankings({system: [pad_ranks(own)] for system, own in ranks.items()}, rivals)


def _plain_bm25(index: Index) -> Bm25:
    """Index the stemmed words of whole judgments and nothing more, as the baseline."""
    texts = index.passages["text"].to_pylist()
    return Bm25.build(terms(" ".join(texts[start:end])) for start, end in pairwise(index.bounds))


def _parts_and_modes(index: Index, query: str, hybrid: Mapping[str, Scores]) -> dict[str, np.ndarray]:
    kinds = list(hybrid)
    evidence = {  # Of the query as it was typed.
        name: kind.score(query) if kind.takes_thesaurus else hybrid[name]
        for name, kind in index.evidence.items()
    }
    scores = {
        f"+ {kind}" if place else kind: _search(index, query, evidence, kinds[: place + 1])
        for place, kind in enumerate(kinds)
    }
    scores["+ thesaurus"] = whole = _search(index, query, hybrid)
    scores |= {f"{kind} alone": each.judgments for kind, each in evidence.items() if kind != "words"}
    for mode in (Mode.lexical, Mode.dense):
        if taken := [name for name, kind in index.evidence.items() if mode in kind.modes]:
            scores[f"--mode {mode}"] = _search(index, query, evidence, taken)
    return scores | {f"--mode {Mode.hybrid}": whole}


def _search(
    index: Index,
    query: str,
    evidence: Mapping[str, Scores],
    kinds: Collection[str] | None = None,
) -> np.ndarray:
    chosen = {kind: each for kind, each in evidence.items() if kinds is None or kind in kinds}
    return rank_by_scores(index, query, chosen, np.ones(len(index.judgments), bool)).judgments
