"""The authorities, the models in service, and the search index."""

from functools import partial

import dagster as dg

from scaleqa_dagster.assets.serving.additions import READ, build_additions
from scaleqa_dagster.assets.serving.authorities import build_authorities
from scaleqa_dagster.assets.serving.authority_index import build_authority_index
from scaleqa_dagster.assets.serving.index import build_search_index
from scaleqa_dagster.assets.serving.selection import read_selection, restored_by_people, select_models
from scaleqa_dagster.assets.serving.statute_book import build_section_index
from scaleqa_dagster.assets.serving.validation import own_queries_hash
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import GPU_POOL, GpuResource, ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.engine.code_versions import code_version

STATUTE_ASSETS = ["section_mentions", "section_index"]


@dg.asset(
    group_name="serving",
    tags={JOB: "additions"},
    deps=["judgment_listing", *READ],
    code_version=code_version(build_additions),
    metadata=declare(settings=["compute.precision"]),
)
def index_additions(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """A few new judgments, added to the index in service so that they can be searched at once."""
    yield from materialize(context, project, build_additions, config.redo)


@dg.asset(
    group_name="serving",
    tags={JOB: "serving"},
    deps=[
        "distinct_judgments",
        "judgment_text",
        "case_records",
        "sentence_voices",
        "case_mentions",
        "citation_graph",
    ],
    code_version=code_version(build_authorities),
    metadata=declare(requires=["distinct_judgments", "citation_graph"]),
)
def authorities(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """Each decision that is held or cited: its names and citations, what it is cited for, and its flags."""
    yield from materialize(context, project, build_authorities, config.redo)


@dg.asset(
    group_name="serving",
    tags={JOB: "serving"},
    deps=[
        *("static_model", "inter_model", "intra_model"),
        *("distinct_judgments", "chunks", "sentences", "casebase", "hybrid_qa_candidates"),
    ],
    code_version=code_version(select_models),
    metadata=declare(
        requires=["distinct_judgments"],
        settings=["models", "serving", "compute.precision", "seed"],
        also_reads=[own_queries_hash, restored_by_people],
    ),
    check_specs=[
        dg.AssetCheckSpec(
            "tuned_models_earn_their_place",
            asset="serving_models",
            description="Each tuned model that could be measured beats its base on validation queries.",
        )
    ],
    pool=GPU_POOL,
)
def serving_models(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The models that search uses. A tuned one serves only if it beat its base on validation."""
    yield from materialize(context, project, partial(select_models, redo=config.redo), config.redo, gpu)
    opened = project.open()
    decisions = selection.decisions if (selection := read_selection(opened.home)) else []
    findings = {each.model: f"In service: {each.serves or 'none'}, as {each.why}." for each in decisions}
    yield from warn_of(
        context, "tuned_models_earn_their_place", read_warnings(opened, "serving_models"), **findings
    )


@dg.asset(
    group_name="serving",
    tags={JOB: "serving"},
    deps=["authorities", "serving_models", "distinct_judgments", "judgment_text", "chunks"],
    code_version=code_version(build_authority_index),
    metadata=declare(requires=["authorities", "serving_models"], settings=["models"]),
)
def authority_index(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """The words around each citation, by which the leading authorities on a point are ranked."""
    yield from materialize(context, project, build_authority_index, config.redo)


@dg.asset(
    group_name="serving",
    tags={JOB: "serving"},
    deps=["statute_book", "serving_models"],
    code_version=code_version(build_section_index),
    metadata=declare(requires=["statute_book", "serving_models"]),
)
def section_index(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """BM25 and static vectors over the sections that may still be law, by which questions find them."""
    yield from materialize(context, project, build_section_index, config.redo)


@dg.asset(
    group_name="serving",
    tags={JOB: "serving"},
    deps=[
        "serving_models",
        "distinct_judgments",
        "judgment_text",
        "chunks",
        "sentences",
        "case_records",
        "sentence_voices",
        "citation_graph",
        "authorities",
        "case_mentions",
        "authority_index",  # So that `--until search_index` gives all that the search page shows.
        *STATUTE_ASSETS,  # Likewise.
        "casebase",
        "index_additions",  # A build takes their place.
    ],
    code_version=code_version(build_search_index),
    metadata=declare(
        requires=["serving_models", "distinct_judgments"],
        settings=["models", "compute.precision"],
        follows=[*STATUTE_ASSETS, "authority_index", "index_additions"],
    ),
    pool=GPU_POOL,
)
def search_index(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """BM25 over judgments and passages, and the passages' vectors. A build serves only once it is whole."""
    yield from materialize(context, project, build_search_index, config.redo, gpu)
