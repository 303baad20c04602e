"""The statutes held, tied to one another and to the judgments."""

import dagster as dg

from scaleqa_dagster.assets.serving.statute_book import build_section_mentions, build_statute_book
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.engine.code_versions import code_version


@dg.asset(
    group_name="corpus",
    tags={JOB: "corpus"},
    deps=["statute_listing", "statute_sections"],
    code_version=code_version(build_statute_book),
)
def statute_book(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """Each law held or amended: the edition that is shown, and each section with its amendments by date."""
    yield from materialize(context, project, build_statute_book, config.redo)


@dg.asset(
    group_name="corpus",
    tags={JOB: "corpus"},
    deps=["statute_book", "distinct_judgments", "judgment_text", "case_records", "sentence_voices"],
    code_version=code_version(build_section_mentions),
    metadata=declare(requires=["statute_book", "distinct_judgments"]),
)
def section_mentions(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """Each place at which a judgment names a section of a held law, and whether the court construes it."""
    yield from materialize(context, project, build_section_mentions, config.redo)
