"""Search, answers and look-ups on one home."""

import logging
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.answering import retained_answers
from scaleqa_dagster.answering.answer import answer
from scaleqa_dagster.answering.answer_files import AnswerFiles, Draft, is_same_question
from scaleqa_dagster.answering.models import Answer, Claim, Retained
from scaleqa_dagster.answering.statute_quotes import sections_to_quote, with_statutes
from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.home.people import field_correction_files, removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.research.saved_searches import (
    LONGEST_NAME,
    News,
    SavedSearch,
    SavedSearches,
    SearchToSave,
)
from scaleqa_dagster.research.statute_book import StatuteBookReader
from scaleqa_dagster.research.statutes import (
    StatuteView,
    count_statutes,
    describe_statute,
    describe_without_judgments,
)
from scaleqa_dagster.research.writing import open_writer
from scaleqa_dagster.retrieval.counts import count_values
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.passages import rank_passages, top_passages
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import BY_MEANING_ALONE, Found, Ranking, check_query, rank, top_results
from scaleqa_dagster.retrieval.statute_book.models import Law, SectionQuote
from scaleqa_dagster.retrieval.translation.models import Translation
from scaleqa_dagster.retrieval.within import Hit, find_within
from scaleqa_dagster.text.scripts import SINHALA_OR_TAMIL

if TYPE_CHECKING:
    from scaleqa_dagster.drafts.models import DraftReport
    from scaleqa_dagster.research.citator import Citator
    from scaleqa_dagster.research.judgment import Judgment
    from scaleqa_dagster.research.status import Status
    from scaleqa_dagster.retrieval.authorities.views import AuthorityReport, Leading

log = logging.getLogger(__name__)


