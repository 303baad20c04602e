"""The one shape that every kind of evidence has: build, load and score."""

from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import Segmentations


class IndexContext(NamedTuple):
    """What the kinds of evidence in one index share, both when it is built and when it is searched."""

    folder: Path
    bounds: np.ndarray  # Where each judgment's passages start, and where the last one's end.
    segmentations: Segmentations
    static_encoder: StaticEncoder | None
    inter_encoder: Encoder | None


class Corpus(NamedTuple):
    """The texts that an index is built from."""

    passages: pa.Table
    passage_words: list[str]  # As `segmented_words` gives them.
    judgment_words: list[str]  # Likewise, with the title first.


class Evidence(Protocol):
    """One way of scoring every judgment and passage for a query."""

    name: ClassVar[str]  # As `scaleqa evaluate` prints it.
    modes: ClassVar[tuple[Mode, ...]]
    weight: ClassVar[float]  # In ranking judgments.
    passage_weight: ClassVar[float]  # In choosing the passage to show.

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Write this kind's files into the index's folder, or nothing if it needs a model that is absent."""

    @classmethod
    def load(cls, context: IndexContext) -> Self | None:
        """Open what `build` wrote, or give None if it needs a model that is absent."""

    def score(self, query: str) -> Scores:
        """Score every judgment and passage for the query, as it was typed."""
