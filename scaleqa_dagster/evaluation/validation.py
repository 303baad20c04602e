"""How well one model alone finds judgments, as search would use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scaleqa_dagster.evaluation.metrics import ndcg_at, ranks_of
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.evidence import by_cosine
from scaleqa_dagster.retrieval.queries import LabelledQuery
from scaleqa_dagster.retrieval.static import StaticEncoder
from scaleqa_dagster.retrieval.ungluing import Splits, part_words, unglue
from scaleqa_dagster.retrieval.vectors import Vectors


@dataclass(frozen=True)
class Validation:
    kind: str  # What the queries are, in words.
    queries: Sequence[LabelledQuery]
    passages: Mapping[str, Sequence[str]]  # Of the judgments to rank, by key.
    splits: Splits
    seed: int

    def ndcg(self, encoder: Encoder | StaticEncoder) -> np.ndarray:
        asked = [query.query for query in self.queries]
        texts = [text for own in self.passages.values() for text in own]
        if isinstance(encoder, StaticEncoder):
            queries, encoded = (
                encoder.encode([unglue(text, self.splits) for text in side]) for side in (asked, texts)
            )
        else:
            queries = encoder.encode([part_words(text, self.splits) for text in asked], "query")
            encoded = encoder.encode([part_words(text, self.splits) for text in texts], "document")
        bounds = np.cumsum([0, *map(len, self.passages.values())])
        vectors = Vectors.spread(encoded, range(len(texts)), bounds)
        place = {key: number for number, key in enumerate(self.passages)}
        values = []
        for number, (query, vector) in enumerate(zip(self.queries, queries, strict=True)):
            scores = by_cosine(bounds, vectors, vector).judgments
            ranks = ranks_of(scores[None], [[place[key] for key in query.relevant]], self.seed + number)
            values.append(ndcg_at(ranks, 10)[0])
        return np.array(values)
