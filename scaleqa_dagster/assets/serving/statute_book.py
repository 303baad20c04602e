"""statute_book, section_mentions and section_index: the statutes, tied to each other and to judgments."""

import uuid
from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.corpus.standing import dissents_of
from scaleqa_dagster.assets.documents.statutes import read_statutes
from scaleqa_dagster.assets.listing.sources import SAMPLE
from scaleqa_dagster.assets.rows import StoredText
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.statutes.references import find_references
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.statute_book.compiling import StatuteFile, compile_book
from scaleqa_dagster.retrieval.statute_book.mentions import Mention, SectionResolver, mentions_in, year_of
from scaleqa_dagster.retrieval.statute_book.models import HeldSection, Law
from scaleqa_dagster.retrieval.statute_book.ranking import SectionRanker, rows_to_index

BOOK, MENTIONS, SECTION_INDEX = "statute_book", "section_mentions", "section_index"


class Laws(BaseModel, frozen=True):
    """The result of statute_book. Its table has their sections."""

    laws: list[Law] = []
    originals: dict[str, str] = {}  # By key, each file's name among the home's originals.


class SectionIndexBuild(BaseModel, frozen=True):
    """Which build is in service."""

    folder: str | None = None  # None: no section is held.
    static_model: str | None = None


def build_statute_book(project: Project) -> Built:
    """Choose each law's edition, and tie every amendment to the section that it changes."""
    home, read = project.home, list(read_statutes(project.home))
    laws, sections = compile_book(
        StatuteFile(row.key, row.file, row.source == SAMPLE, statute) for row, statute in read
    )
    result = Laws(laws=laws, originals={row.key: statute.original for row, statute in read})
    write_rows(home.table(BOOK), HeldSection, sections)
    write_result(home.result(BOOK), result)
    metadata = {
        "laws held": sum(bool(law.editions) for law in laws),
        "laws known only by their amendments": sum(not law.editions for law in laws),
        "sections": len(sections),
        **Counter(f"sections {each.status} since their edition" for each in sections if each.status),
    }
    return Built(fingerprint(result, sections), metadata, [home.table(BOOK), home.result(BOOK)])


def build_section_mentions(project: Project) -> Built:
    """Find where each judgment names a section that is held, and where the court construes one."""
    home = project.home
    laws, sections = _read_book(home)
    resolver, mentions = SectionResolver(laws, sections), list[Mention]()
    judgments = read_judgments(home) if laws else []
    references = {
        each.key: find_references(text.text, each.decided.year if each.decided else None)
        for each in judgments
        for text in read_rows(home.table("judgment_text", each.key), StoredText)
    }
    resolver.names.learn_successors(
        Counter(
            (title, n) for each in references.values() for title, own in each.numbers.items() for n in own
        )
    )
    for judgment in judgments:
        named = references.get(key := judgment.key)
        if named and resolver.may_tie(named):
            (text,) = read_rows(home.table("judgment_text", key), StoredText)
            voices = read_rows(home.table("sentence_voices", key), SentenceVoice)
            dissents = [
                span
                for each in read_rows(home.table("case_records", key), CaseRecord)
                for span in dissents_of(each)
            ]
            year = judgment.decided.year if judgment.decided else year_of(text.text)
            mentions += mentions_in(resolver, key, text.text, named, year, voices, dissents)
    write_rows(home.table(MENTIONS), Mention, mentions)
    metadata = {
        "mentions of sections": sum(bool(each.section) for each in mentions),
        "judgments": len({each.judgment for each in mentions}),
        "construing passages": sum(bool(each.passage) for each in mentions),
    }
    return Built(fingerprint(mentions), metadata, [home.table(MENTIONS)])


def build_section_index(project: Project) -> Built:
    """Index the sections that may still be law, and put that build in service."""
    home, selection = project.home, read_selection(project.home)
    laws, sections = _read_book(home)
    static = selection.in_service.static if selection and laws else None
    rows = list(rows_to_index(laws, sections))
    build = SectionIndexBuild(folder=uuid.uuid4().hex if rows else None, static_model=static)
    files = [home.result(SECTION_INDEX)]
    if build.folder:
        files.append(home.root / SECTION_INDEX / build.folder)
        with atomic_path(files[-1]) as folder:
            SectionRanker.build(folder, rows, StaticEncoder(home.models / static) if static else None)
    write_result(home.result(SECTION_INDEX), build)
    for earlier in set((home.root / SECTION_INDEX).glob("*")).difference(files):
        delete(earlier)
    return Built(fingerprint(rows, static), {"passages": len(rows)}, files)


def _read_book(home: Home) -> tuple[list[Law], list[HeldSection]]:
    result = read_result(home.result(BOOK), Laws) or Laws()
    return result.laws, read_rows(home.table(BOOK), HeldSection)
