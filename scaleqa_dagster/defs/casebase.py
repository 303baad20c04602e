"""The casebase and the hybrid test set."""

from functools import partial

import dagster as dg

from scaleqa_dagster.assets.casebase.candidates import build_candidates
from scaleqa_dagster.assets.casebase.cases import CASES, REPLY_SETTINGS, build_casebase
from scaleqa_dagster.assets.casebase.own_questions import own_questions_hash
from scaleqa_dagster.assets.casebase.test_set import build_test_set, reviews_version
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import GPU_POOL, GpuResource, ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import enough_data, warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.engine.code_versions import code_version


@dg.asset(
    group_name="casebase",
    tags={JOB: "cases"},
    deps=["judgment_listing", "distinct_judgments", *CASES.deps],
    code_version=code_version(build_casebase),
    metadata=declare(requires=["distinct_judgments"], settings=REPLY_SETTINGS),
    check_specs=[
        dg.AssetCheckSpec(
            "model_answered", asset="casebase", description="The language model, if any, wrote every item."
        )
    ],
)
def casebase(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """Each chunk of a judgment's body as a case: question, snippet, entities and answer."""
    yield from materialize(context, project, partial(build_casebase, redo=config.redo), config.redo)
    yield from warn_of(context, "model_answered", read_warnings(project.open(), CASES.name, "casebase"))


@dg.asset(
    group_name="casebase",
    tags={JOB: "questions"},
    deps=["casebase", "distinct_judgments", "judgment_text", "sentences"],
    code_version=code_version(build_candidates),
    metadata=declare(
        requires=["casebase"],
        settings=[
            *("models", "evaluation.cases", "evaluation.questions", "seed", "compute.precision"),
            *(*REPLY_SETTINGS, "llm.embedding_model"),
        ],
    ),
    check_specs=[enough_data("hybrid_qa_candidates")],
    pool=GPU_POOL,
)
def hybrid_qa_candidates(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """Questions that need two cases, from two held-out judgments that share a law."""
    yield from materialize(context, project, build_candidates, config.redo, gpu)


@dg.asset(
    group_name="casebase",
    tags={JOB: "questions"},
    deps=["casebase", "hybrid_qa_candidates", "distinct_judgments", "judgment_text"],
    code_version=code_version(build_test_set),
    metadata=declare(
        requires=["casebase"],
        settings=[
            *("evaluation.own_questions", "evaluation.cases"),
            *("evaluation.questions", "evaluation.reviewed_only", "seed"),
        ],
        also_reads=[reviews_version, own_questions_hash],
    ),
    check_specs=[
        enough_data("hybrid_qa_test_set"),
        dg.AssetCheckSpec(
            "own_questions_are_placed",
            asset="hybrid_qa_test_set",
            description="Every quote of the user's own questions was found, and in a test judgment.",
        ),
    ],
)
def hybrid_qa_test_set(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """Your own questions, or else the accepted ones and then unreviewed ones. They only report."""
    yield from materialize(context, project, build_test_set, config.redo)
    warnings = read_warnings(project.open(), "hybrid_qa_test_set")
    yield from warn_of(context, "own_questions_are_placed", warnings)
