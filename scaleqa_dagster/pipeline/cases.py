"""casebase: the cases of every judgment, written by rules or by the language model."""

from collections.abc import Iterator, Mapping
from functools import partial

from scaleqa_dagster.casebase.models import WrittenRecord
from scaleqa_dagster.casebase.writer import Writer, estimate_judgment
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Facts, Work
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.errors import TooLittleData, UserError
from scaleqa_dagster.home.files import atomic_path
from scaleqa_dagster.home.tables import query, read_rows, views
from scaleqa_dagster.pipeline.documents import Outcome, stale_inputs, timed, update_stage, usual_runner
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.pipeline.language import announce, language_model
from scaleqa_dagster.pipeline.listing import read_listing
from scaleqa_dagster.pipeline.making import WRITTEN_RECORDS, Document, make_cases
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.rows import Listed
from scaleqa_dagster.pipeline.stages import CASES


def build_casebase(project: Project) -> Built:
    home = project.home
    listed = read_listing(home)
    judgments = [judgment for judgment in read_judgments(home) if judgment.key in listed]
    rows = {judgment.key: listed[judgment.key] for judgment in judgments}
    works, spending = (
        _write_cases(project, rows) if project.settings.llm.model else _extract_cases(project, rows)
    )
    if failed := next((work for work in works if work.reason), None):
        raise UserError(f"No cases could be made of {rows[failed.key].file}: {failed.reason}.")
    counts = [work.facts for work in works]
    if not any(count["cases"] for count in counts):
        raise TooLittleData("no judgment has a sentence of running text")
    with views(home, "cases", JUDGMENTS) as database, atomic_path(home.table("casebase")) as temporary:
        sql = f"SELECT file, split, cases.* EXCLUDE (key) FROM cases JOIN {DISTINCT} USING (key)"
        database.sql(f"{sql} ORDER BY key, start").write_parquet(str(temporary), compression="zstd")
    by_generator = (
        "SELECT generator, problem, count(*) AS cases FROM casebase GROUP BY ALL ORDER BY cases DESC"
    )
    preview = "SELECT file, page, question, entities::TEXT AS entities, answer FROM casebase LIMIT 5"
    facts = spending | {
        "cases": sum(count["cases"] for count in counts),
        "by generator": list(query(home, by_generator, "casebase")),
        "records that the model failed on": [
            {"file": rows[work.key].file, "problem": count["problem"]}
            for work, count in zip(works, counts, strict=True)
            if count["problem"]
        ],
        "preview": list(query(home, preview, "casebase")),
    }
    version = fingerprint(judgments, [work.version for work in works])
    return Built(version, facts, [home.table("casebase")], complete=all(work.inputs for work in works))


def read_records(project: Project, keys: list[str]) -> Iterator[tuple[str, WrittenRecord]]:
    """The language model's record where it was written from today's text, and else the rules' own."""
    home, versions, parts = (
        project.home,
        project.ledger.versions("case_records"),
        project.ledger.of(CASES.name),
    )
    for key in filter(versions.__contains__, keys):
        current = key in parts and parts[key].facts.get("record") == versions[key]
        written = read_rows(home.table(WRITTEN_RECORDS, key), WrittenRecord) if current else []
        for record in written or read_rows(home.table("case_records", key), WrittenRecord):
            yield key, record


def _extract_cases(project: Project, rows: Mapping[str, Listed]) -> tuple[list[Work], Facts]:
    with Workers(project.settings, len(rows), project.home.root) as workers:
        return sorted(
            update.work
            for update in update_stage(project, CASES, rows, usual_runner(project, CASES, workers))
        ), {}


def _write_cases(project: Project, rows: Mapping[str, Listed]) -> tuple[list[Work], Facts]:
    texts, chunks = project.ledger.of("judgment_text"), project.ledger.of("chunks")
    due = stale_inputs(project, CASES, rows)
    estimate = sum(
        estimate_judgment(texts[key].facts["characters"], chunks[key].facts["chunks"], project.settings.llm)
        for key in due
    )
    with language_model(project) as model:

        def write(document: Document) -> tuple[str, Outcome]:
            return document.row.key, timed(partial(make_cases, writer=Writer(model)), document)

        if due:
            announce(model, f"{len(due)} judgments", estimate)
        before = model.replies.spent
        updates = update_stage(project, CASES, rows, lambda documents: model.each(write, documents.values()))
        works = sorted(update.work for update in updates)
        return works, {"tokens estimated": estimate, "tokens spent": model.replies.spent - before}
