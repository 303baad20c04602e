"""What lets a question be asked in Sinhala or Tamil."""

import dagster as dg

from scaleqa_dagster.assets.serving.lexicon import build_lexicon
from scaleqa_dagster.assets.warnings import read_warnings
from scaleqa_dagster.defs.resources import GPU_POOL, GpuResource, ProjectResource
from scaleqa_dagster.defs.support.caching import Events, RedoConfig, materialize
from scaleqa_dagster.defs.support.checks import warn_of
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.engine.code_versions import code_version


@dg.asset(
    group_name="serving",
    tags={JOB: "translation"},
    deps=["distinct_judgments", "chunks", "sentences"],
    code_version=code_version(build_lexicon),
    metadata=declare(requires=["distinct_judgments"], settings=["translation.model", "models"]),
    check_specs=[
        dg.AssetCheckSpec(
            "model_was_loaded",
            asset="translation_lexicon",
            description="The multilingual model could be fetched and used.",
        )
    ],
    pool=GPU_POOL,
)
def translation_lexicon(
    context: dg.AssetExecutionContext, config: RedoConfig, project: ProjectResource, gpu: GpuResource
) -> Events:
    """The corpus's words and phrases in a multilingual model, by which Sinhala and Tamil are searched."""
    yield from materialize(context, project, build_lexicon, config.redo, gpu)
    yield from warn_of(context, "model_was_loaded", read_warnings(project.open(), "translation_lexicon"))
