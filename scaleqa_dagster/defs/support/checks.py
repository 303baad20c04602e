"""What the asset checks have in common. They warn, and stop nothing."""

from collections.abc import Iterator, Sequence

import dagster as dg

ENOUGH_DATA = "has_enough_data"
MOST_EXAMPLES = 25


def enough_data(asset: str) -> dg.AssetCheckSpec:
    """Declare the check that marks an asset which is empty because the corpus is too small for it."""
    return dg.AssetCheckSpec(
        ENOUGH_DATA, asset=asset, description="The corpus is large enough for this asset."
    )


def warn_of(
    context: dg.AssetExecutionContext, check: str, problems: Sequence[str], **findings: str
) -> Iterator[dg.AssetCheckResult]:
    """Yield the result of a check, if the run includes it. It passes if there are no problems."""
    examples = dg.MetadataValue.json(list(problems[:MOST_EXAMPLES]))
    for key in context.selected_asset_check_keys:
        if key.name == check:
            yield dg.AssetCheckResult(
                passed=not problems,
                asset_key=key.asset_key,
                check_name=check,
                severity=dg.AssetCheckSeverity.WARN,
                metadata={**findings, "problems": len(problems), "examples": examples},
            )


def as_evaluation(result: dg.AssetCheckResult) -> dg.AssetCheckEvaluation:
    """Turn a result into the event that Dagster takes from a step with no output for the asset."""
    assert result.asset_key and result.check_name
    return dg.AssetCheckEvaluation(
        result.asset_key, result.check_name, result.passed, result.metadata, severity=result.severity
    )
