"""Refusing to give out what has not been made."""

from scaleqa_dagster.assets.casebase.candidates import CANDIDATES
from scaleqa_dagster.assets.casebase.own_questions import own_questions_file
from scaleqa_dagster.assets.casebase.test_set import assemble_test_set
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.hybrid import HybridTestSet


def require_made(project: Project, asset: str) -> None:
    """Refuse if the asset has no table, with the reason if it was skipped."""
    if not (project.home.table(asset).exists() or project.home.stored_keys(asset)):
        record = project.ledger.unpartitioned_record(asset)
        raise UserError(
            f"{asset} was skipped, as {record.reason}."
            if record and record.reason
            else f"{asset} is not made yet: use `scaleqa run`."
        )


def todays_test_set(project: Project) -> tuple[HybridTestSet, list[str]]:
    """Assemble the test set afresh, to follow a review or a removal that was made a moment ago."""
    require_made(project, "casebase" if own_questions_file(project) else CANDIDATES)
    return assemble_test_set(project)
