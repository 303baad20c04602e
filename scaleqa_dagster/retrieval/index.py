"""The search index, as a query reads it. `index_writer.py` writes it."""

import json
import os
from bisect import bisect_right
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa

from scaleqa_dagster.errors import NoIndex, UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER, OnnxModel
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.encoders.transformer import Encoder, query_encoder
from scaleqa_dagster.retrieval.evidence.kinds import KINDS
from scaleqa_dagster.retrieval.evidence.protocol import Corpus, Evidence, IndexContext
from scaleqa_dagster.retrieval.evidence.scores import Scores
from scaleqa_dagster.retrieval.evidence.words import Words
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.exact.matching import Matcher
from scaleqa_dagster.retrieval.judgments import JUDGMENTS, Heading, IndexedJudgment, passage_bounds
from scaleqa_dagster.retrieval.manifest import LAYOUT, Manifest, read_manifest
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.filters import Filters, judges_of
from scaleqa_dagster.retrieval.query.thesaurus import expand_query
from scaleqa_dagster.retrieval.segmentation import Segmentations
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook, predating_cautions
from scaleqa_dagster.retrieval.statute_book.models import SectionLink
from scaleqa_dagster.retrieval.voices import Voices

FILTERS_KEPT = 64


@dataclass(frozen=True)
class Index:
    """One build of the search index, with the models that built it."""

    manifest: Manifest
    models: Path
    judgments: list[IndexedJudgment]
    passages: pa.Table
    voices: Voices | None  # None if the build is older than sentence_voices.
    bounds: np.ndarray  # Where each judgment's passages start, and where the last one's end.
    segmentations: Segmentations
    static_encoder: StaticEncoder | None
    inter_encoder: Encoder | None  # The transformer that matches a question with a passage.
    evidence: dict[str, Evidence]  # By name, and without the kinds whose model is absent.
    stored_concordance: Concordance | None  # None if the build is older than exact search.
    statutes: StatuteBook | None = None  # Built apart, so that a new Act rebuilds nothing here.
    added_concordance: Concordance | None = None  # Of the manifest's additions.

    @classmethod
    def open(cls, home: Home) -> "Index":
        """Open the build that is in service, or raise NoIndex."""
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
        judgments, passages = _read_texts(folder)
        context = IndexContext(
            folder=folder,
            bounds=passage_bounds(judgments),
            segmentations=json.loads((folder / "splits.json").read_bytes()),
            static_encoder=StaticEncoder(home.models / static) if static else None,
            inter_encoder=query_encoder(home.models / model, manifest.precision) if model else None,
        )
        built = cls(
            manifest=manifest,
            models=home.models,
            judgments=judgments,
            passages=passages,
            voices=Voices.load(folder, manifest.passages),
            bounds=context.bounds,
            segmentations=context.segmentations,
            static_encoder=context.static_encoder,
            inter_encoder=context.inter_encoder,
            evidence={kind.name: loaded for kind in KINDS if (loaded := kind.load(context))},
            stored_concordance=Concordance.load(folder),
        )
        return (
            built._with_additions(home.index / manifest.additions, context) if manifest.additions else built
        )

    def _with_additions(self, folder: Path, context: IndexContext) -> "Index":
        """Join the judgments that were added since the build. They come after the others."""
        judgments, passages = _read_texts(folder)
        added = Corpus.of(folder, judgments, passages, self.segmentations)
        context = context._replace(bounds=np.append(self.bounds, self.bounds[-1] + added.bounds[1:]))
        for kind in self.evidence.values():
            kind.extend(context, added)
        voices, concordance = Voices.load(folder, len(passages)), Concordance.load(folder)
        if not (voices and concordance):
            raise FileNotFoundError(folder)
        return replace(
            self,
            judgments=self.judgments + judgments,
            passages=pa.concat_tables([self.passages, passages]),
            voices=self.voices and self.voices.joined(voices),
            bounds=context.bounds,
            added_concordance=concordance,
        )

    def score(self, query: str, mode: Mode) -> dict[str, Scores]:
        """Score the query by each kind of evidence that the mode takes."""
        taken = [kind for kind in self.evidence.values() if mode in kind.modes]
        if not taken:
            raise UserError(
                "The index has no model yet, so there is no dense search. `scaleqa run` makes one."
            )
        expanded = expand_query(query) if mode is Mode.hybrid else query

        def score_by(kind: Evidence) -> Scores:
            return kind.score(expanded if kind.takes_thesaurus else query)

        *others, last = taken
        slowest = _threads(os.getpid()).submit(score_by, last)  # A transformer takes as long as the rest.
        return {kind.name: score_by(kind) for kind in others} | {last.name: slowest.result()}

    @property
    def words(self) -> Words:
        """The BM25 indexes, which also tell which judgments and passages have a term."""
        return cast(Words, self.evidence[Words.name])

    @cached_property
    def concordance(self) -> Concordance:
        """The position of every word. For a build that lacks it, it is made in memory."""
        if not (stored := self.stored_concordance):
            return Concordance.build(self.passages, self.bounds, self.segmentations, None)
        return stored.joined(self.added_concordance) if self.added_concordance else stored

    def matcher(self) -> Matcher:
        """Give a matcher of exact queries, to use for one search."""
        return Matcher(self.concordance, self.segmentations)

    @cached_property
    def reranker(self) -> OnnxModel | None:
        """The cross-encoder, if one is in service."""
        name = self.manifest.models.reranker
        return OnnxModel(self.models / name / ONNX_FOLDER) if name else None

    @cached_property
    def intra_encoder(self) -> Encoder | None:
        """The encoder that matches a question with a question."""
        name = self.manifest.models.intra
        if name == self.manifest.models.model:
            return self.inter_encoder
        return query_encoder(self.models / name, self.manifest.precision) if name else None

    @cached_property
    def places(self) -> dict[str, int]:
        """Each judgment's number, by its key."""
        return {judgment.key: place for place, judgment in enumerate(self.judgments)}

    @cached_property
    def places_by_any_key(self) -> dict[str, int]:
        """Each judgment's number, by its key and by those of its other copies and versions."""
        return {
            key: place for place, each in enumerate(self.judgments) for key in (each.key, *each.other_keys)
        }

    @cached_property
    def judge_names(self) -> dict[str, str]:
        """Each judge's usual name, by each of its spellings."""
        return {each: judge.name for judge in reversed(judges_of(self.judgments)) for each in judge.spellings}

    @cached_property
    def admitted(self) -> Callable[[Filters], np.ndarray]:
        """Says of each judgment whether it passes some filters, and remembers those used lately."""
        judgments = self.judgments
        return lru_cache(FILTERS_KEPT)(lambda filters: np.array(filters.admit(judgments), bool))

    def listed(self, hidden: Collection[str]) -> np.ndarray:
        """Say of each judgment whether it may be shown, given the keys that are hidden."""
        listed = np.ones(len(self.judgments), bool)
        listed[[self.places[key] for key in hidden if key in self.places]] = False
        return listed

    def is_hidden(self, key: str, hidden: Collection[str]) -> bool:
        """Say whether a key is hidden, or is another key of a judgment that is."""
        place = self.places_by_any_key.get(key)
        return key in hidden or (place is not None and self.judgments[place].key in hidden)

    def heading(self, judgment: int, start: int | None = None, end: int | None = None) -> Heading:
        """Give a judgment's heading for a span or the whole, with a caution if it predates an amendment."""
        indexed = self.judgments[judgment]
        heading = indexed.heading(start, end)
        if not (self.statutes and (later := self.statutes.telling_amendments(indexed, start, end))):
            return heading
        cautions = heading.cautions + predating_cautions(self.statutes.names, later)
        return heading.model_copy(update={"cautions": cautions})

    def section_links(self, judgment: int, start: int, end: int) -> list[SectionLink]:
        """Give the places in a span of a judgment that name a section of a held law."""
        return self.statutes.links(self.judgments[judgment].key, start, end) if self.statutes else []

    def passage(self, number: int) -> dict[str, Any]:
        """Give one passage's row."""
        return {name: column[number].as_py() for name, column in self._columns.items()}

    def passage_field(self, number: int, name: str) -> Any:
        """Give one field of a passage's row."""
        return self._columns[name][number].as_py()

    @cached_property
    def _columns(self) -> dict[str, pa.ChunkedArray]:
        return {name: self.passages[name] for name in self.passages.column_names if name != "wording"}

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.passages["start"].to_numpy()

    def passage_at(self, judgment: int, offset: int) -> int:
        """Give the number of the judgment's passage that holds this offset of its clean text."""
        first, end = self.bounds[judgment : judgment + 2].tolist()
        return max(bisect_right(self._starts, offset, first, end) - 1, first)

    def voices_within(self, judgment: int, start: int, end: int) -> list[SentenceVoice]:
        """Give the voices of the judgment's sentences that overlap a span, or none if the index has none."""
        if not self.voices:
            return []
        # A long sentence may have started in the passage before.
        first = max(self.passage_at(judgment, start) - 1, self.bounds[judgment])
        return self.voices.overlapping(first, self.passage_at(judgment, end - 1) + 1, start, end)

    def best_passages(self, judgment: int, scores: np.ndarray, count: int) -> np.ndarray:
        """Give the numbers of the judgment's highest-scoring passages, best first."""
        first, end = self.bounds[judgment : judgment + 2]
        return first + np.argsort(-scores[first:end], kind="stable")[:count]


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Keep one pool for each process. Starting a thread for a query is slow, and a fork has no threads."""
    return ThreadPoolExecutor(thread_name_prefix=f"evidence-{process}")


def _read_texts(folder: Path) -> tuple[list[IndexedJudgment], pa.Table]:
    judgments = JUDGMENTS.validate_json((folder / "judgments.json").read_bytes())
    return judgments, pa.ipc.open_file(pa.memory_map(str(folder / "passages.arrow"))).read_all()
