"""The search index on disk. Each build is a new folder, and one small file says which is in service."""

import json
import uuid
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.files import atomic_path, delete, write_text
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.letter_runs import LetterRuns
from scaleqa_dagster.retrieval.lexical import Bm25, stems
from scaleqa_dagster.retrieval.manifest import MANIFEST, Manifest, read_manifest
from scaleqa_dagster.retrieval.static import StaticEncoder, unit_rows
from scaleqa_dagster.retrieval.ungluing import Splits, find_splits, unglue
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


@dataclass(frozen=True)
class Vectors:
    """One model's unit vectors: of each passage, and of each judgment's passages on average."""

    passages: np.ndarray
    judgments: np.ndarray

    @classmethod
    def spread(cls, encoded: np.ndarray, places: Sequence[int], bounds: np.ndarray) -> "Vectors":
        passages = np.zeros((bounds[-1], encoded.shape[1]), np.float32)
        passages[places] = encoded
        return cls(passages, unit_rows(np.add.reduceat(passages, bounds[:-1])))

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        return cls(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("passages", "judgments")))

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, vectors in vars(self).items():
            np.save(folder / f"{name}.npy", vectors)


def build_index(
    home: Home,
    judgments: Sequence[IndexedJudgment],
    passages: pa.Table,
    dictionary: Container[str],
    static: StaticEncoder | None,
    encoder: Encoder | None,
) -> Manifest:
    """`passages` has the columns text, page, start, end and part."""
    texts, bounds = passages["text"].to_pylist(), _bounds(judgments)
    splits = find_splits(texts, dictionary)
    unglued = [unglue(text, splits) for text in texts]
    wholes = [
        " ".join([unglue(judgment.title, splits), *unglued[start:end]])
        for judgment, (start, end) in zip(judgments, pairwise(bounds), strict=True)
    ]
    # Captions are names and addresses, which words match better than meaning: their vectors stay zero.
    places = [i for i, part in enumerate(passages["part"].to_pylist()) if part != "caption"] or [0]
    manifest = Manifest(
        folder=uuid.uuid4().hex,
        static=static.folder.name if static else None,
        model=encoder.folder.name if encoder else None,
        judgments=len(judgments),
        passages=len(texts),
    )
    with atomic_path(home.index / manifest.folder) as folder:
        write_rows(folder / "judgments.parquet", IndexedJudgment, judgments)
        with pa.ipc.new_file(str(folder / "passages.arrow"), passages.schema) as writer:
            writer.write(passages)
        (folder / "splits.json").write_text(json.dumps(splits))
        Bm25.build(map(stems, unglued)).save(folder / "passage_terms")
        Bm25.build(map(stems, wholes)).save(folder / "judgment_terms")
        LetterRuns.build(wholes).save(folder / "letter_runs")
        if static:
            Vectors.spread(static.encode([unglued[i] for i in places]), places, bounds).save(
                folder / "static"
            )
        if encoder:
            Vectors.spread(encoder.encode([texts[i] for i in places], "document"), places, bounds).save(
                folder / "model"
            )
    write_text(home.index / MANIFEST, manifest.model_dump_json())
    for path in home.index.iterdir():
        if path.name not in (MANIFEST, manifest.folder):
            delete(path)
    return manifest


@dataclass(frozen=True)
class Index:
    judgments: list[IndexedJudgment]
    passages: pa.Table
    splits: Splits
    passage_terms: Bm25
    judgment_terms: Bm25
    letter_runs: LetterRuns
    static: tuple[StaticEncoder, Vectors] | None
    model: tuple[Encoder, Vectors] | None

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
        static, model = manifest.static, manifest.model
        # One short query gains nothing from a GPU, which a training may be using.
        cpu = Compute(device="cpu", precision="fp32")
        return cls(
            judgments=read_rows(folder / "judgments.parquet", IndexedJudgment),
            passages=pa.ipc.open_file(pa.memory_map(str(folder / "passages.arrow"))).read_all(),
            splits=json.loads((folder / "splits.json").read_bytes()),
            passage_terms=Bm25.load(folder / "passage_terms"),
            judgment_terms=Bm25.load(folder / "judgment_terms"),
            letter_runs=LetterRuns.load(folder / "letter_runs", manifest.judgments),
            static=(StaticEncoder(home.models / static), Vectors.load(folder / "static")) if static else None,
            model=(Encoder(home.models / model, cpu), Vectors.load(folder / "model")) if model else None,
        )

    @cached_property
    def starts(self) -> np.ndarray:
        return _bounds(self.judgments)[:-1]


def _bounds(judgments: Sequence[IndexedJudgment]) -> np.ndarray:
    return np.cumsum([0, *(judgment.passages for judgment in judgments)])
