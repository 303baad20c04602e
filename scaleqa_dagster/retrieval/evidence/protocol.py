"""The one shape that every kind of evidence has: build, load, extend and score."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.judgments import IndexedJudgment, passage_bounds
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import Segmentations, segmented_words


class IndexContext(NamedTuple):
    """What the kinds of evidence in one index share, both when it is built and when it is searched."""

    folder: Path
    bounds: np.ndarray  # Where each judgment's passages start, and where the last one's end.
    segmentations: Segmentations
    static_encoder: StaticEncoder | None
    inter_encoder: Encoder | None


class Corpus(NamedTuple):
    """The texts that an index is built from, or that are added to one."""

    folder: Path  # Where they are stored.
    passages: pa.Table
    bounds: np.ndarray
    passage_words: list[str]  # As `segmented_words` gives them.
    judgment_words: list[str]  # Likewise, with the title first.

    @classmethod
    def of(
        cls,
        folder: Path,
        judgments: Sequence[IndexedJudgment],
        passages: pa.Table,
        segmentations: Segmentations,
    ) -> Self:
        """Split the judgments' passages into words."""
        bounds = passage_bounds(judgments)
        segmented = [segmented_words(text, segmentations) for text in passages["text"].to_pylist()]
        wholes = [
            " ".join([segmented_words(judgment.title, segmentations), *segmented[start:end]])
            for judgment, (start, end) in zip(judgments, pairwise(bounds), strict=True)
        ]
        return cls(folder, passages, bounds, segmented, wholes)


class Evidence(Protocol):
    """One way of scoring every judgment and passage for a query."""

    name: ClassVar[str]  # As `scaleqa evaluate` prints it.
    modes: ClassVar[tuple[Mode, ...]]
    takes_thesaurus: ClassVar[bool] = False  # Whether a hybrid search adds legal terms to its query.
    weight: ClassVar[float]  # In ranking judgments.
    passage_weight: ClassVar[float]  # In choosing the passage to show.

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Write this kind's files into the index's folder, or nothing if it needs a model that is absent."""

    @classmethod
    def load(cls, context: IndexContext) -> Self | None:
        """Open what `build` wrote, or give None if it needs a model that is absent."""

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Take in a few more judgments, in memory and just after loading. `context` counts them too."""

    def score(self, query: str) -> Scores:
        """Score every judgment and passage for the query."""
