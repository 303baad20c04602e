"""Everything that is known of one judgment."""

from collections.abc import Collection
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from pydantic import BaseModel

from scaleqa_dagster.assets.casebase.written_records import best_record
from scaleqa_dagster.assets.documents.originals import RAW
from scaleqa_dagster.assets.rows import Original, StoredText
from scaleqa_dagster.casebase.models import WrittenRecord
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import OriginalWithheld, UnknownName, UserError
from scaleqa_dagster.home.people import correction_file
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.law.field_corrections import FieldCorrection
from scaleqa_dagster.law.models import Edge, History, Treatment
from scaleqa_dagster.law.voices.stretches import Stretch, join_voices
from scaleqa_dagster.retrieval.evidence.dense import StaticVectors, TransformerVectors
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.standing import Standing
from scaleqa_dagster.retrieval.statute_book.models import LaterAmendment, SectionLink
from scaleqa_dagster.text.models import Footnote, JudgmentText, Span

SIMILAR = 5


class Link(BaseModel, frozen=True):
    """One end of a citation, or of an appeal."""

    name: str
    authority: str  # The identifier of its page as an authority.
    judgment: Heading | None  # None: it is not in the collection.
    treatment: Treatment | None
    passage: str | None  # These four are of the judgment that does the citing.
    page: int | None
    start: int | None
    end: int | None
    cautions: list[str]
    history: History | None = None  # What an appeal did to the decision.
    is_reported: bool = (
        False  # The treatment or history is another court's doing, which the passage tells of.
    )
    reported_of: str | None = None

    @property
    def verdicts(self) -> dict[str, bool]:
        """What was done with the case, in words, each with whether it is adverse."""
        elsewhere = f" in {self.reported_of}" if self.reported_of else " elsewhere"
        return {
            verdict + f"{elsewhere}, as it reports" * self.is_reported: verdict
            not in ("followed", "affirmed")
            for verdict in (self.history, self.treatment)
            if verdict
        }


class Judgment(Heading, frozen=True):
    """One judgment with its record, its text, its citations both ways and similar judgments."""

    record: WrittenRecord
    text: str
    page_starts: list[int]
    standing: Standing
    corrected: bool
    ocr_pages: list[int]
    original: str | None  # The kind of file that it was read from, such as pdf.
    original_withheld: str | None  # Why that file is not given out.
    corrected_fields: list[FieldCorrection]
    cites: list[Link]
    cited_by: list[Link]
    below: list[Link]  # The decision that it is an appeal from.
    appeals: list[Link]
    similar: list[Heading]
    footnotes: list[Footnote]
    body: Span
    voices: list[Stretch] = []  # Whose words each part of the text gives.
    section_links: list[SectionLink] = []  # Where the text names a section of a held law.
    laws_meant: dict[
        str, str | None
    ] = {}  # The held law that each title is, or None for another of that title.
    amended_since: list[
        LaterAmendment
    ] = []  # Of every section that it names. `cautions` has the telling ones.

    def page_at(self, offset: int) -> int | None:
        """Give the page on which this offset of the text lies, or None if there are no pages."""
        return JudgmentText.model_validate(self, from_attributes=True).page_at(offset)

    def cautions_at(self, start: int, end: int) -> list[str]:
        """Give the cautions that hold for a span of the text."""
        return self.standing.cautions(start, end)

    def text_of_page(self, page: int) -> str:
        """Give one page's text, without its footnotes, which follow the body."""
        if not 0 < page <= len(self.page_starts):
            count = len(self.page_starts) or "no"
            raise UserError(f"{self.file} has {count} pages. `scaleqa text` prints all of its text.")
        return self.text[self.page_starts[page - 1] : [*self.page_starts, self.body.end][page]]


