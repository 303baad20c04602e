"""The assets that look across judgments."""

import dagster as dg

from scaleqa_dagster.assets.corpus.citation_graph import build_graph
from scaleqa_dagster.assets.corpus.field_corrections import corrected_fields
from scaleqa_dagster.assets.corpus.judgments import build_judgments
from scaleqa_dagster.assets.corpus.statistics import build_statistics
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.engine.code_versions import code_version


@dg.asset(
    group_name="corpus",
    tags={JOB: "corpus"},
    deps=["judgment_listing", "judgment_text", "case_records"],
    code_version=code_version(build_judgments),
    metadata=declare(settings=["splits"], also_reads=[corrected_fields]),
    check_specs=[
        dg.AssetCheckSpec(
            "versions_are_settled",
            asset="distinct_judgments",
            description="No judgment has two versions of which either might be the one to serve.",
        )
    ],
)
def distinct_judgments(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """Each judgment once, in the version that serves, and its split: train, validation or test."""
    yield from materialize(context, project, build_judgments, config.redo)
    yield from warn_of(context, "versions_are_settled", read_warnings(project.open(), "distinct_judgments"))


@dg.asset(
    group_name="corpus",
    tags={JOB: "corpus"},
    deps=["distinct_judgments", "sentences"],
    code_version=code_version(build_statistics),
    metadata=declare(requires=["distinct_judgments"]),
)
def corpus_statistics(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """Sentences in a judgment and words in a sentence, with their figure."""
    yield from materialize(context, project, build_statistics, config.redo)


@dg.asset(
    group_name="corpus",
    tags={JOB: "corpus"},
    deps=["distinct_judgments", "case_records", "case_mentions"],
    code_version=code_version(build_graph),
    metadata=declare(requires=["distinct_judgments"]),
)
def citation_graph(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """Who cites whom, where and with what treatment, and what each appeal did to the decision below."""
    yield from materialize(context, project, build_graph, config.redo)
