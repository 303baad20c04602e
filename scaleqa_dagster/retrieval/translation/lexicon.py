"""The lexicon: the corpus's English terms as a multilingual encoder's vectors, and look-ups in it."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scaleqa_dagster.home.results import read_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.onnx_model import OnnxModel
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.evidence.arrays import load_arrays, save_arrays
from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.translation.vocabulary import FUNCTION_WORDS

LEXICON = "translation_lexicon"
# These were chosen on the development questions of docs/results.md.
NEIGHBOURS = 2
LEAST_COSINE = 0.6
FREQUENCY_WEIGHT = 0.005  # On the log of a term's document frequency, beside its cosine.
CANDIDATES = 30


class LexiconRecord(BaseModel, frozen=True):
    """The lexicon in service. Both folders lie in the home's `translation`."""

    model: str
    encoder: str
    folder: str


class Neighbour(NamedTuple):
    """An English term that is near to a Sinhala or Tamil word."""

    english: str
    score: float
    cosine: float


class Lexicon:
    """English terms with their vectors, and the encoder that puts Sinhala and Tamil words among them."""

    def __init__(self, home: Home, record: LexiconRecord) -> None:
        self._encoder_folder, folder = home.translation / record.encoder, home.translation / record.folder
        frequencies = json.loads((folder / "terms.json").read_bytes())
        self.terms: list[str] = list(frequencies)
        self.vectors = load_arrays(folder, "vectors")[0].astype(np.float32)
        self._prior = FREQUENCY_WEIGHT * np.log(list(frequencies.values()), dtype=np.float32)
        self._is_word = np.array([" " not in term for term in self.terms])
        self._is_function_word = np.array([term in FUNCTION_WORDS for term in self.terms])

    def nearest(self, texts: Sequence[str]) -> list[list[Neighbour] | None]:
        """Give the nearest terms of each word or pair of words, or None for a function word."""
        cosines = l2_normalize(self._encoder.run(texts)) @ self.vectors.T
        return [self._neighbours(row) for row in cosines]

    @cached_property
    def _encoder(self) -> OnnxModel:
        return OnnxModel(self._encoder_folder)

    def _neighbours(self, cosines: np.ndarray) -> list[Neighbour] | None:
        scores = cosines + self._prior
        if self._is_function_word[np.argmax(np.where(self._is_word, scores, -np.inf))]:
            return None
        near = np.flatnonzero((cosines >= LEAST_COSINE) & ~self._is_function_word)
        by_stems: dict[tuple[str, ...], Neighbour] = {}
        for at in near[np.argsort(-scores[near], kind="stable")[:CANDIDATES]]:
            by_stems.setdefault(
                tuple(stems(self.terms[at])), Neighbour(self.terms[at], float(scores[at]), float(cosines[at]))
            )
        return list(by_stems.values())[:NEIGHBOURS]


def read_lexicon_record(home: Home) -> LexiconRecord | None:
    """Read which lexicon is in service, or give None if there is none."""
    record = read_result(home.result(LEXICON), LexiconRecord)
    is_whole = record and all((home.translation / name).exists() for name in (record.encoder, record.folder))
    return record if is_whole else None


def save_lexicon(folder: Path, frequencies: Mapping[str, int], vectors: np.ndarray) -> None:
    """Write the terms, each with its document frequency and its unit vector, into a new folder."""
    save_arrays(folder, vectors=vectors.astype(np.float16))
    (folder / "terms.json").write_text(json.dumps(frequencies))
