"""Making each per-document asset for one document.

Libraries that are slow to import are imported by the function that needs them, in its worker process.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scaleqa_dagster.casebase.duplicates import minhash_sketch
from scaleqa_dagster.casebase.models import Case, WrittenRecord
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Facts
from scaleqa_dagster.engine.workers import expect_progress_within
from scaleqa_dagster.home.files import atomic_path, delete, file_hash, partial_path
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import Row, read_rows, write_rows
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.pipeline.people import correction_file
from scaleqa_dagster.pipeline.rows import Listed, Original, StoredText
from scaleqa_dagster.settings import Settings
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import download
from scaleqa_dagster.sources.folder import copy_file
from scaleqa_dagster.text.models import Chunk, Sentence
from scaleqa_dagster.training.models import Triplet

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.writer import Writer

PREVIEW_CHARACTERS = 400
WRITTEN_RECORDS = "written_records"


class Output(NamedTuple):
    version: str
    facts: Facts
    complete: bool = True  # False if a passing fault left something out, so that the next run tries again.


@dataclass(frozen=True)
class Document:
    home: Home
    settings: Settings
    row: Listed

    def read(self, table: str, model: type[Row]) -> list[Row]:
        return read_rows(self.home.table(table, self.row.key), model)

    def write(self, table: str, model: type[Row], rows: Sequence[Row], facts: Facts) -> Output:
        write_rows(self.home.table(table, self.row.key), model, rows, key=self.row.key)
        return Output(fingerprint(rows), facts)

    def text(self) -> StoredText:
        return self.read("judgment_text", StoredText)[0]


def fetch_original(document: Document, client: PoliteClient | None = None) -> Output:
    home, row = document.home, document.row
    max_bytes = int(document.settings.limits.file_megabytes * 1e6)
    arrival = partial_path(home.originals)
    try:
        if row.remote:
            assert client
            provenance, suffix = download(client, row.locations, arrival, max_bytes), ".pdf"
        else:
            path = Path(row.locations[0])
            provenance, suffix = copy_file(path, arrival, max_bytes), path.suffix.lower()
        sha256, size = file_hash(arrival), arrival.stat().st_size
        with atomic_path(home.original(sha256 + suffix)) as temporary:
            arrival.replace(temporary)
    finally:
        delete(arrival)
    history = document.read("raw_judgments", Original)
    unchanged = history and history[-1].sha256 == sha256
    fetched = history.pop().fetched if unchanged else datetime.now(UTC).replace(microsecond=0)
    original = Original(**dict(provenance), sha256=sha256, name=sha256 + suffix, size=size, fetched=fetched)
    facts = {"from": original.location, "fetched": fetched, "bytes": size, "sha256": sha256}
    document.write("raw_judgments", Original, [*history, original], facts)
    return Output(sha256, facts | {"earlier versions": len(history)})


def read_text(document: Document) -> Output:
    from scaleqa_dagster.text.reading import read_judgment

    limits = document.settings.limits
    correction = correction_file(document.home, document.row.key)
    corrected = correction.exists()
    path = (
        correction if corrected else document.home.original(document.read("raw_judgments", Original)[-1].name)
    )
    expect_progress_within(limits.page_seconds)
    text = read_judgment(path, limits, on_page=lambda: expect_progress_within(limits.page_seconds))
    facts = {
        "pages": len(text.page_starts),
        "pages read by OCR": len(text.ocr_pages),
        "characters": len(text.text),
        "characters in a legacy font": sum(span.end - span.start for span in text.gibberish),
        "footnotes": len(text.footnotes),
        "corrected by a person": corrected,
        "preview": text.text[text.body.start :][:PREVIEW_CHARACTERS],
    }
    stored = StoredText(**dict(text), corrected=corrected, sketch=minhash_sketch(text.text))
    return document.write("judgment_text", StoredText, [stored], facts)


def make_chunks(document: Document) -> Output:
    from scaleqa_dagster.text.chunking import chunk_judgment

    settings = document.settings
    chunks = chunk_judgment(document.text(), settings.tokenizer, settings.chunks.tokens)
    facts = {
        "chunks": len(chunks),
        "tokens": sum(chunk.tokens for chunk in chunks),
        "longest in tokens": max((chunk.tokens for chunk in chunks), default=0),
        "preview": next((chunk.text[:PREVIEW_CHARACTERS] for chunk in chunks if chunk.part == "body"), ""),
    }
    return document.write("chunks", Chunk, chunks, facts)


def make_sentences(document: Document) -> Output:
    from scaleqa_dagster.text.sentences import split_sentences

    sentences = split_sentences(document.text(), document.read("chunks", Chunk))
    prose = [sentence for sentence in sentences if sentence.prose]
    preview = [{"page": sentence.page, "text": sentence.text[:PREVIEW_CHARACTERS]} for sentence in prose[:3]]
    facts = {"sentences": len(sentences), "of running text": len(prose), "preview": preview}
    return document.write("sentences", Sentence, sentences, facts)


def make_record(document: Document) -> Output:
    from scaleqa_dagster.law.record import read_record

    record = read_record(document.text(), document.read("sentences", Sentence))
    facts = record.model_dump(include={"title", "court", "case_number", "decided", "outcome", "summary"}) | {
        "judges": "; ".join(record.judges),
        "statutes": "; ".join(statute.title for statute in record.statutes),
        "cases cited": len(record.cases_cited),
    }
    return document.write("case_records", CaseRecord, [record], facts)


def make_triplets(document: Document) -> Output:
    from scaleqa_dagster.training.triplets import mine_triplets

    prose = [sentence.text for sentence in document.read("sentences", Sentence) if sentence.prose]
    triplets = mine_triplets(prose, document.settings.seed)
    facts = {"triplets": len(triplets), "preview": [triplet.model_dump() for triplet in triplets[:1]]}
    return document.write("bm25_triplets", Triplet, triplets, facts)


def make_cases(document: Document, writer: "Writer | None" = None) -> Output:
    from scaleqa_dagster.casebase.cases import build_cases

    (read,) = document.read("case_records", CaseRecord)
    record = writer.record(read, document.text()) if writer else WrittenRecord(**dict(read))
    chunks, sentences = document.read("chunks", Chunk), document.read("sentences", Sentence)
    cases = build_cases(document.row.key, chunks, sentences, record)
    if writer:
        cases = writer.cases(cases, record)
        document.write(WRITTEN_RECORDS, WrittenRecord, [record], {})
    else:
        delete(document.home.table(WRITTEN_RECORDS, document.row.key))
    facts = {"cases": len(cases), "record": fingerprint([read]), "problem": record.problem}
    return document.write("cases", Case, cases, facts)._replace(complete=not writer or writer.lasting)
