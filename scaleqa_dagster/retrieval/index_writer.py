"""Writing the search index. Each build is a new folder, and one small file says which is in service."""

import json
import uuid
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from scaleqa_dagster.home.files import atomic_path, delete, write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder, Encoder
from scaleqa_dagster.retrieval.evidence.dense import TransformerVectors
from scaleqa_dagster.retrieval.evidence.kinds import KINDS
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, IndexContext
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.judgments import JUDGMENTS, IndexedJudgment
from scaleqa_dagster.retrieval.manifest import LAYOUT, MANIFEST, InService, Manifest, read_manifest
from scaleqa_dagster.retrieval.segmentation import Segmentations
from scaleqa_dagster.retrieval.voices import VOICES_FILE
from scaleqa_dagster.settings import Settings

SKETCHES_FILE = "sketches.arrow"


def build_index(
    home: Home,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    segmentations: Segmentations,
    models: InService,
    settings: Settings,
    voices: pa.Table | None = None,
    sketches: pa.Table | None = None,
) -> Manifest:
    """Write a new build of the index, put it in service, and delete the earlier ones.

    `passages` has text, page, start, end, part, sentences, and its case's question and entities.
    `voices` has the rows of sentence_voices, each with its passage's number.
    `sketches` has the key and sketch of every copy of its judgments, by which a new one is told from them.
    """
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
        corpus = _write_texts(folder, judgments, passages, voices, segmentations)
        if sketches is not None:
            _write_table(folder / SKETCHES_FILE, sketches)
        (folder / "splits.json").write_text(json.dumps(segmentations))
        context = IndexContext(folder, corpus.bounds, segmentations, static_encoder, inter_encoder)
        for kind in KINDS:
            kind.build(context, corpus)
    put_in_service(home, manifest)
    return manifest


def write_additions(
    home: Home,
    manifest: Manifest,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    voices: pa.Table,
    settings: Settings,
) -> None:
    """Store a few judgments beside the build in service, in place of any earlier additions to it."""
    segmentations = json.loads((home.index / manifest.folder / "splits.json").read_bytes())
    additions = uuid.uuid4().hex
    with atomic_path(home.index / additions) as folder:
        added = _write_texts(folder, judgments, passages, voices, segmentations)
        if model := manifest.models.model:
            encoder = CachedEncoder(home.models / model, settings, home.cache)
            TransformerVectors.embed_additions(added, segmentations, encoder)
    put_in_service(home, manifest.model_copy(update={"additions": additions, "added": len(judgments)}))


def put_in_service(home: Home, manifest: Manifest) -> None:
    """Make this the manifest, and delete the folders that it does not name."""
    write_text(home.index / MANIFEST, manifest.model_dump_json())
    for path in home.index.iterdir():
        if path.name not in (MANIFEST, manifest.folder, manifest.additions):
            delete(path)


def added_keys(home: Home, manifest: Manifest) -> list[str]:
    """Read the keys of the judgments that were added beside a build."""
    if not manifest.additions:
        return []
    stored = (home.index / manifest.additions / "judgments.json").read_bytes()
    return [judgment.key for judgment in JUDGMENTS.validate_json(stored)]


def read_sketches(home: Home, manifest: Manifest) -> pa.Table | None:
    """Read the sketches that a build was given, if any."""
    file = home.index / manifest.folder / SKETCHES_FILE
    return pa.ipc.open_file(pa.memory_map(str(file))).read_all() if file.exists() else None


def _write_texts(
    folder: Path,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    voices: pa.Table | None,
    segmentations: Segmentations,
) -> Corpus:
    corpus = Corpus.of(folder, judgments, passages, segmentations)
    folder.mkdir()
    (folder / "judgments.json").write_bytes(JUDGMENTS.dump_json(list(judgments)))
    # Spaces at both ends let a phrase be looked for as whole words.
    wording = pa.array([f" {text} " for text in corpus.passage_words], pa.string())
    _write_table(folder / "passages.arrow", passages.append_column("wording", wording))
    if voices is not None:
        _write_table(folder / VOICES_FILE, voices)
    Concordance.build(passages, corpus.bounds, segmentations, voices).save(folder)
    return corpus


def _write_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write(table.combine_chunks())
