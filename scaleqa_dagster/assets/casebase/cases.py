"""casebase: the cases of every judgment, written by rules or by the language model."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from scaleqa_dagster.assets.casebase.language_model import announce_cost, open_language_model
from scaleqa_dagster.assets.casebase.written_records import WRITTEN_RECORDS, StoredRecord
from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.assets.documents.batches import update_in_workers
from scaleqa_dagster.assets.documents.document import Document
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.casebase.cases import build_cases
from scaleqa_dagster.casebase.models import Case, WrittenRecord
from scaleqa_dagster.casebase.writer import Writer, estimate_judgment
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.document_cache import (
    DocumentAsset,
    Outcome,
    Output,
    attempt,
    discard_documents,
    orphaned_documents,
    stale_documents,
    update_documents,
)
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Metadata, Record
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import TooLittleData, UserError
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, views
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.text.models import Chunk, Sentence

# Those that decide a language model's replies.
REPLY_SETTINGS = ("llm.model", "llm.context_tokens", "llm.reply_tokens")
BY_GENERATOR = "SELECT generator, problem, count(*) AS cases FROM casebase GROUP BY ALL ORDER BY cases DESC"
PREVIEW = "SELECT file, page, question, entities::TEXT AS entities, answer FROM casebase LIMIT 5"


def make_cases(document: Document, writer: Writer | None = None) -> Output:
    """Turn each chunk of one judgment's body into a case, by rules or with the language model's writer."""
    (read,) = document.read("case_records", CaseRecord)
    record = writer.record(read, document.text()) if writer else WrittenRecord(**dict(read))
    chunks, sentences = document.read("chunks", Chunk), document.read("sentences", Sentence)
    voices = document.read("sentence_voices", SentenceVoice)
    cases = build_cases(document.row.key, chunks, sentences, voices, record)
    if writer:
        cases = writer.cases(cases, record)
        stored = StoredRecord(**dict(record), written_from=fingerprint([read]))
        document.write(WRITTEN_RECORDS, StoredRecord, [stored])
    else:
        delete(document.home.table(WRITTEN_RECORDS, document.row.key))
    warnings = [f"has a record by rules alone: {record.problem}"] if record.problem else []
    return Output(document.write("cases", Case, cases), {}, warnings, complete=not writer or writer.lasting)


CASES = DocumentAsset(
    "cases",
    make_cases,
    "One judgment's share of the casebase. It is no Dagster asset, but is cached so that it is made once.",
    deps=("judgment_text", "chunks", "sentences", "case_records", "sentence_voices"),
    settings=REPLY_SETTINGS,
)


def build_casebase(project: Project, redo: bool = False) -> Built:
    """Make the cases of each judgment that needs them, and gather all into one table."""
    home, listed = project.home, read_listing(project.home)
    judgments = [judgment for judgment in read_judgments(home) if judgment.key in listed]
    rows = {judgment.key: listed[judgment.key] for judgment in judgments}
    discard_documents(project, CASES, orphaned_documents(project, CASES, listed))
    for key in home.stored_keys(WRITTEN_RECORDS) - home.stored_keys(CASES.name):
        delete(home.table(WRITTEN_RECORDS, key))

    records, spending = (_write_cases if project.settings.llm.model else _extract_cases)(project, rows, redo)
    if failed := next((record for record in records if record.reason), None):
        raise UserError(f"No cases could be made of {rows[failed.key].file}: {failed.reason}.")
    if not (home.stored_keys(CASES.name) and _gather_cases(home)):
        raise TooLittleData("no judgment has a sentence of running text")
    groups = list(query(home, BY_GENERATOR, "casebase"))
    metadata = spending | {
        "cases": sum(group["cases"] for group in groups),
        "by generator": groups,
        "preview": list(query(home, PREVIEW, "casebase")),
    }
    parts = [home.tables / name for name in (CASES.name, WRITTEN_RECORDS)]
    return Built(
        fingerprint(judgments, [record.version for record in records]),
        metadata,
        [home.table("casebase"), *(folder for folder in parts if folder.exists())],
        [
            f"{each['cases']} cases are by rules alone: {each['problem']}"
            for each in groups
            if each["problem"]
        ],
        complete=len(records) == len(rows) and all(record.inputs for record in records),
    )


def _gather_cases(home: Home) -> int:
    """Write the casebase's table, and count its rows."""
    sql = f"SELECT file, split, cases.* EXCLUDE (key) FROM cases JOIN {DISTINCT} USING (key)"
    with views(home, CASES.name, JUDGMENTS) as database, atomic_path(home.table("casebase")) as temporary:
        database.sql(f"{sql} ORDER BY key, start").write_parquet(str(temporary), compression="zstd")
        return len(database.read_parquet(str(temporary)))


def _extract_cases(project: Project, rows: Mapping[str, Listed], redo: bool) -> tuple[list[Record], Metadata]:
    with Workers(project.settings, len(rows), project.home.root) as workers:
        return sorted(each.record for each in update_in_workers(project, CASES, rows, workers, redo=redo)), {}


def _write_cases(project: Project, rows: Mapping[str, Listed], redo: bool) -> tuple[list[Record], Metadata]:
    due = {
        key: Document(project.home, project.settings, rows[key])
        for key in stale_documents(project, CASES, rows, redo=rows if redo else ())
    }
    estimate = sum(
        estimate_judgment(len(each.text().text), len(each.read("chunks", Chunk)), project.settings.llm)
        for each in due.values()
    )
    with open_language_model(project) as model:

        def write(key: str) -> tuple[str, Outcome]:
            return key, attempt(partial(make_cases, writer=Writer(model)), due[key])

        def run(keys: Collection[str]) -> Iterator[tuple[str, Outcome]]:
            return model.each(write, keys)

        if due:
            announce_cost(model, f"{len(due)} judgments", estimate)
        before = model.replies.spent
        records = sorted(each.record for each in update_documents(project, CASES, rows, run, redo=due))
        return records, {"tokens estimated": estimate, "tokens spent": model.replies.spent - before}
