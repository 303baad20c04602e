"""Ranking an exact query's matches by BM25 over its hits, which needs no model and knows prefixes."""

from collections.abc import Sequence

import numpy as np

from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.exact.matching import Hits

K1, B = 1.5, 0.75


def hit_scores(concordance: Concordance, hits: Sequence[Hits]) -> Scores:
    """Score every judgment and passage, with each sought term or phrase as one term of BM25."""
    lengths = np.diff(concordance.judgments)
    damping = K1 * (1 - B + B * lengths / max(lengths.mean(), 1))
    judgments, passages = np.zeros(len(lengths)), np.zeros(len(concordance.passages) - 1)
    for own in hits:
        whole, within = own.counts(concordance.judgments), own.counts(concordance.passages)
        holders = np.count_nonzero(whole)
        idf = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
        judgments += idf * whole / (whole + damping)
        passages += within / (within + K1)
    return Scores(judgments, passages, np.ones(len(lengths), bool))
