"""Writing the search index. Each build is a new folder, and one small file says which is in service."""

import json
import uuid
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from scaleqa_dagster.home.files import atomic_path, delete, write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder, Encoder
from scaleqa_dagster.retrieval.evidence.kinds import KINDS
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, IndexContext
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.judgments import JUDGMENTS, IndexedJudgment, passage_bounds
from scaleqa_dagster.retrieval.manifest import LAYOUT, MANIFEST, InService, Manifest, read_manifest
from scaleqa_dagster.retrieval.segmentation import Segmentations, segmented_words
from scaleqa_dagster.retrieval.voices import VOICES_FILE
from scaleqa_dagster.settings import Settings


def build_index(
    home: Home,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    segmentations: Segmentations,
    models: InService,
    settings: Settings,
    voices: pa.Table | None = None,
) -> Manifest:
    """Write a new build of the index, put it in service, and delete the earlier ones.

    `passages` has text, page, start, end, part, sentences, and its case's question and entities.
    `voices` has the rows of sentence_voices, each with its passage's number.
    """
    bounds = passage_bounds(judgments)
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
        precision=settings.compute.precision,
        previous=before.previous_after(models) if before else InService(),
    )
    static_encoder = StaticEncoder(home.models / models.static) if models.static else None
    inter_encoder = CachedEncoder(home.models / models.model, settings, home.cache) if models.model else None
    for name in filter(None, [models.model, models.intra]):
        Encoder(home.models / name, settings.compute).export_onnx()
    with atomic_path(home.index / manifest.folder) as folder:
        folder.mkdir()
        (folder / "judgments.json").write_bytes(JUDGMENTS.dump_json(list(judgments)))
        _write_table(folder / "passages.arrow", passages)
        if voices is not None:
            _write_table(folder / VOICES_FILE, voices)
        (folder / "splits.json").write_text(json.dumps(segmentations))
        Concordance.build(passages, bounds, segmentations, voices).save(folder)
        context = IndexContext(folder, bounds, segmentations, static_encoder, inter_encoder)
        for kind in KINDS:
            kind.build(context, Corpus(passages, segmented, wholes))
    write_text(home.index / MANIFEST, manifest.model_dump_json())
    for path in home.index.iterdir():
        if path.name not in (MANIFEST, manifest.folder):
            delete(path)
    return manifest


def _write_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write(table.combine_chunks())
