"""Writing the search index. Each build is a new folder, and one small file says which is in service."""

import json
import uuid
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from scaleqa_dagster.home.files import atomic_path, delete, write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder, Encoder
from scaleqa_dagster.retrieval.evidence.character_ngrams import CharacterNgrams
from scaleqa_dagster.retrieval.evidence.related_words import RelatedWords
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.judgments import JUDGMENTS, IndexedJudgment
from scaleqa_dagster.retrieval.lexical import Bm25, stems
from scaleqa_dagster.retrieval.manifest import LAYOUT, MANIFEST, InService, Manifest, read_manifest
from scaleqa_dagster.retrieval.segmentation import Segmentations, segment_text, segmented_words
from scaleqa_dagster.settings import Settings


def build_index(
    home: Home,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    segmentations: Segmentations,
    models: InService,
    settings: Settings,
) -> Manifest:
    """`passages` has text, page, start, end, part, sentences, and its case's question and entities."""
    bounds = np.cumsum([0, *(judgment.passages for judgment in judgments)])
    segmented = [segmented_words(text, segmentations) for text in passages["text"].to_pylist()]
    wholes = [
        " ".join([segmented_words(judgment.title, segmentations), *segmented[start:end]])
        for judgment, (start, end) in zip(judgments, pairwise(bounds), strict=True)
    ]
    # Spaces at both ends let a phrase be looked for as whole words.
    passages = passages.append_column("wording", pa.array([f" {text} " for text in segmented], pa.string()))
    before = read_manifest(home)
    manifest = Manifest(
        layout=LAYOUT,
        folder=uuid.uuid4().hex,
        judgments=len(judgments),
        passages=len(passages),
        models=models,
        previous=before.previous_after(models) if before else InService(),
    )
    with atomic_path(home.index / manifest.folder) as folder:
        folder.mkdir()
        (folder / "judgments.json").write_bytes(JUDGMENTS.dump_json(list(judgments)))
        with pa.ipc.new_file(str(folder / "passages.arrow"), passages.schema) as writer:
            writer.write(passages.combine_chunks())
        (folder / "splits.json").write_text(json.dumps(segmentations))
        Bm25.build(map(stems, segmented)).save(folder / "passage_terms")
        Bm25.build(map(stems, wholes)).save(folder / "judgment_terms")
        CharacterNgrams.build(wholes).save(folder / "letter_runs")
        if models.static:
            static = StaticEncoder(home.models / models.static)
            RelatedWords.build(wholes, static).save(folder / "related")
            _vectors(passages, bounds, segmented, static.encode).save(folder / "static")
        if models.model:
            encoder = CachedEncoder(home.models / models.model, settings, home.cache)
            encoder.export_onnx()
            transformer_vectors(passages, bounds, segmentations, encoder).save(folder / "model")
        if models.intra:
            Encoder(home.models / models.intra, settings.compute).export_onnx()
    write_text(home.index / MANIFEST, manifest.model_dump_json())
    for path in home.index.iterdir():
        if path.name not in (MANIFEST, manifest.folder):
            delete(path)
    return manifest


def transformer_vectors(
    passages: pa.Table, bounds: np.ndarray, segmentations: Segmentations, encoder: Encoder
) -> Vectors:
    texts = [segment_text(text, segmentations) for text in passages["text"].to_pylist()]
    return _vectors(passages, bounds, texts, lambda chosen: encoder.encode(chosen, "document"))


def _vectors(
    passages: pa.Table, bounds: np.ndarray, texts: list[str], encode: Callable[[list[str]], np.ndarray]
) -> Vectors:
    # Captions are names and addresses, which words match better than meaning: their vectors stay zero.
    places = [i for i, part in enumerate(passages["part"].to_pylist()) if part != "caption"] or [0]
    return Vectors.from_passages(encode([texts[i] for i in places]), places, bounds)
