"""Ranks the passages of sections for a question, by words and by static vectors."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.evidence.quantized import QuantizedVectors
from scaleqa_dagster.retrieval.evidence.scores import best_first
from scaleqa_dagster.retrieval.lexical import Bm25, terms, words
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS
from scaleqa_dagster.retrieval.statute_book.extracts import Passage, passages_of
from scaleqa_dagster.retrieval.statute_book.models import HeldSection, Law
from scaleqa_dagster.training.bm25 import idf

COSINE_WEIGHT = 2.5  # Beside BM25 as a share of the best score.
MOST_TERMS = 40
MOST_OF_A_SECTION = 2
COSINE_OF_ALL_TERMS = 0.6  # With no static model, the coverage stands in for the cosine at this rate.

_ASKING_WORDS = re.compile(r"(?i)\bhow (?:long|soon|many|much)\b")
_FORMAL = re.compile(r"(?i)may be cited as|Sinhala text shall prevail")


class Candidate(NamedTuple):
    """A passage of a section that may bear on a question."""

    law: str
    number: str
    passage: Passage
    heading: str
    text: str
    coverage: float  # The share of the question's terms that it has, by their IDF.
    cosine: float


class SectionRanker:
    """One build of the index of sections."""

    def __init__(self, folder: Path) -> None:
        self._rows = feather.read_table(folder / "passages.arrow", memory_map=True)
        self._terms = Bm25.load(folder / "terms")
        vectors = folder / "vectors.npy"
        self._vectors = QuantizedVectors(np.load(vectors, mmap_mode="r")) if vectors.exists() else None

    @staticmethod
    def build(folder: Path, rows: list[dict], encoder: StaticEncoder | None) -> None:
        """Write an index of some passages into a folder."""
        folder.mkdir(exist_ok=True)
        feather.write_feather(pa.Table.from_pylist(rows), folder / "passages.arrow", "uncompressed")
        # A heading says in a few words what a section is for, so it counts twice.
        texts = [f"{row['heading']} {row['heading']} {row['text']}" for row in rows]
        documents = (
            terms(f"{row['law'].partition(', No.')[0]} {text}") for row, text in zip(rows, texts, strict=True)
        )
        Bm25.build(documents).save(folder / "terms")
        if encoder:
            np.save(folder / "vectors.npy", encoder.encode([" ".join(words(text)) for text in texts]))

    def candidates(
        self,
        question: str,
        encoder: StaticEncoder | None,
        count: int,
        laws: Collection[str] = (),
        numbers: Collection[str] = (),
        least: float = -np.inf,
    ) -> list[Candidate]:
        """Give the best passages, of any law or of those named, and perhaps of some sections only.

        Those whose coverage and cosine add up to less than `least` are left out.
        """
        if not (asked := asked_terms(question)):
            return []
        by_term = np.array([self._terms.scores([term]) for term in asked])
        has_term, scores = by_term > 0, by_term.sum(axis=0)
        weights = idf(np.array(list(map(np.count_nonzero, has_term))), len(scores)).astype(np.float32)
        coverage = (weights / weights.sum()) @ has_term
        cosines = COSINE_OF_ALL_TERMS * coverage
        if encoder and self._vectors:
            (cosines,) = self._vectors.products(
                encoder.encode([" ".join(words(_ASKING_WORDS.sub("", question)))])
            )
        scores = scores / max(scores.max(), 1e-9) + COSINE_WEIGHT * cosines
        for column, wanted in (("law", laws), ("number", numbers)):
            if wanted:
                scores[~pc.is_in(self._rows[column], pa.array(list(wanted))).to_numpy()] = -np.inf
        leaders = [at for at in best_first(scores, 5 * count) if coverage[at] + cosines[at] >= least]
        found, taken = [], Counter[tuple[str, str]]()
        for at, row in zip(leaders, self._rows.take(pa.array(leaders, pa.int64())).to_pylist(), strict=True):
            taken[section := (row["law"], row["number"])] += 1
            if taken[section] <= MOST_OF_A_SECTION:
                passage = Passage(row["wording"], row["first"], row["end"])
                found.append(
                    Candidate(
                        *section,
                        passage,
                        row["heading"],
                        row["text"],
                        float(coverage[at]),
                        float(cosines[at]),
                    )
                )
        return found[:count]


def asked_terms(question: str) -> list[str]:
    """Give the terms of a question that a section which answers it may have."""
    every = dict.fromkeys(terms(_ASKING_WORDS.sub("", question)))
    return [term for term in every if term not in FUNCTION_WORDS][:MOST_TERMS]


def rows_to_index(laws: Sequence[Law], sections: Sequence[HeldSection]) -> Iterator[dict]:
    """Yield the passages that may still be law. An amending Act is found through the sections it changes."""
    standing = {
        law.name
        for law in laws
        if not (law.is_amending or law.repeal or (law.later_namesake and law.lapses_under))
    }
    amending = {(each.act, each.section) for section in sections for each in section.amendments}
    for section in (each for each in sections if not each.is_schedule):
        if section.law in standing and not (section.is_dropped or (section.law, section.number) in amending):
            for passage, text in passages_of(section):
                if not _FORMAL.search(text):
                    place = {
                        "law": section.law,
                        "number": section.number,
                        "heading": section.latest_heading or "",
                    }
                    yield place | passage._asdict() | {"text": text}
