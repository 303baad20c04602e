"""How well one model alone finds judgments, as search would use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scaleqa_dagster.evaluation.metrics import ndcg_at, ranks_of
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.scores import cosine_scores
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.query.files import LabelledQuery
from scaleqa_dagster.retrieval.segmentation import Segmentations, segment_text, segmented_words


@dataclass(frozen=True)
class ValidationSet:
    """Labelled queries, and the judgments to rank for them."""

    kind: str  # What the queries are, in words.
    queries: Sequence[LabelledQuery]
    passages: Mapping[str, Sequence[str]]  # Of the judgments to rank, by key.
    segmentations: Segmentations
    seed: int

    def ndcg(self, encoder: Encoder | StaticEncoder) -> np.ndarray:
        """Give each query's nDCG@10 when this encoder alone ranks the judgments."""
        asked = [query.query for query in self.queries]
        texts = [text for own in self.passages.values() for text in own]
        if isinstance(encoder, StaticEncoder):
            queries, encoded = (
                encoder.encode([segmented_words(text, self.segmentations) for text in side])
                for side in (asked, texts)
            )
        else:
            queries = encoder.encode([segment_text(text, self.segmentations) for text in asked], "query")
            encoded = encoder.encode([segment_text(text, self.segmentations) for text in texts], "document")
        bounds = np.cumsum([0, *map(len, self.passages.values())])
        vectors = Vectors.from_passages(encoded, range(len(texts)), bounds)
        place = {key: number for number, key in enumerate(self.passages)}
        values = []
        for number, (query, vector) in enumerate(zip(self.queries, queries, strict=True)):
            scores = cosine_scores(bounds, vectors, vector).judgments
            ranks = ranks_of(scores[None], [[place[key] for key in query.relevant]], self.seed + number)
            values.append(ndcg_at(ranks, 10)[0])
        return np.array(values)
