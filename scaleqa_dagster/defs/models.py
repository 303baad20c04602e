"""The tuned models. Training is slow, so a stale one is trained again only when a person asks."""

from collections.abc import Callable
from functools import partial

import dagster as dg

from scaleqa_dagster.assets.models.static import STATIC_SETTINGS, build_static
from scaleqa_dagster.assets.models.trained import NEW_DATA, MadeFrom, TrainingRequest, read_trained_model
from scaleqa_dagster.assets.models.transformer import TRANSFORMER_SETTINGS, build_transformer, trains_on_gpu
from scaleqa_dagster.defs.resources import GPU_POOL, GpuResource, ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import enough_data
from scaleqa_dagster.defs.support.declarations import JOB, MODELS_GROUP, declaration_of, declare
from scaleqa_dagster.defs.support.provenance import CODE_VERSION, INPUT_DATA_VERSION
from scaleqa_dagster.defs.support.run_tags import POSITION_TAG
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.corpus_cache import Built, upstream_version
from scaleqa_dagster.engine.project import Project

TRAINING_TEXTS = ["distinct_judgments", "chunks", "sentences", "bm25_triplets", "casebase"]


@dg.asset(
    group_name=MODELS_GROUP,
    tags={JOB: "static"},
    deps=["distinct_judgments", "chunks", "sentences"],
    code_version=code_version(build_static),
    metadata=declare(requires=["distinct_judgments"], settings=STATIC_SETTINGS),
    check_specs=[enough_data("static_model")],
)
def static_model(context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource) -> Events:
    """Token vectors distilled from the base encoder and tuned on the whole corpus, in about a minute."""
    yield from _materialize_model(context, project, build_static, config.redo)


@dg.asset(
    group_name=MODELS_GROUP,
    tags={JOB: "models"},
    deps=TRAINING_TEXTS,
    code_version=code_version(build_transformer),
    metadata=declare(
        requires=["distinct_judgments"], settings=TRANSFORMER_SETTINGS, also_reads=[trains_on_gpu]
    ),
    check_specs=[enough_data("intra_model")],
    pool=GPU_POOL,
)
def intra_model(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The base encoder, tuned on the train judgments to match like with like: a question with a question."""
    yield from _materialize_model(
        context, project, partial(build_transformer, asset="intra_model"), config.redo, gpu
    )


@dg.asset(
    group_name=MODELS_GROUP,
    tags={JOB: "models"},
    deps=TRAINING_TEXTS,
    code_version=code_version(build_transformer),
    metadata=declare(
        requires=["distinct_judgments"], settings=TRANSFORMER_SETTINGS, also_reads=[trains_on_gpu]
    ),
    check_specs=[enough_data("inter_model")],
    pool=GPU_POOL,
)
def inter_model(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The base encoder, tuned on the train judgments to match a question with passages and entities."""
    yield from _materialize_model(
        context, project, partial(build_transformer, asset="inter_model"), config.redo, gpu
    )


@dg.asset(
    group_name=MODELS_GROUP,
    tags={JOB: "models"},
    deps=["citation_graph", "distinct_judgments", "judgment_text", "sentences"],
    code_version=code_version(build_transformer),
    metadata=declare(requires=["citation_graph"], settings=TRANSFORMER_SETTINGS, also_reads=[trains_on_gpu]),
    check_specs=[enough_data("citation_model")],
    pool=GPU_POOL,
)
def citation_model(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The base encoder, tuned on the train judgments to match passages that cite one authority."""
    yield from _materialize_model(
        context, project, partial(build_transformer, asset="citation_model"), config.redo, gpu
    )


def _materialize_model(
    context: dg.AssetExecutionContext,
    resource: ProjectResource,
    build: Callable[[Project, TrainingRequest], Built],
    redo: bool,
    gpu: GpuResource | None = None,
) -> Events:
    """Train a stale model if a person launched the run. A planned run keeps it, marked as stale."""
    asset = declaration_of(context.assets_def.get_asset_spec())

    def keep_or_train(project: Project) -> Built:
        versions = MadeFrom(data=upstream_version(project, asset), code=asset.code_version)
        is_planned = POSITION_TAG in context.run.tags
        return build(
            project, TrainingRequest("always" if redo else "missing" if is_planned else "stale", versions)
        )

    def stale_tags(project: Project) -> dict[str, str]:
        model = read_trained_model(project.home, asset.name)
        if not (model and model.stale):
            return {}
        return {
            INPUT_DATA_VERSION.format("distinct_judgments")
            if model.stale == NEW_DATA
            else CODE_VERSION: "earlier"
        }

    # The models' folders are their cache, so the ledger's is passed by.
    yield from materialize(context, resource, keep_or_train, True, gpu, stale_tags)
