"""Opening a home's statute book, and following its changes."""

import threading
from collections.abc import Collection
from pathlib import Path

import pyarrow.parquet as pq

from scaleqa_dagster.assets.serving.statute_book import BOOK, MENTIONS, SECTION_INDEX, Laws, SectionIndexBuild
from scaleqa_dagster.errors import UnknownName
from scaleqa_dagster.home.results import read_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import arrow_table
from scaleqa_dagster.research.catalogue import file_version
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.finding import SectionFinder
from scaleqa_dagster.retrieval.statute_book.mentions import Mention
from scaleqa_dagster.retrieval.statute_book.ranking import SectionRanker


class StatuteBookReader:
    """Keeps a home's statutes open. It is safe to share between threads."""

    def __init__(self, home: Home) -> None:
        self._home, self._opening = home, threading.Lock()
        self._book: tuple[object, StatuteBook | None] = None, None
        self._ranker: tuple[str, SectionRanker] | None = None

    def now(self) -> StatuteBook | None:
        """Give the book as the last run left it, or None if no statute is held."""
        files = self._home.result(BOOK), self._home.table(BOOK), self._home.table(MENTIONS)
        with self._opening:
            if (version := [file.exists() and file_version(file) for file in files]) != self._book[0]:
                self._book = version, _read(*files)
            return self._book[1]

    def finder(self, index: Index, hidden: Collection[str], rerank: bool = True) -> SectionFinder | None:
        """Give what finds sections with an index's models, or None if no statute is held."""
        if not index.statutes:
            return None
        build = read_result(self._home.result(SECTION_INDEX), SectionIndexBuild) or SectionIndexBuild()
        with self._opening:
            if not build.folder:
                self._ranker = None
            elif not self._ranker or self._ranker[0] != build.folder:
                self._ranker = build.folder, SectionRanker(self._home.root / SECTION_INDEX / build.folder)
            ranker = self._ranker[1] if self._ranker else None
        # In the midst of a run the two indexes may have different models.
        encoder = index.static_encoder if build.static_model == index.manifest.models.static else None
        return SectionFinder(index.statutes, ranker, encoder, index.reranker if rerank else None, hidden)

    def original(self, key: str) -> Path:
        """Give the file that a statute was read from."""
        name = (read_result(self._home.result(BOOK), Laws) or Laws()).originals.get(key)
        if not (name and self._home.original(name).exists()):
            raise UnknownName(f"No statute here has the key '{key[:200]}'.")
        return self._home.original(name)


def _read(laws: Path, sections: Path, mentions: Path) -> StatuteBook | None:
    if not ((result := read_result(laws, Laws)) and result.laws and sections.exists()):
        return None
    named = pq.ParquetFile(mentions).read() if mentions.exists() else arrow_table(Mention, [])
    return StatuteBook(result.laws, pq.ParquetFile(sections).read(), named)
