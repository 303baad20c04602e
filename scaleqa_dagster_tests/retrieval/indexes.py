"""Small indexes of given passages, with no model."""

import re

import pyarrow as pa

from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import InService
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.search import rank, top_results
from scaleqa_dagster.settings import Settings


def passage_rows(passages):
    """Lay the passages out with a space between them. A sentence ends at a stop or a line's end."""
    sentences = [found.span() for found in re.finditer(r"[^\s.][^.\n]*\.?", " ".join(passages))]
    start = 0
    for text in passages:
        own = [{"start": a, "end": b, "page": 1} for a, b in sentences if start <= a < start + len(text)]
        yield {
            "text": text,
            "page": 1,
            "start": start,
            "end": start + len(text),
            "part": "caption" if text.startswith("IN THE") else "body",
            "sentences": own,
        }
        start += len(text) + 1


def index_of(folder, segmentations=None, records=None, **texts):
    judgments = [
        IndexedJudgment(
            **{"key": key, "file": key, "title": key * (" v. " in key), "passages": len(own)}
            | (records or {}).get(key, {})
        )
        for key, own in texts.items()
    ]
    rows = [row for own in texts.values() for row in passage_rows(own)]
    build_index(
        Home(folder), judgments, pa.Table.from_pylist(rows), segmentations or {}, InService(), Settings()
    )
    return Index.open(Home(folder))


def search(index, query, mode=Mode.hybrid, sort=Sort.relevance, **options):
    return top_results(index, rank(index, query, mode, by_hits=True, **options), 5, sort=sort)
