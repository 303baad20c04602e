"""Asset checks. Each runs with its asset and looks at the whole corpus."""

from collections.abc import Collection, Iterator

import dagster as dg

from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.quality import CHECKS

MOST_EXAMPLES = 25


def check_specs(assets: Collection[str]) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(check.name, asset=check.asset, description=check.description)
        for check in CHECKS
        if check.asset in assets
    ]


def check_results(context: dg.AssetExecutionContext, project: Project) -> Iterator[dg.AssetCheckResult]:
    selected = {key.name for key in context.selected_asset_check_keys}
    for check in (check for check in CHECKS if check.name in selected):
        problems = check.problems(project)
        yield dg.AssetCheckResult(
            passed=not problems,
            asset_key=check.asset,
            check_name=check.name,
            severity=dg.AssetCheckSeverity.WARN,
            metadata=check.findings(project)
            | {"problems": len(problems), "examples": dg.MetadataValue.json(problems[:MOST_EXAMPLES])},
        )


def as_evaluation(result: dg.AssetCheckResult) -> dg.AssetCheckEvaluation:
    """Dagster cannot take a check's result for a partitioned asset from a run with no partition."""
    assert result.asset_key and result.check_name
    return dg.AssetCheckEvaluation(
        result.asset_key, result.check_name, result.passed, result.metadata, severity=result.severity
    )
