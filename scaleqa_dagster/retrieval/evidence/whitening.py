"""Within-class covariance normalisation: playing down the ways in which the vectors of one class differ."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, save_arrays

SHRINKAGE = 1.0  # Of the within-class covariance towards the identity.
FEWEST_TO_WHITEN = 500


def whitening_matrix(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give the matrix that whitens how the vectors with one label differ among themselves."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = sparse.csr_array((np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))))
    deviations = vectors - (members @ vectors / sizes[:, None]).astype(np.float32)[classes]
    within = (deviations.T @ deviations).astype(float) / (len(vectors) - 1)
    floor = max(SHRINKAGE * np.trace(within) / len(within), 1e-9)
    variances, directions = np.linalg.eigh(within + floor * np.eye(len(within)))
    return directions / np.sqrt(variances)


class Whitened(NamedTuple):
    """A corpus's vectors, centred and whitened within judgments. What is left tells judgments apart.

    The whitened passages are not stored: their cosines follow from the plain ones and these lengths.
    """

    mean: np.ndarray
    matrix: np.ndarray
    lengths: np.ndarray  # Of each whitened passage. Infinite for one with no vector.
    judgments: np.ndarray

    @classmethod
    def from_passages(cls, passages: np.ndarray, bounds: np.ndarray) -> Self | None:
        """Fit the whitening to the passages that have a vector, or give None if they are too few."""
        present = passages.any(axis=1)
        if present.sum() < FEWEST_TO_WHITEN:
            return None
        owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        matrix = whitening_matrix(passages[present], owners[present]).astype(np.float32)
        mean = passages.sum(axis=0) / np.float32(present.sum())
        return cls(mean, matrix, *_whiten(passages, bounds, mean, matrix))

    def extended(self, passages: np.ndarray, bounds: np.ndarray) -> Self:
        """Give these with a few more judgments' passages, without fitting the whitening again."""
        lengths, judgments = _whiten(passages, bounds, self.mean, self.matrix)
        return self._replace(
            lengths=np.concatenate([self.lengths, lengths]), judgments=np.vstack([self.judgments, judgments])
        )

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Map the stored arrays into memory, or give None if the index has none."""
        return cls(*load_arrays(folder, *cls._fields)) if folder.exists() else None

    def save(self, folder: Path) -> None:
        """Write the arrays into the folder."""
        save_arrays(folder, **self._asdict())

    def directions(self, query: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the whitened query, and the vector that gives the same products with centred passages."""
        # A query with no known token has no vector, and must not be given the opposite of the mean.
        (whitened,) = l2_normalize((query[None] - self.mean * query.any()) @ self.matrix)
        return whitened, self.matrix @ whitened


def _whiten(
    passages: np.ndarray, bounds: np.ndarray, mean: np.ndarray, matrix: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the length of each whitened passage, and each judgment's whitened vector."""
    whitened = passages @ matrix
    whitened -= mean @ matrix
    lengths = np.where(passages.any(axis=1), np.linalg.norm(whitened, axis=1).clip(1e-6), np.float32(np.inf))
    whitened /= lengths[:, None]
    return lengths, l2_normalize(np.add.reduceat(whitened, bounds[:-1]))
