"""The tables as JSON objects. Only listed judgments appear, so a removal holds at once."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any, get_args

from scaleqa_dagster.assets.casebase.written_records import best_record
from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.assets.corpus.judgments import (
    judgments_with_duplicates,
    known_details,
    other_keys,
    split_of,
)
from scaleqa_dagster.assets.documents.statutes import SECTIONS, read_statutes
from scaleqa_dagster.assets.listing.sources import SAMPLE
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import write_together
from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.field_corrections import RecordFields, apply_corrections
from scaleqa_dagster.law.models import CaseMention, CaseRecord, Treatment
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.research.made import require_made, todays_test_set
from scaleqa_dagster.research.metric_exports import export_metrics, export_scores
from scaleqa_dagster.text.models import Sentence
from scaleqa_dagster.training.models import Triplet

Rows = Iterator[dict[str, Any]]


def export_cases(project: Project) -> Rows:
    """Yield each file's record."""
    rows, judgments = _listed(project, "case_records"), judgments_with_duplicates(project.home)
    histories, others = read_field_histories(project.home), other_keys(judgments.values())
    for key, row in rows.items():
        if not (record := best_record(project.home, key)):
            continue
        serving = rows.get(judgments[key].duplicate_of or "", row) if key in judgments else row
        read = record.model_dump() | known_details(row, dict(record))
        corrections = corrections_of(histories, [serving.key, *others.get(serving.key, [])])
        yield {
            "file": row.file,
            "key": key,
            "duplicate_of": None if serving is row else serving.file,
            "superseded": serving is not row and judgments[key].superseded,
            **read,
            **dict(apply_corrections(RecordFields.model_validate(read), corrections)),
            "cases_cited": _with_every_mention(project, key, record),
            "corrected_fields": [each.field for each in corrections],
        }


def _with_every_mention(project: Project, key: str, record: CaseRecord) -> list[dict[str, Any]]:
    """Give the cases cited, each with its mentions as case_mentions has them, once that is made."""
    mentions = defaultdict(list)
    for each in read_rows(project.home.table("case_mentions", key), CaseMention):
        treatment = each.verdict if each.verdict in get_args(Treatment) else None
        mentions[each.case].append(each.model_dump(exclude={"case"}) | {"treatment": treatment})
    return [
        case.model_dump() | ({"mentions": mentions[position]} if position in mentions else {})
        for position, case in enumerate(record.cases_cited)
    ]


def export_triplets(project: Project) -> Rows:
    """Yield the triplets of each distinct judgment, with its split."""
    judgments = judgments_with_duplicates(project.home)
    for key, row in _listed(project, "bm25_triplets").items():
        judgment = judgments.get(key)
        if not (judgment and judgment.duplicate_of):
            split = judgment.split if judgment else split_of(key, project.settings.splits)
            for triplet in read_rows(project.home.table("bm25_triplets", key), Triplet):
                yield {"file": row.file, "split": split, **dict(triplet)}


def export_sentences(project: Project) -> Rows:
    """Yield each sentence of each file's body and footnotes, with its voice."""
    home = project.home
    for key, row in _listed(project, "sentence_voices").items():
        sentences = {each.start: each for each in read_rows(home.table("sentences", key), Sentence)}
        for voice in read_rows(home.table("sentence_voices", key), SentenceVoice):
            if (sentence := sentences.get(voice.start)) and sentence.end == voice.end:
                yield {
                    "file": row.file,
                    "key": key,
                    "page": sentence.page,
                    "text": sentence.text,
                } | voice.model_dump()


def export_casebase(project: Project) -> Rows:
    """Yield each case of the casebase."""
    rows = _listed(project, "casebase")
    return (case for case in query(project.home, "FROM casebase", "casebase") if case["judgment"] in rows)


def export_test_set(project: Project) -> Rows:
    """Yield the test set's questions. They are assembled afresh, to follow a review made a moment ago."""
    rows = read_listing(project.home)
    for question in todays_test_set(project)[0].questions:
        sources = [{"file": rows[source.judgment].file, **dict(source)} for source in question.sources]
        yield dict(question) | {"sources": sources}


def export_citations(project: Project) -> Rows:
    """Yield each edge of the citation graph."""
    rows = _listed(project, "citation_graph")
    for edge in query(project.home, "FROM citation_graph", "citation_graph"):
        target = rows.get(edge["target"]) if edge["resolved"] else None
        if edge["source"] in rows and (target or not edge["resolved"]):
            yield {"file": rows[edge["source"]].file, "target_file": target and target.file, **edge}


def export_sections(project: Project) -> Rows:
    """Yield each section of each statute's file, as that edition prints it."""
    if not read_listing(project.home, STATUTE):
        raise UserError("This home has no statutes. Add some with `scaleqa run --acts PATH`.")
    _listed(project, SECTIONS)
    for row, statute in read_statutes(project.home):
        about = statute.model_dump(include={"number", "year", "certified", "edition", "edition_year"})
        for section in statute.sections:
            yield {
                "file": row.file,
                "key": row.key,
                "act": statute.title,
                **about,
                "section": section.number,
                **section.model_dump(exclude={"number"}),
                "amends": [
                    each.model_dump(exclude={"section"})
                    for each in statute.amendments
                    if each.section == section.number
                ],
                "fictional": row.source == SAMPLE,
            }


def write_beir(project: Project, folder: Path) -> None:
    """Write the test set, and the cases that are ranked for it, in BEIR's layout."""
    test_set, _ = todays_test_set(project)
    files = {
        "corpus.jsonl": [{"_id": case.id, "title": "", "text": case.snippet} for case in test_set.cases],
        "queries.jsonl": [{"_id": question.id, "text": question.query} for question in test_set.questions],
    }
    texts = {name: "".join(json.dumps(line) + "\n" for line in lines) for name, lines in files.items()}
    writer = csv.writer(qrels := StringIO(), delimiter="\t", lineterminator="\n")
    writer.writerow(["query-id", "corpus-id", "score"])
    writer.writerows([q.id, source.id, 1] for q in test_set.questions for source in q.sources)
    texts["qrels/test.tsv"] = qrels.getvalue()
    write_together({folder / name: text.encode() for name, text in texts.items()})


def _listed(project: Project, asset: str) -> dict[str, Listed]:
    """Read the listing, or refuse if the asset has no output."""
    require_made(project, asset)
    return read_listing(project.home)


EXPORTS: dict[str, Callable[[Project], Rows]] = {
    "cases": export_cases,
    "casebase": export_casebase,
    "sentences": export_sentences,
    "triplets": export_triplets,
    "testset": export_test_set,
    "metrics": export_metrics,
    "scores": export_scores,
    "citations": export_citations,
    "sections": export_sections,
}
