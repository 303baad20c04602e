"""The per-judgment assets. Many documents share a run, and each keeps its own status and data version."""

from collections.abc import Iterator

import dagster as dg

from scaleqa_dagster.assets.documents.extraction import (
    make_chunks,
    make_mentions,
    make_record,
    make_sentences,
    make_triplets,
    make_voices,
)
from scaleqa_dagster.assets.documents.text import earlier_text_version, read_text
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.checks import as_evaluation, warn_of
from scaleqa_dagster.defs.support.document_runs import DocumentRun
from scaleqa_dagster.defs.support.document_specs import DocumentsConfig, document_specs, originals_asset
from scaleqa_dagster.engine.document_cache import DocumentAsset
from scaleqa_dagster.home.kinds import JUDGMENT
from scaleqa_dagster.home.people import correction_hashes

raw_judgments = originals_asset(JUDGMENT)
judgment_text = DocumentAsset(
    "judgment_text",
    read_text,
    "Clean text with its pages: caption, body and footnotes. Scans go through OCR; a correction wins.",
    deps=("raw_judgments",),
    outside_inputs=correction_hashes,
    last_good_version=earlier_text_version,
)
chunks = DocumentAsset(
    "chunks",
    make_chunks,
    "Passages of at most chunks.tokens tokens, cut by semchunk, each with its page and offsets.",
    deps=("judgment_text",),
    settings=("chunks", "models.base"),
)
sentences = DocumentAsset(
    "sentences",
    make_sentences,
    "Whole sentences, by spaCy with rules for legal abbreviations.",
    deps=("judgment_text", "chunks"),
)
bm25_triplets = DocumentAsset(
    "bm25_triplets",
    make_triplets,
    "Each sentence with its best BM25 match in its judgment, and one of its five worst.",
    deps=("sentences",),
    settings=("seed",),
)
case_records = DocumentAsset(
    "case_records",
    make_record,
    "Court, number, date, bench, parties, questions of law, statutes, cases cited and outcome.",
    deps=("judgment_text", "sentences"),
)
sentence_voices = DocumentAsset(
    "sentence_voices",
    make_voices,
    "Whose words each sentence gives: the court, a party, a lower court, a witness or a quoted text.",
    deps=("judgment_text", "sentences", "case_records"),
)
case_mentions = DocumentAsset(
    "case_mentions",
    make_mentions,
    "Every passage that refers to a cited case, and whether it follows, distinguishes or rejects the case.",
    deps=("judgment_text", "case_records", "sentence_voices"),
)
DOCUMENT_ASSETS = [
    raw_judgments,
    judgment_text,
    chunks,
    sentences,
    bm25_triplets,
    case_records,
    sentence_voices,
    case_mentions,
]


# One step for them all: Dagster would skip a second step, since events for single keys are no output.
@dg.multi_asset(
    specs=document_specs(DOCUMENT_ASSETS, "documents"),
    check_specs=[
        dg.AssetCheckSpec(
            "text_is_readable",
            asset="judgment_text",
            description="No judgment is nearly empty, mostly gibberish, cut short or behind its file.",
        ),
        dg.AssetCheckSpec(
            "chunks_are_in_size",
            asset="chunks",
            description="No chunk is over the size, and no judgment is in scraps.",
        ),
    ],
    can_subset=True,
    backfill_policy=dg.BackfillPolicy.single_run(),
)
def judgment_documents(
    context: dg.AssetExecutionContext, config: DocumentsConfig, project: ProjectResource
) -> Iterator[dg.MaterializeResult | dg.AssetCheckEvaluation]:
    """Makes the selected assets of the chosen judgments, and first whatever they lack upstream."""
    with project.writing() as opened:
        run = DocumentRun(context, opened, DOCUMENT_ASSETS, config.keys, config.redo)
        yield from run.materialize()
        yield from map(
            as_evaluation, warn_of(context, "text_is_readable", read_warnings(opened, "judgment_text"))
        )
        yield from map(as_evaluation, warn_of(context, "chunks_are_in_size", read_warnings(opened, "chunks")))
        run.show_failures(judgment_documents)
