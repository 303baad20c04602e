"""The search index on disk. Each build is a new folder, and one small file says which is in service."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.files import atomic_path, delete, write_text
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.lexical import Bm25, terms
from scaleqa_dagster.retrieval.manifest import MANIFEST, Manifest, read_manifest
from scaleqa_dagster.settings import Compute
from scaleqa_dagster.store import Home
from scaleqa_dagster.tables import read_rows, write_rows


class IndexedJudgment(BaseModel, frozen=True):
    key: str
    file: str
    title: str
    court: str | None
    case_number: str | None
    decided: date | None
    fictional: bool
    numbers: list[str]  # Its case numbers in canonical form.
    passages: int  # How many it has. They lie together, in the order of the judgments.


def build_index(
    home: Home, judgments: Sequence[IndexedJudgment], passages: pa.Table, encoder: Encoder | None
) -> Manifest:
    """`passages` has the columns text, page, start, end and part."""
    texts = passages["text"].to_pylist()
    passage_terms = [terms(text) for text in texts]
    judgment_terms = [
        terms(judgment.title)
        + [term for own in passage_terms[start : start + judgment.passages] for term in own]
        for judgment, start in zip(judgments, _starts(judgments), strict=True)
    ]
    manifest = Manifest(
        folder=uuid.uuid4().hex,
        model=encoder.folder.name if encoder else None,
        judgments=len(judgments),
        passages=len(texts),
    )
    with atomic_path(home.index / manifest.folder) as folder:
        write_rows(folder / "judgments.parquet", IndexedJudgment, judgments)
        with pa.ipc.new_file(str(folder / "passages.arrow"), passages.schema) as writer:
            writer.write(passages)
        Bm25.build(passage_terms).save(folder / "passage_terms")
        Bm25.build(judgment_terms).save(folder / "judgment_terms")
        if encoder:
            np.save(folder / "vectors.npy", _vectors(texts, passages["part"].to_pylist(), encoder))
    write_text(home.index / MANIFEST, manifest.model_dump_json())
    for path in home.index.iterdir():
        if path.name not in (MANIFEST, manifest.folder):
            delete(path)
    return manifest


@dataclass(frozen=True)
class Index:
    judgments: list[IndexedJudgment]
    passages: pa.Table
    passage_terms: Bm25
    judgment_terms: Bm25
    vectors: np.ndarray | None
    encoder: Encoder | None

    @classmethod
    def open(cls, home: Home) -> "Index":
        manifest = read_manifest(home)
        if manifest is None:
            raise UserError(f"{home.root} has no search index yet. Make one with `scaleqa run`.")
        try:
            return cls._read(home, manifest)
        except FileNotFoundError:
            if read_manifest(home) == manifest:
                raise
            return cls.open(home)  # A new build took its place while it was being opened.

    @classmethod
    def _read(cls, home: Home, manifest: Manifest) -> "Index":
        folder = home.index / manifest.folder
        model = manifest.model
        return cls(
            judgments=read_rows(folder / "judgments.parquet", IndexedJudgment),
            passages=pa.ipc.open_file(pa.memory_map(str(folder / "passages.arrow"))).read_all(),
            passage_terms=Bm25.load(folder / "passage_terms"),
            judgment_terms=Bm25.load(folder / "judgment_terms"),
            vectors=np.load(folder / "vectors.npy", mmap_mode="r") if model else None,
            # One short query gains nothing from a GPU, which a training may be using.
            encoder=Encoder(home.models / model, Compute(device="cpu", precision="fp32")) if model else None,
        )

    @cached_property
    def starts(self) -> np.ndarray:
        return _starts(self.judgments)


def _starts(judgments: Sequence[IndexedJudgment]) -> np.ndarray:
    return np.cumsum([0] + [judgment.passages for judgment in judgments[:-1]])


def _vectors(texts: Sequence[str], parts: Sequence[str], encoder: Encoder) -> np.ndarray:
    """Captions are names and addresses, which words match better than meaning: their vectors stay zero."""
    meaningful = [i for i, part in enumerate(parts) if part != "caption"] or [0]
    encoded = encoder.encode([texts[i] for i in meaningful], "document")
    vectors = np.zeros((len(texts), encoded.shape[1]), np.float32)
    vectors[meaningful] = encoded
    return vectors
