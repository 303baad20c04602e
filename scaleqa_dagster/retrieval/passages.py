"""Search's order of passages."""

import numpy as np

from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import rank


def passage_scores(index: Index, query: str) -> np.ndarray:
    """Give every passage the fused score by which search chooses the passage to show."""
    return rank(index, query, reranked=False, exact=False).passages
