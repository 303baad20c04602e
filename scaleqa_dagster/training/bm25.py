"""BM25 of every sentence against every other, as one sparse product. Equal to rank_bm25's BM25Okapi."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from scipy import sparse

K1 = 1.5
B = 0.75
EPSILON = 0.25
BLOCK_SCORES = 4_000_000  # Scores held at once, so that memory does not grow with the square.


def idf(frequencies: np.ndarray, documents: int) -> np.ndarray:
    """Give Lucene's inverse document frequency, which unlike Okapi's is never negative."""
    return np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5))


def all_pairs_scores(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the score matrix in blocks of rows, each with its first row's number.

    Row i scores every sentence with sentence i as the query.
    """
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    terms = [vocabulary[word] for sentence in sentences for word in sentence]
    lengths = np.array([len(sentence) for sentence in sentences])
    owners = np.repeat(np.arange(len(sentences)), lengths)
    counts = sparse.csr_array((np.ones(len(terms)), (owners, terms)), shape=(len(sentences), len(vocabulary)))

    frequencies = np.bincount(counts.indices)
    okapi_idf = np.log(len(sentences) - frequencies + 0.5) - np.log(frequencies + 0.5)
    okapi_idf[okapi_idf < 0] = EPSILON * okapi_idf.mean()
    damping = np.repeat(K1 * (1 - B + B * lengths / lengths.mean()), np.diff(counts.indptr))
    weights = counts.copy()
    weights.data = okapi_idf[counts.indices] * counts.data * (K1 + 1) / (counts.data + damping)

    by_term = weights.T.tocsr()
    rows = max(BLOCK_SCORES // len(sentences), 1)
    for first in range(0, len(sentences), rows):
        yield first, (counts[first : first + rows] @ by_term).toarray()