class Library:
    """One home's judgments. It is safe to share between threads, and picks up a rebuilt index by itself."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.home = Home.locate(home).require()
        self._built: Index | None = None
        self._corrected: tuple[object, Index] | None = None
        self._opening = threading.Lock()
        self._statutes = StatuteBookReader(self.home)
        self.searches = SavedSearches(self.home, self._run_saved)

    @property
    def index(self) -> Index:
        """The index in service, with people's corrections and removals. It follows each new build at once."""
        with self._opening:
            if not self._built or self._built.manifest != read_manifest(self.home):
                self._built, self._corrected = Index.open(self.home), None
            files = [(file, file.stat().st_mtime_ns) for file in field_correction_files(self.home).values()]
            removed = removed_keys(self.home)
            if not self._corrected or self._corrected[0] != (files, removed):
                index = _with_field_corrections(self._built, self.home)
                judgments = [each.without_flags_by(removed) for each in index.judgments]
                self._corrected = (files, removed), replace(index, judgments=judgments)
            if (statutes := self._statutes.now()) is not self._corrected[1].statutes:
                self._corrected = self._corrected[0], replace(self._corrected[1], statutes=statutes)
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
        *,
        sort: Sort | str = Sort.relevance,
        exact: bool | None = None,
        counts: bool = False,
        matches_only: bool = False,
        language_model: bool = True,
        passages: bool = False,
    ) -> Found:
        """Give `k` judgments after the first `skip`, each with its best passage.

        With `rerank` off, the cross-encoder reads no passage and no section of a statute.
        `exact` settles whether the query has operators. `counts` adds how the matches divide by each filter.
        `matches_only` stops at the last match of an exact query, or after the best 100 of a ranked one.
        With `language_model` off, none is asked to translate Sinhala or Tamil.
        `passages` ranks passages in place of judgments, so that one judgment may give several.
        """
        if k < 1 or skip < 0:
            raise UserError("k must be at least 1, and skip at least 0.")
        if sort not in list(Sort):
            raise UserError(f"sort must be one of {', '.join(Sort)}.")
        if passages and (sort != Sort.relevance or matches_only):
            raise UserError("Passages come in order of relevance, and k at a time.")
        index, hidden = self.index, removed_keys(self.home)
        if translation := self._translate(index, query, exact, language_model):
            if not translation.searched:
                return translation.attached_to(Found(results=[], notes=[]))
            query = translation.searched
        ranking = rank(index, query, Mode(mode), filters, hidden, exact, by_hits=True)
        if matches_only:
            k = min(k, max(len(ranking.matches()) - skip, 0))
        if passages:
            found = top_passages(index, ranking, rank_passages(index, ranking, Mode(mode), rerank), k, skip)
        else:
            found = top_results(index, ranking, k, skip, Sort(sort))
        if not (skip or matches_only) and (finder := self._statutes.finder(index, hidden, rerank)):
            is_plain = not (ranking.reading.is_exact or ranking.is_about_a_case)
            sections, notes = finder.for_search(query, filters, is_plain)
            found = found.model_copy(update={"sections": sections, "notes": found.notes + notes})
        if ranking.is_by_meaning_alone and not found.notes:
            found = found.model_copy(update={"notes": [BY_MEANING_ALONE]})
        if counts:
            found = found.model_copy(update={"counts": count_values(index, ranking.matches())})
        return translation.attached_to(found) if translation else found

    def find(self, name: str, query: str) -> list[Hit]:
        """Give every place in one judgment that a word, a phrase or an exact query matches, in order."""
        index = self.index
        return find_within(index, self._place_of(index, name), query)

    def save_search(
        self,
        query: str,
        name: str = "",
        filters: Filters | None = None,
        mode: Mode | str = Mode.hybrid,
        exact: bool | None = None,
    ) -> SavedSearch:
        """Save a search, to be told of the judgments that match it from now on."""
        name = name.encode(errors="replace").decode()[:LONGEST_NAME]
        check_query(query)
        return self.searches.save(
            SearchToSave(query=query, name=name, filters=filters or Filters(), mode=Mode(mode), exact=exact)
        )

    def saved_searches(self) -> list[SavedSearch]:
        """Give the saved searches, each with how many judgments are new to it."""
        return self.searches.all()

    def open_search(self, id: str, mark_seen: bool = True) -> News:
        """Give the judgments that are new to a saved search since it was last opened."""
        return self.searches.news(id, mark_seen)

    def delete_search(self, id: str) -> None:
        """Delete a saved search."""
        self.searches.delete(id)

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
    ) -> Iterator[SectionQuote | Claim | Answer]:
        """Yield any sections quoted, each claim as it is ready, and last the whole answer.

        A bad question is refused at once.
        """
        index, hidden, project = self.index, removed_keys(self.home), self.project
        translation = self._translate(index, question, None, prose)
        english = translation.searched if translation and translation.searched else question
        ranking = rank(index, english, Mode.hybrid, filters, hidden)
        kept = retained_answers.retained_for(self.home, index, question, hidden) if retained else []
        if translation:  # To an English encoder, all questions in another script are alike.
            kept = [each for each in kept if is_same_question(question, each.question)]

        def parts() -> Iterator[SectionQuote | Claim | Answer]:
            stands = (
                kept and is_same_question(question, kept[0].question) and not (filters and filters.chosen)
            )
            if translation and not translation.model and not stands:
                from scaleqa_dagster.research.translating import nearest_without_answer

                whole = nearest_without_answer(index, translation, filters, hidden)
            else:
                writer = open_writer(project) if prose else None
                finder = None if stands or ranking.is_about_a_case else self._statutes.finder(index, hidden)
                sections, they_answer = sections_to_quote(finder, english, filters) if finder else ([], False)
                yield from sections
                whole = yield from answer(index, english, ranking, writer, kept[0] if stands else None)
                whole = with_statutes(whole, sections, they_answer)
            whole = translation.attached_to(whole) if translation else whole
            damage = retained_answers.damage_notes(self.home) if retained else []
            yield whole.model_copy(update={"retained": kept, "notes": whole.notes + damage})

        return parts()

    @cached_property
    def citator(self) -> "Citator":
        """What the collection's judgments say of each authority."""
        from scaleqa_dagster.research.citator import Citator

        return Citator(self.home)

    def authority(self, name: str) -> "AuthorityReport":
        """Look up an authority, held or not, by identifier, report citation, case number, name or file."""
        return self.citator.report(name)

    def authorities(self, query: str, k: int = 10) -> list["Leading"]:
        """Give the `k` cases that courts most rely on for a point, each with its proposition and standing."""
        if SINHALA_OR_TAMIL.search(query) and (
            translation := self._translate(self.index, query, None, False)
        ):
            query = translation.searched or query
        return self.citator.leading(query, k)

    def check(self, draft: str | Path | bytes) -> "DraftReport":
        """Check the authorities and quotations of a draft, given by its path or its bytes. It is not kept."""
        from scaleqa_dagster.research.drafts import check_draft

        return check_draft(self, draft)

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
        """Give a statute's sections, or one's text and amendments, with the judgments that name it."""
        if not read_manifest(self.home) and (book := self._statutes.now()):
            return describe_without_judgments(book, title, section or None)
        return describe_statute(self.index, removed_keys(self.home), title, section or None)

    def laws(self) -> list[Law]:
        """Give the statutes that are held, and those that they amend, by name."""
        book = self._statutes.now()
        return sorted(book.laws, key=lambda law: (law.title, law.year or 0, law.number or 0)) if book else []

    def statute_original(self, key: str) -> Path:
        """Give the file of a statute's edition, by that edition's key."""
        return self._statutes.original(key)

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

    def _run_saved(self, saved: SearchToSave) -> tuple[Index, Ranking]:
        index, hidden, query = self.index, removed_keys(self.home), saved.query
        translation = self._translate(index, query, saved.exact, language_model=False)
        if translation and not (query := translation.searched):
            raise UserError(" ".join(translation.notes))
        return index, rank(index, query, saved.mode, saved.filters, hidden, saved.exact, by_hits=True)

    def _translate(
        self, index: Index, query: str, exact: bool | None, language_model: bool
    ) -> Translation | None:
        if not SINHALA_OR_TAMIL.search(query):
            return None
        from scaleqa_dagster.research.translating import translate_query

        return translate_query(self.project, index, query, exact, language_model)

    def _place_of(self, index: Index, name: str) -> int:
        hidden, name = removed_keys(self.home), name.strip()
        place = index.places_by_any_key.get(name)
        if place is not None and not index.is_hidden(name, hidden):
            return place
        from scaleqa_dagster.research.lookup import added_judgments_named, judgments_named, nearest_to

        keys = [key for key in judgments_named(self.home, name) if key in index.places and key not in hidden]
        keys = keys or [each.key for each in added_judgments_named(index, name) if each.key not in hidden]
        if len(keys) > 1:
            raise UserError(f"'{name}' fits several. Name one by its key: {', '.join(keys)}.")
        if not keys:
            nearest = "; ".join(nearest_to(index, name, hidden))
            raise UnknownName(
                f"No judgment named '{name[:200]}' is in the index." + f" Nearest: {nearest}." * bool(nearest)
            )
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
