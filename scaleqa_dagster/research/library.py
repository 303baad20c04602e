"""Search, answers and look-ups on one home."""

import logging
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.answering import retained_answers
from scaleqa_dagster.answering.answer import answer
from scaleqa_dagster.answering.answer_files import AnswerFiles, Draft, is_same_question
from scaleqa_dagster.answering.models import Answer, Claim, Retained
from scaleqa_dagster.answering.writers import Writer
from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.home.people import field_correction_files, removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.research.statutes import StatuteView, count_statutes, describe_statute
from scaleqa_dagster.retrieval.counts import count_values
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import Found, rank, top_results
from scaleqa_dagster.retrieval.within import Hit, find_within

if TYPE_CHECKING:
    from scaleqa_dagster.research.judgment import Judgment
    from scaleqa_dagster.research.status import Status

log = logging.getLogger(__name__)


class Library:
    """One home's judgments. It is safe to share between threads, and picks up a rebuilt index by itself."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.home = Home.locate(home).require()
        self._built: Index | None = None
        self._corrected: tuple[object, Index] | None = None
        self._opening = threading.Lock()

    @property
    def index(self) -> Index:
        """The index in service, with people's corrections to fields. It follows each new build at once."""
        with self._opening:
            if not self._built or self._built.manifest != read_manifest(self.home):
                self._built, self._corrected = Index.open(self.home), None
            files = [(file, file.stat().st_mtime_ns) for file in field_correction_files(self.home).values()]
            if not self._corrected or self._corrected[0] != files:
                self._corrected = files, _with_field_corrections(self._built, self.home)
            return self._corrected[1]

    @property
    def project(self) -> Project:
        """The home with its present settings."""
        return Project(self.home, self.home.settings())

    def search(
        self,
        query: str,
        k: int = 10,
        filters: Filters | None = None,
        mode: Mode | str = Mode.hybrid,
        rerank: bool = True,
        skip: int = 0,
        sort: Sort | str = Sort.relevance,
        exact: bool | None = None,
        counts: bool = False,
    ) -> Found:
        """Give `k` judgments after the first `skip`, each with its best passage.

        `exact` settles whether the query has operators. `counts` adds how the matches divide by each filter.
        """
        if k < 1 or skip < 0:
            raise UserError("k must be at least 1, and skip at least 0.")
        if sort not in list(Sort):
            raise UserError(f"sort must be one of {', '.join(Sort)}.")
        index = self.index
        ranking = rank(
            index, query, Mode(mode), filters, removed_keys(self.home), rerank, exact, by_hits=True
        )
        found = top_results(index, query, ranking, k, skip, Sort(sort))
        return (
            found.model_copy(update={"counts": count_values(index.judgments, ranking.matches())})
            if counts
            else found
        )

    def find(self, name: str, query: str) -> list[Hit]:
        """Give every place in one judgment that a word, a phrase or an exact query matches, in order."""
        index = self.index
        return find_within(index, self._place_of(index, name), query)

    def ask(
        self, question: str, filters: Filters | None = None, retained: bool = True, prose: bool = True
    ) -> Answer:
        """Answer a question with cited quotes, or decline.

        With `retained` off, no person's answer is used or shown, as an evaluation needs. With `prose` off,
        no language model is asked.
        """
        *_, whole = self.stream(question, filters, retained, prose)
        assert isinstance(whole, Answer)
        return whole

    def stream(
        self, question: str, filters: Filters | None = None, retained: bool = True, prose: bool = True
    ) -> Iterator[Claim | Answer]:
        """Yield each claim as it is ready, and last the whole answer. A bad question is refused at once."""
        index, hidden, project = self.index, removed_keys(self.home), self.project
        # The cross-encoder reads sentences here. Having it re-rank the judgments first gained nothing.
        ranking = rank(index, question, Mode.hybrid, filters, hidden, reranked=False)
        kept = retained_answers.retained_for(self.home, index, question, hidden) if retained else []

        def parts() -> Iterator[Claim | Answer]:
            stands = (
                kept and is_same_question(question, kept[0].question) and not (filters and filters.chosen)
            )
            writer = _writer(project) if prose else None
            whole = yield from answer(index, question, ranking, writer, kept[0] if stands else None)
            damage = retained_answers.damage_notes(self.home) if retained else []
            yield whole.model_copy(update={"retained": kept, "notes": whole.notes + damage})

        return parts()

    def judgment(self, name: str) -> "Judgment":
        """Look up a judgment by its key, file name or case number."""
        from scaleqa_dagster.research.judgment import describe_judgment

        index = self.index
        return describe_judgment(self.project, index, self._place_of(index, name), removed_keys(self.home))

    def original(self, name: str) -> tuple[Path, str]:
        """Give a judgment's file and its name, unless it has words that are kept out of the text."""
        from scaleqa_dagster.research.judgment import original_file

        index = self.index
        judgment = index.judgments[self._place_of(index, name)]
        return original_file(self.home, judgment.key, judgment.file), judgment.file

    def correct_fields(self, name: str, typed: Mapping[str, str | None], by: str) -> None:
        """Correct a judgment's title, outcome, date or report. None takes a field back to what was read."""
        from scaleqa_dagster.research.field_corrections import (
            field_named,
            parse_field,
            store_field_corrections,
        )

        index = self.index
        key = index.judgments[self._place_of(index, name)].key
        values = {
            field_named(each): None if text is None else parse_field(each, text)
            for each, text in typed.items()
        }
        store_field_corrections(self.home, key, values, by)

    def statutes(self) -> dict[str, int]:
        """Give each statute with the number of judgments that name it."""
        return count_statutes(self.judgments())

    def statute(self, title: str, section: str | None = None) -> StatuteView:
        """Give the judgments that name a statute, or one section of it."""
        return describe_statute(self.judgments(), title, section or None)

    def coverage(self) -> "Status":
        """Report what the collection holds and lacks."""
        from scaleqa_dagster.research.status import read_status

        return read_status(self.project)

    def retain(self, draft: Draft, replaces: str = "") -> Retained:
        """Keep a person's answer, once its quotes are found, in place of any for the same question."""
        index = self.index
        sources = [
            each.model_copy(update={"judgment": index.judgments[self._place_of(index, each.judgment)].key})
            for each in draft.sources
        ]
        return retained_answers.keep(
            self.home, index, draft.model_copy(update={"sources": sources}), replaces
        )

    def retained(self, aside: bool = False) -> list[Retained]:
        """Give the answers that people have kept, or else those withdrawn or replaced, newest first."""
        return retained_answers.all_retained(self.home, self.index, removed_keys(self.home), aside)

    def withdraw(self, id: str) -> None:
        """Put a kept answer aside."""
        AnswerFiles(self.home).withdraw(id)

    def restore_answer(self, id: str) -> None:
        """Bring back an answer that was withdrawn or replaced, in place of any for the same question."""
        AnswerFiles(self.home).restore(id)

    def judgments(self) -> list[IndexedJudgment]:
        """Give every indexed judgment that has not been removed."""
        hidden = removed_keys(self.home)
        return [judgment for judgment in self.index.judgments if judgment.key not in hidden]

    def _place_of(self, index: Index, name: str) -> int:
        hidden, name = removed_keys(self.home), name.strip()
        place = index.places_by_any_key.get(name)
        if place is not None and hidden.isdisjoint([name, index.judgments[place].key]):
            return place
        from scaleqa_dagster.research.lookup import judgments_named

        keys = [key for key in judgments_named(self.home, name) if key in index.places and key not in hidden]
        if len(keys) > 1:
            raise UserError(f"'{name}' fits several. Name one by its key: {', '.join(keys)}.")
        if not keys:
            raise UnknownName(f"No judgment named '{name[:200]}' is in the index.")
        return index.places[keys[0]]


def _with_field_corrections(index: Index, home: Home) -> Index:
    try:
        histories = read_field_histories(home)
    except UserError as error:
        log.warning("%s Search shows the corrections that the index was built with.", error)
        return index
    judgments = [
        each.with_corrections(corrections_of(histories, [each.key, *each.other_keys]))
        for each in index.judgments
    ]
    return replace(index, judgments=judgments)


def _writer(project: Project) -> Writer | None:
    if not project.settings.llm.model:
        return None
    from scaleqa_dagster.assets.casebase.language_model import open_language_model

    return Writer(project.settings.llm, partial(open_language_model, project, f"answers of {date.today()}"))
