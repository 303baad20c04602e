"""authority_index: the contexts in which courts cite each authority, by which the leading ones are ranked."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.rows import StoredText
from scaleqa_dagster.assets.serving.authorities import AUTHORITIES
from scaleqa_dagster.assets.serving.selection import read_selection
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.law.citations.law_reports import is_sri_lankan
from scaleqa_dagster.law.citations.name_matching import phonetic_key
from scaleqa_dagster.retrieval.authorities.contexts import Context
from scaleqa_dagster.retrieval.authorities.models import Authority, Citer, CitingPassage
from scaleqa_dagster.retrieval.authorities.ranking import AuthorityRanker, ContextRow
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.segmentation import Segmentations, segmented_words
from scaleqa_dagster.text.models import JudgmentText

AUTHORITY_INDEX = "authority_index"
LAYOUT = 1  # Raise it when the files change, so that an older build is made again and not misread.
REACH = 1200  # Characters on each side of the citing passage.
MOST_CONTEXTS = 4  # Of one authority in one judgment.

# Each of these is taken off a context's score, which is a sum of z-scores.
# Reported Sri Lankan decisions bind and can be looked up. Others must fit the point better to come as high.
UNREPORTED_OR_FOREIGN_PENALTY = 2.5
UNCITABLE_PENALTY = 4.0  # It has no citation at all, or no name.
FALLEN_PENALTY = 3.0  # It was overruled or set aside.
NOT_RELIED_ON_PENALTY = 0.5  # Only a party or a dissent cites it here, or the court does not follow it.


class AuthorityIndexBuild(BaseModel, frozen=True):
    """Which build is in service."""

    folder: str | None  # None: no judgment cites anything.
    static_model: str | None
    layout: int = LAYOUT


def build_authority_index(project: Project) -> Built:
    """Index the words around each citation, and put that build in service."""
    home, selection = project.home, read_selection(project.home)
    static = selection.in_service.static if selection else None
    rows, contexts = read_contexts(home, corpus_segmentations(project))
    build = AuthorityIndexBuild(folder=uuid.uuid4().hex if rows else None, static_model=static)
    files = [home.result(AUTHORITY_INDEX)]
    if build.folder:
        files.append(builds_folder(home) / build.folder)
        with atomic_path(files[-1]) as folder:
            AuthorityRanker.build(
                folder, rows, contexts, StaticEncoder(home.models / static) if static else None
            )
    write_result(home.result(AUTHORITY_INDEX), build)
    for earlier in set(builds_folder(home).glob("*")).difference(files):
        delete(earlier)
    metadata = {"authorities": len({row.authority for row in rows}), "contexts": len(rows)}
    return Built(fingerprint(rows, static), metadata, files)


def builds_folder(home: Home) -> Path:
    """Name the folder that holds the build in service."""
    return home.root / AUTHORITY_INDEX


def read_authority_index_build(home: Home) -> AuthorityIndexBuild | None:
    """Read which build is in service, or give None if there is none that this release can read."""
    build = read_result(home.result(AUTHORITY_INDEX), AuthorityIndexBuild)
    return build if build and build.layout == LAYOUT else None


def read_contexts(home: Home, segmentations: Segmentations) -> tuple[list[ContextRow], list[Context]]:
    """Read the words around each citation, an authority at a time."""
    rows: list[ContextRow] = []
    passages_in: dict[str, list[tuple[int, CitingPassage]]] = defaultdict(list)
    for authority in read_rows(home.table(AUTHORITIES), Authority):
        penalty = _penalty(authority)
        for citer in sorted(authority.citers_of_kind("cites"), key=_judge):
            for passage in _telling_passages(citer):
                passages_in[citer.edge.source].append((len(rows), passage))
                bias = -penalty - NOT_RELIED_ON_PENALTY * (not citer.relies_in(passage))
                rows.append(
                    ContextRow(
                        authority=authority.id,
                        judge=_judge(citer),
                        source=citer.edge.source,
                        start=passage.start,
                        bias=bias,
                    )
                )
    contexts = [Context("", "", "")] * len(rows)
    for source, passages in passages_in.items():
        for text in read_rows(home.table("judgment_text", source), StoredText):
            for at, passage in passages:
                contexts[at] = Context(
                    *(segmented_words(part, segmentations) for part in _around(text, passage))
                )
    return rows, contexts


def _judge(citer: Citer) -> str:
    """Give a key for the citing judgment's author: the longest word of the name, which is seldom misspelt."""
    names = words(citer.author or "")
    return phonetic_key(max(names, key=len)) if names else citer.edge.source


def _penalty(authority: Authority) -> float:
    citations = authority.citations
    if not (authority.name or any("/" in each for each in citations)) or not (citations or authority.held):
        penalty = UNCITABLE_PENALTY
    else:
        penalty = UNREPORTED_OR_FOREIGN_PENALTY * (not any(map(is_sri_lankan, citations)))
    return penalty + FALLEN_PENALTY * (not authority.stands)


def _telling_passages(citer: Citer) -> list[CitingPassage]:
    first, others = citer.passages[:1], citer.passages[1:]
    return [*first, *sorted(others, key=lambda passage: passage.proposition is None)][:MOST_CONTEXTS]


def _around(text: JudgmentText, passage: CitingPassage) -> Iterator[str]:
    """A footnote is about the sentence that carries its mark, and not about the notes beside it."""
    notes = (note for note in text.footnotes if note.start <= passage.start < note.end)
    anchor = next((note.anchor for note in notes), None)
    start, end = (passage.start, passage.end) if anchor is None else (anchor, anchor)
    yield text.text[max(start - REACH, min(text.body.start, start)) : start]
    yield passage.text
    yield text.text[end : end + REACH]
