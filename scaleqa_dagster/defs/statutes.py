"""The per-statute assets, which are fetched, cached and failed as the judgments' are."""

from collections.abc import Iterator

import dagster as dg

from scaleqa_dagster.assets.documents.statutes import (
    earlier_sections_version,
    earlier_statute_text_version,
    make_sections,
    make_statute_text,
)
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.checks import as_evaluation, warn_of
from scaleqa_dagster.defs.support.document_runs import DocumentRun
from scaleqa_dagster.defs.support.document_specs import DocumentsConfig, document_specs, originals_asset
from scaleqa_dagster.engine.document_cache import DocumentAsset
from scaleqa_dagster.home.kinds import STATUTE

raw_statutes = originals_asset(STATUTE)
statute_text = DocumentAsset(
    "statute_text",
    make_statute_text,
    "The statute's words and where each was printed. Scans go through OCR.",
    deps=("raw_statutes",),
    last_good_version=earlier_statute_text_version,
    kind=STATUTE,
)
statute_sections = DocumentAsset(
    "statute_sections",
    make_sections,
    "Title, number, date and edition, the sections with their headings, and what it amends.",
    deps=("statute_text",),
    last_good_version=earlier_sections_version,
    kind=STATUTE,
)
STATUTE_ASSETS = [raw_statutes, statute_text, statute_sections]


@dg.multi_asset(
    specs=document_specs(STATUTE_ASSETS, "statutes"),
    check_specs=[
        dg.AssetCheckSpec(
            "sections_are_whole",
            asset="statute_sections",
            description="No statute has a gap in its sections or an unread page, or is behind its file.",
        )
    ],
    can_subset=True,
    backfill_policy=dg.BackfillPolicy.single_run(),
)
def statute_documents(
    context: dg.AssetExecutionContext, config: DocumentsConfig, project: ProjectResource
) -> Iterator[dg.MaterializeResult | dg.AssetCheckEvaluation]:
    """Makes the selected assets of the chosen statutes, and first whatever they lack upstream."""
    with project.writing() as opened:
        run = DocumentRun(context, opened, STATUTE_ASSETS, config.keys, config.redo)
        yield from run.materialize()
        problems = read_warnings(opened, "statute_text", "statute_sections")
        yield from map(as_evaluation, warn_of(context, "sections_are_whole", problems))
        run.show_failures(statute_documents)
