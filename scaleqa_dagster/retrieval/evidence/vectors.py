"""One model's vectors of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, save_arrays
from scaleqa_dagster.retrieval.evidence.quantized import QuantizedVectors
from scaleqa_dagster.retrieval.evidence.whitening import Whitened

MOST_PROBES = 2000
NEIGHBOUR_SHARE = 0.0075
# A number of judgments. Among a few hundred, the nearest neighbours say more of chance than of a hub.
HUBNESS_SHRINKAGE = 500


@dataclass(frozen=True)
class Vectors:
    """The unit vectors of every passage and judgment, and each judgment's hubness."""

    passages: np.ndarray
    judgments: np.ndarray  # The direction of each judgment's passages on average.
    hubness: np.ndarray  # How high each judgment comes, as a z-score, for those that are most like it.
    whitened: Whitened | None  # What ranks the judgments, unless the corpus is too small to fit it.

    @classmethod
    def from_passages(cls, encoded: np.ndarray, places: Sequence[int], bounds: np.ndarray) -> "Vectors":
        """Gather the vectors of the passages numbered in `places`. The other passages get zeros."""
        passages = _spread(encoded, places, bounds)
        judgments = l2_normalize(np.add.reduceat(passages, bounds[:-1]))
        whitened = Whitened.from_passages(passages, bounds)
        hubness = _hubness(whitened.judgments if whitened else judgments, len(judgments))
        return cls(passages, judgments, hubness, whitened)

    def extended(self, encoded: np.ndarray, places: Sequence[int], bounds: np.ndarray) -> "Vectors":
        """Give these with a few more judgments' vectors. The earlier ones keep their hubness."""
        passages, earlier = _spread(encoded, places, bounds), len(self.judgments)
        judgments = np.vstack([self.judgments, l2_normalize(np.add.reduceat(passages, bounds[:-1]))])
        whitened = self.whitened.extended(passages, bounds) if self.whitened else None
        ranked, probes = whitened.judgments if whitened else judgments, _probes(earlier)
        hubness = _hubness(np.vstack([ranked[probes], ranked[earlier:]]), len(judgments))[len(probes) :]
        return Vectors(
            np.vstack([self.passages, passages]), judgments, np.append(self.hubness, hubness), whitened
        )

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        """Map the stored vectors into memory."""
        passages, judgments, hubness = load_arrays(folder, "passages", "judgments", "crowding")
        return cls(passages, judgments, hubness, Whitened.load(folder / "whitened"))

    @cached_property
    def centroid(self) -> np.ndarray:
        """The mean of the passages' vectors. A query's product with it is its mean cosine with them."""
        return self.passages.mean(axis=0)

    @cached_property
    def _quantized(self) -> tuple[QuantizedVectors, QuantizedVectors]:
        judgments = self.whitened.judgments if self.whitened else self.judgments
        return QuantizedVectors(judgments), QuantizedVectors(self.passages)

    def cosines(self, query: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give a query's whitened cosines with each judgment and passage, and its plain ones with passages.

        With no whitening, all are plain.
        """
        judgments, passages = self._quantized
        if not self.whitened:
            (plain,) = passages.products(query[None])
            return judgments.products(query[None])[0], plain, plain
        whitened, direction = self.whitened.directions(query)
        parts, plain = passages.products(np.array([direction, query]))
        parts -= self.whitened.mean @ direction
        return judgments.products(whitened[None])[0], parts / self.whitened.lengths, plain

    def save(self, folder: Path) -> None:
        """Write the vectors into the folder."""
        # Existing indexes have the hubness under this file name.
        save_arrays(folder, passages=self.passages, judgments=self.judgments, crowding=self.hubness)
        if self.whitened:
            self.whitened.save(folder / "whitened")


def _spread(encoded: np.ndarray, places: Sequence[int], bounds: np.ndarray) -> np.ndarray:
    passages = np.zeros((bounds[-1], encoded.shape[1]), np.float32)
    passages[places] = encoded
    return passages


def _probes(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, MOST_PROBES)).astype(int)


def _hubness(judgments: np.ndarray, corpus_size: int) -> np.ndarray:
    """Give each judgment's mean z-score for the judgments that are nearest to it, less the average."""
    probes = _probes(len(judgments))
    scores = judgments @ judgments[probes].T
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0).clip(1e-6)
    scores[probes, np.arange(len(probes))] = 0
    nearest = int(np.ceil(NEIGHBOUR_SHARE * len(probes)))
    hubness = np.partition(scores, -nearest, axis=1)[:, -nearest:].mean(axis=1)
    return (hubness - hubness.mean()) * corpus_size / (corpus_size + HUBNESS_SHRINKAGE)
