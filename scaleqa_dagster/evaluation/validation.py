"""How well one model alone finds a judgment, and the passage within it, as search would use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scaleqa_dagster.evaluation.metrics import ndcg_at, ranks_of
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.scores import cosine_scores
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.segmentation import Segmentations, segment_text, segmented_words

Level = Literal["judgment", "passage"]


class ValidationQuery(NamedTuple):
    """A query with its right judgments, by key."""

    text: str
    relevant: Mapping[str, int | None]  # The number of each one's right passage, where that is known.


@dataclass(frozen=True)
class ValidationSet:
    """Labelled queries, and the judgments to rank for them."""

    kind: str  # What the queries are, in words.
    level: Level
    queries: Sequence[ValidationQuery]
    passages: Mapping[str, Mapping[int, str]]  # Of the judgments to rank, by key and number.
    segmentations: Segmentations
    seed: int

    def ndcg(self, encoder: Encoder | StaticEncoder) -> np.ndarray:
        """Give each query's nDCG@10 when this encoder alone ranks the judgments, or their passages.

        A passage is ranked among those of the right judgments only. Among all, a model that merely knew
        the judgment would seem to find the passage.
        """
        queries, encoded = self._encode(encoder)
        bounds = np.cumsum([0, *map(len, self.passages.values())])
        vectors = Vectors.from_passages(encoded, range(len(encoded)), bounds)
        place = {key: at for at, key in enumerate(self.passages)}
        values = []
        for seed, (query, vector) in enumerate(zip(self.queries, queries, strict=True), self.seed):
            owners = [place[key] for key in query.relevant]
            if self.level == "judgment":
                scores, right = cosine_scores(bounds, vectors, vector).judgments, owners
            else:
                scores = np.concatenate([encoded[bounds[at] : bounds[at + 1]] for at in owners]) @ vector
                ranked = [(key, number) for key in query.relevant for number in self.passages[key]]
                right = [at for at, (key, number) in enumerate(ranked) if query.relevant[key] == number]
            values.append(ndcg_at(ranks_of(scores[None], [right], seed), 10)[0])
        return np.array(values)

    def _encode(self, encoder: Encoder | StaticEncoder) -> tuple[np.ndarray, np.ndarray]:
        asked = [query.text for query in self.queries]
        texts = [text for own in self.passages.values() for text in own.values()]
        if isinstance(encoder, StaticEncoder):
            return (
                encoder.encode([segmented_words(text, self.segmentations) for text in asked]),
                encoder.encode([segmented_words(text, self.segmentations) for text in texts]),
            )
        return (
            encoder.encode([segment_text(text, self.segmentations) for text in asked], "query"),
            encoder.encode([segment_text(text, self.segmentations) for text in texts], "document"),
        )
