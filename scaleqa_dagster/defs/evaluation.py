"""The metrics, figures and report."""

from collections.abc import Callable

import dagster as dg

from scaleqa_dagster.assets.evaluation.experiments import build_experiments, named_runs
from scaleqa_dagster.assets.evaluation.measurement import RECORDED_SETTINGS
from scaleqa_dagster.assets.evaluation.metrics import build_heat_maps, build_metrics, build_similarities
from scaleqa_dagster.assets.evaluation.report import FIGURES, TRAINED, build_report
from scaleqa_dagster.assets.models.trained import MadeFrom
from scaleqa_dagster.defs import models
from scaleqa_dagster.defs.resources import GPU_POOL, GpuResource, ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import enough_data
from scaleqa_dagster.defs.support.declarations import JOB, declaration_of, declare
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.corpus_cache import Built, upstream_version
from scaleqa_dagster.engine.project import Project

MEASURED = ["hybrid_qa_test_set", "intra_model", "inter_model", "experiment_models"]
SEARCHED = ["serving_models", "distinct_judgments", "chunks", "sentences", "sentence_voices"]


def _with_training_versions(build: Callable[[Project, MadeFrom], Built]) -> Callable[[Project], Built]:
    """Give a build the versions of the data and the code that a transformer would be trained with today."""
    asset = declaration_of(models.inter_model.get_asset_spec())
    return lambda project: build(
        project, MadeFrom(data=upstream_version(project, asset), code=asset.code_version)
    )


@dg.asset(
    group_name="evaluation",
    tags={JOB: "report"},
    deps=models.TRAINING_TEXTS,
    code_version=code_version(build_experiments),
    metadata=declare(
        requires=["distinct_judgments"],
        settings=["splits", "seed", "chunks", "llm.model", "evaluation.weights"],
        also_reads=[named_runs],
    ),
    pool=GPU_POOL,
)
def experiment_models(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The models of `scaleqa experiments`. Each is trained once and kept, and none goes into search."""
    yield from materialize(context, project, _with_training_versions(build_experiments), config.redo, gpu)


@dg.asset(
    group_name="evaluation",
    tags={JOB: "report"},
    deps=[*MEASURED, *SEARCHED],
    code_version=code_version(build_metrics),
    metadata=declare(requires=["hybrid_qa_test_set", "serving_models"], settings=RECORDED_SETTINGS),
    check_specs=[enough_data("retrieval_metrics")],
    pool=GPU_POOL,
)
def retrieval_metrics(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """Recall@K and F1@K with 95% intervals, by model and weights, beside BM25 and search."""
    yield from materialize(context, project, _with_training_versions(build_metrics), config.redo, gpu)


@dg.asset(
    group_name="evaluation",
    tags={JOB: "report"},
    deps=["retrieval_metrics"],
    code_version=code_version(build_heat_maps),
    metadata=declare(requires=["retrieval_metrics"]),
    check_specs=[enough_data("retrieval_heatmaps")],
)
def retrieval_heatmaps(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource
) -> Events:
    """Heat maps of Recall@K and F1@K."""
    yield from materialize(context, project, build_heat_maps, config.redo)


@dg.asset(
    group_name="evaluation",
    tags={JOB: "report"},
    deps=MEASURED,
    code_version=code_version(build_similarities),
    metadata=declare(
        requires=["hybrid_qa_test_set"],
        settings=["evaluation.baselines", "models", "compute.precision", "seed"],
    ),
    check_specs=[enough_data("similarity_distributions")],
    pool=GPU_POOL,
)
def similarity_distributions(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """How close each model puts a case's question to its own snippet, and to another."""
    yield from materialize(context, project, build_similarities, config.redo, gpu)


@dg.asset(
    group_name="evaluation",
    tags={JOB: "report"},
    deps=[
        "citation_graph",
        "distinct_judgments",
        "judgment_text",
        "sentences",
        *TRAINED,
        "hybrid_qa_test_set",
        "retrieval_metrics",
        *FIGURES,
    ],
    code_version=code_version(build_report),
    metadata=declare(
        requires=["citation_graph"], settings=["models", "training.citations", "compute.precision", "seed"]
    ),
    pool=GPU_POOL,
)
def evaluation_report(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """One HTML page: the heat maps, nDCG and MRR with intervals, similarities and LeBSE's measures."""
    yield from materialize(context, project, build_report, config.redo, gpu)
