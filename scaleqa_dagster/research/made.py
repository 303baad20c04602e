"""What the exports share: the test set, a folder to write, and refusing what has not been made."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scaleqa_dagster.assets.casebase.candidates import CANDIDATES
from scaleqa_dagster.assets.casebase.own_questions import own_questions_file
from scaleqa_dagster.assets.casebase.test_set import assemble_test_set
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.files import atomic_path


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


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Give a place to write files that appear as `folder` all at once, so that no older one is among them."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(f"{folder} exists, and is not an empty folder. Name a new one.")
    with atomic_path(folder.resolve()) as temporary:
        yield temporary