def describe_judgment(project: Project, index: Index, place: int, hidden: Collection[str]) -> Judgment:
    """Gather all that is known of the judgment with this number in the index."""
    home, indexed, book = project.home, index.judgments[place], index.statutes
    texts = read_rows(home.table("judgment_text", indexed.key), StoredText)
    record = best_record(home, indexed.key)
    if not (texts and record):
        raise UnknownName(f"{indexed.file} is no longer in this home.")
    text = texts[0]
    withheld = _why_withheld(home, indexed.key, text)
    original = None if withheld else _file_read(home, indexed.key, text)
    corrected = {each.field: getattr(each.value, each.field) for each in indexed.corrections}
    links: dict[str, Any] = {"cites": [], "cited_by": [], "below": [], "appeals": []}
    for edge in _edges(home, indexed.key):
        outgoing = edge.source == indexed.key
        other = edge.target if outgoing else edge.source
        if edge.source in index.places and other not in hidden:
            names = ("cites", "cited_by") if edge.kind == "cites" else ("below", "appeals")
            links[names[not outgoing]].append(_link(index, edge, other))
    links["cited_by"].sort(key=lambda link: link.judgment.decided or date.min, reverse=True)
    return Judgment(
        **dict(index.heading(place)),
        section_links=index.section_links(place, 0, len(text.text)),
        laws_meant=book.laws_meant(indexed) if book else {},
        amended_since=book.amended_since(indexed, book.mentions_in(indexed.key)) if book else [],
        **links,
        record=record.model_copy(update=indexed.model_dump(include={"case_number", "decided"}) | corrected),
        corrected_fields=indexed.corrections,
        original_withheld=withheld,
        text=text.text,
        page_starts=text.page_starts,
        standing=Standing(**{name: getattr(indexed, name) for name in Standing.model_fields}),
        footnotes=text.footnotes,
        body=text.body,
        voices=join_voices(index.voices_within(place, 0, len(text.text)), 0, len(text.text)),
        corrected=text.corrected,
        ocr_pages=text.ocr_pages,
        original=original.suffix[1:] if original else None,
        similar=_similar(index, place, hidden),
    )


def original_file(home: Home, key: str, name: str) -> Path:
    """Give the file that a judgment's text was read from, or refuse with the reason."""
    texts = read_rows(home.table("judgment_text", key), StoredText)
    if texts and (reason := _why_withheld(home, key, texts[0])):
        raise OriginalWithheld(f"The original of {name} is not given out, since {reason}.")
    if not (file := _file_read(home, key, texts[0]) if texts else None):
        raise UnknownName(f"The original of {name} is no longer in this home.")
    return file


def _why_withheld(home: Home, key: str, text: StoredText) -> str | None:
    if text.corrected or correction_file(home, key).exists():
        return "a person corrected its text, perhaps to take a name out"
    return "it still holds words that were blacked out or deleted" if text.redacted_pages else None


def _file_read(home: Home, key: str, text: StoredText) -> Path | None:
    versions = read_rows(home.table(RAW, key), Original)
    files = [home.original(each.name) for each in versions if text.read_from in (None, each.sha256)]
    return files[-1] if files and files[-1].exists() else None


def _edges(home: Home, key: str) -> list[Edge]:
    if not (table := home.table("citation_graph")).exists():
        return []
    with table.open("rb") as file:
        rows = pq.read_table(file, filters=[[("source", "=", key)], [("target", "=", key)]]).to_pylist()
    return sorted(map(Edge.model_validate, rows), key=lambda edge: edge.start or 0)


def _link(index: Index, edge: Edge, other: str) -> Link:
    judgment = index.judgments[index.places[other]].heading() if other in index.places else None
    citing = index.judgments[index.places[edge.source]]
    return Link(
        **edge.model_dump(
            include={"treatment", "history", "is_reported", "reported_of", "passage", "page", "start", "end"}
        ),
        name=judgment.citation if judgment else ", ".join(filter(None, [edge.name, edge.citation])),
        authority=other,
        judgment=judgment,
        cautions=citing.cautions(edge.start, edge.end),
    )


def _similar(index: Index, place: int, hidden: Collection[str]) -> list[Heading]:
    spaces = [
        kind.vectors.judgments
        for kind in index.evidence.values()
        if isinstance(kind, StaticVectors | TransformerVectors)
    ]
    if not spaces:
        return []
    order = np.argsort(-np.sum([vectors @ vectors[place] for vectors in spaces], axis=0), kind="stable")
    others = (index.judgments[other] for other in order if other != place)
    return [
        judgment.heading()
        for judgment in islice((each for each in others if each.key not in hidden), SIMILAR)
    ]
