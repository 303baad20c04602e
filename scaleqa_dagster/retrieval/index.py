"""The search index, as a query reads it. `indexing` writes it."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from scaleqa_dagster.errors import NoIndex
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER, OnnxModel
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.character_ngrams import CharacterNgrams
from scaleqa_dagster.retrieval.evidence.related_words import RelatedWords
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.judgments import JUDGMENTS, IndexedJudgment
from scaleqa_dagster.retrieval.lexical import Bm25
from scaleqa_dagster.retrieval.manifest import LAYOUT, Manifest, read_manifest
from scaleqa_dagster.retrieval.segmentation import Segmentations


@dataclass(frozen=True)
class Index:
    manifest: Manifest
    models: Path
    judgments: list[IndexedJudgment]
    passages: pa.Table
    segmentations: Segmentations
    passage_terms: Bm25
    judgment_terms: Bm25
    letter_runs: CharacterNgrams
    related: RelatedWords | None
    static: tuple[StaticEncoder, Vectors] | None
    model: tuple[Encoder, Vectors] | None

    @classmethod
    def open(cls, home: Home) -> "Index":
        manifest = read_manifest(home)
        if manifest is None:
            raise NoIndex(f"{home.root} has no search index yet. Make one with `scaleqa run`.")
        if manifest.layout != LAYOUT:
            raise NoIndex(f"Another release built the index of {home.root}. `scaleqa run` builds it anew.")
        try:
            return cls._read(home, manifest)
        except FileNotFoundError:
            if read_manifest(home) == manifest:
                raise
            return cls.open(home)  # A new build took its place while it was being opened.

    @classmethod
    def _read(cls, home: Home, manifest: Manifest) -> "Index":
        folder = home.index / manifest.folder
        static, model = manifest.models.static, manifest.models.model
        return cls(
            manifest=manifest,
            models=home.models,
            judgments=JUDGMENTS.validate_json((folder / "judgments.json").read_bytes()),
            passages=pa.ipc.open_file(pa.memory_map(str(folder / "passages.arrow"))).read_all(),
            segmentations=json.loads((folder / "splits.json").read_bytes()),
            passage_terms=Bm25.load(folder / "passage_terms"),
            judgment_terms=Bm25.load(folder / "judgment_terms"),
            letter_runs=CharacterNgrams.load(folder / "letter_runs", manifest.judgments),
            related=RelatedWords.load(folder / "related") if static else None,
            static=(StaticEncoder(home.models / static), Vectors.load(folder / "static")) if static else None,
            model=(Encoder(home.models / model), Vectors.load(folder / "model")) if model else None,
        )

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where each judgment's passages start, and where the last one's end."""
        return np.cumsum([0, *(judgment.passages for judgment in self.judgments)])

    @cached_property
    def reranker(self) -> OnnxModel | None:
        name = self.manifest.models.reranker
        return OnnxModel(self.models / name / ONNX_FOLDER) if name else None

    @cached_property
    def intra(self) -> Encoder | None:
        """The encoder that matches a question with a question."""
        name = self.manifest.models.intra
        if self.model and name == self.manifest.models.model:
            return self.model[0]
        return Encoder(self.models / name) if name else None

    @cached_property
    def places(self) -> dict[str, int]:
        return {judgment.key: place for place, judgment in enumerate(self.judgments)}

    def passage(self, number: int) -> dict[str, Any]:
        return self.passages.slice(number, 1).drop_columns("wording").to_pylist()[0]

    def passage_at(self, judgment: int, offset: int) -> int:
        first, end = self.bounds[judgment : judgment + 2]
        starts = self.passages["start"][first:end].to_numpy()
        return first + max(int(np.searchsorted(starts, offset, "right")) - 1, 0)

    def best_passages(self, judgment: int, scores: np.ndarray, count: int) -> np.ndarray:
        first, end = self.bounds[judgment : judgment + 2]
        return first + np.argsort(-scores[first:end], kind="stable")[:count]
