"""Dense retrieval: cosines of the query with judgments and passages, by a static model or a transformer."""

from math import ceil
from typing import Self

import numpy as np
import pyarrow as pa

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder, l2_normalize
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, Evidence, IndexContext
from scaleqa_dagster.retrieval.evidence.scores import Scores, cosine_scores
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import Segmentations, segment_text, segmented_words

PART_WORDS = 160  # About as long as a passage, and within the 256 tokens that the default encoder reads.
ADDED_VECTORS = "transformer.npy"


class StaticVectors(Evidence):
    """Scores a judgment by the cosines of the static model's vectors."""

    name = "static"
    modes = (Mode.dense, Mode.hybrid)
    takes_thesaurus = True
    weight = 2
    passage_weight = 2

    def __init__(self, context: IndexContext, encoder: StaticEncoder) -> None:
        self._context, self._encoder = context, encoder
        self.vectors = Vectors.load(context.folder / self.name)

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Embed the passages and write their vectors, if there is a static model."""
        if encoder := context.static_encoder:
            places = _embedded_places(corpus.passages)
            encoded = encoder.encode([corpus.passage_words[place] for place in places])
            Vectors.from_passages(encoded, places, corpus.bounds).save(context.folder / cls.name)

    @classmethod
    def load(cls, context: IndexContext) -> Self | None:
        """Open the vectors, if there is a static model."""
        return cls(context, context.static_encoder) if context.static_encoder else None

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Embed the passages, and add their vectors."""
        places = _embedded_places(added.passages)
        encoded = self._encoder.encode([added.passage_words[place] for place in places])
        self._context, self.vectors = context, self.vectors.extended(encoded, places, added.bounds)

    def score(self, query: str) -> Scores:
        """Embed the query and score by cosine."""
        (vector,) = self._encoder.encode([segmented_words(query, self._context.segmentations)])
        return cosine_scores(self._context.bounds, self.vectors, vector)


class TransformerVectors(Evidence):
    """Scores a judgment by the cosines of the transformer's vectors."""

    name = "model"
    modes = (Mode.dense, Mode.hybrid)
    weight = 2.5
    passage_weight = 3

    def __init__(self, context: IndexContext, encoder: Encoder) -> None:
        self._context, self._encoder = context, encoder
        self.vectors = Vectors.load(context.folder / self.name)

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Embed the passages and write their vectors, if a transformer is in service."""
        if encoder := context.inter_encoder:
            vectors = transformer_vectors(corpus.passages, context.bounds, context.segmentations, encoder)
            vectors.save(context.folder / cls.name)

    @classmethod
    def load(cls, context: IndexContext) -> Self | None:
        """Open the vectors, if a transformer is in service."""
        return cls(context, context.inter_encoder) if context.inter_encoder else None

    @staticmethod
    def embed_additions(added: Corpus, segmentations: Segmentations, encoder: Encoder) -> None:
        """Store the vectors that `extend` reads. Unlike all else, they take too long to make on opening."""
        np.save(added.folder / ADDED_VECTORS, _encode(added.passages, segmentations, encoder))

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Add the passages' stored vectors."""
        encoded, places = np.load(added.folder / ADDED_VECTORS), _embedded_places(added.passages)
        self._context, self.vectors = context, self.vectors.extended(encoded, places, added.bounds)

    def score(self, query: str) -> Scores:
        """Embed the query and score by cosine."""
        vector = _query_vector(self._encoder, segment_text(query, self._context.segmentations))
        return cosine_scores(self._context.bounds, self.vectors, vector)


def transformer_vectors(
    passages: pa.Table, bounds: np.ndarray, segmentations: Segmentations, encoder: Encoder
) -> Vectors:
    """Embed a corpus with any transformer, as the index does with the one in service."""
    return Vectors.from_passages(
        _encode(passages, segmentations, encoder), _embedded_places(passages), bounds
    )


def _query_vector(encoder: Encoder, query: str) -> np.ndarray:
    """Embed a query. A long one is the mean of its equal parts, since the encoder would cut off its end."""
    words = query.split()
    if (count := ceil(len(words) / PART_WORDS)) <= 1:
        return encoder.encode([query], "query")[0]
    parts = [
        " ".join(words[len(words) * at // count : len(words) * (at + 1) // count]) for at in range(count)
    ]
    return l2_normalize(encoder.encode(parts, "query").sum(axis=0, keepdims=True))[0]


def _encode(passages: pa.Table, segmentations: Segmentations, encoder: Encoder) -> np.ndarray:
    texts = passages["text"].take(_embedded_places(passages)).to_pylist()
    return encoder.encode([segment_text(text, segmentations) for text in texts], "document")


def _embedded_places(passages: pa.Table) -> list[int]:
    # Captions are names and addresses, which words match better than meaning: their vectors stay zero.
    return [i for i, part in enumerate(passages["part"].to_pylist()) if part != "caption"] or [0]
