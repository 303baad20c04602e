"""The Search row: the product's own index and ranking, over the test set's snippets and nothing else."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import arrow_table, read_rows
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment, shown_title
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.manifest import InService
from scaleqa_dagster.retrieval.passages import rank_passages
from scaleqa_dagster.retrieval.search import rank
from scaleqa_dagster.text.models import Sentence


@dataclass(frozen=True)
class HomeWithAnotherIndex(Home):
    """A home whose index lies elsewhere, so that one can be built beside the one in service."""

    folder: Path

    @property
    def index(self) -> Path:
        """The other index's folder."""
        return self.folder


def search_scores(project: Project, test_set: HybridTestSet, models: InService) -> np.ndarray:
    """Score every snippet for every question as `search --passages` does, with the models that serve.

    The index in service will not do: it has the sentences that extractive questions withhold.
    """
    cases = test_set.cases
    order = sorted(range(len(cases)), key=lambda place: (cases[place].judgment, cases[place].start))
    scores = np.zeros((len(test_set.questions), len(cases)), np.float32)
    with index_of_cases(project, [cases[place] for place in order], models) as index:
        queries = reporting(test_set.queries, len(scores), "questions searched")
        for row, query in zip(scores, queries, strict=True):
            if words(query):  # A reviewer may have left none, which search would refuse.
                row[order] = rank_passages(index, rank(index, query, exact=False))
    return scores


@contextmanager
def index_of_cases(project: Project, cases: Sequence[Case], models: InService) -> Iterator[Index]:
    """Build a temporary search index whose passages are these cases, which come judgment by judgment."""
    home, sizes = project.home, Counter(case.judgment for case in cases)
    known = {row.key: row for row in read_judgments(home)}
    judgments = [
        IndexedJudgment(
            **known[key].model_dump(include={"key", "file", "court", "case_number", "numbers", "decided"}),
            title=shown_title(known[key].title, known[key].case_number, known[key].file),
            passages=size,
        )
        for key, size in sizes.items()
    ]
    passages, voices = _passages_and_voices(home, cases)
    with TemporaryDirectory() as folder:
        other = HomeWithAnotherIndex(home.root, Path(folder))
        segmentations = corpus_segmentations(project)
        build_index(other, judgments, passages, segmentations, models, project.settings, voices)
        yield Index.open(other)


def _passages_and_voices(home: Home, cases: Sequence[Case]) -> tuple[pa.Table, pa.Table]:
    """Lay the cases out as the index's passages, each with the sentences that its snippet still has."""
    numbers = defaultdict(list)
    for number, case in enumerate(cases):
        numbers[case.judgment].append(number)
    passages: list[dict[str, Any]] = []
    voices, owners = [], []
    for key, own in numbers.items():
        sentences = read_rows(home.table("sentences", key), Sentence)
        voice_at = {each.start: each for each in read_rows(home.table("sentence_voices", key), SentenceVoice)}
        for number in own:
            case, spans = cases[number], []
            text = " ".join(case.snippet.split())
            for sentence in (each for each in sentences if case.start <= each.start < case.end):
                wording = " ".join(sentence.text.split())
                if (at := text.find(wording)) < 0:
                    continue
                span = {"start": case.start + at, "end": case.start + at + len(wording)}
                spans += [span | {"page": sentence.page}] * sentence.prose
                if voice := voice_at.get(sentence.start):
                    voices.append(voice.model_copy(update=span))
                    owners.append(number)
            passages.append(
                case.model_dump(include={"page", "start", "question"})
                | {"text": text, "end": case.start + len(text), "part": "body", "sentences": spans}
                | {"entities": ", ".join(case.entities)}
            )
    voice_table = arrow_table(SentenceVoice, voices).append_column("passage", pa.array(owners, pa.int64()))
    return pa.Table.from_pylist(passages), voice_table
