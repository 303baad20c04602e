"""Bringing a corpus-wide asset up to date, or recording why the corpus is too small for it."""

import time
from pathlib import Path

from scaleqa_dagster.engine.fingerprints import code_version, fingerprint
from scaleqa_dagster.engine.ledger import WHOLE, Work
from scaleqa_dagster.errors import TooLittleData, UserError
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.pipeline.documents import Update
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.steps import STEPS, Step


def files_of(project: Project, work: Work) -> list[Path]:
    return [project.home.root / name for name in work.facts.get("files", [])]


def is_current(project: Project, step: Step) -> bool:
    work = project.ledger.whole(step.name)
    if work is None or (project.retrain and step.group == "models"):
        return False
    unchanged = work.inputs == _inputs(project, step, skipped=work.version is None)
    return unchanged and all(path.exists() for path in files_of(project, work))


def update_step(project: Project, step: Step) -> Update:
    """The caller records the work, once Dagster knows of it."""
    ledger = project.ledger
    earlier = ledger.whole(step.name)
    if earlier and is_current(project, step):
        return Update(earlier, earlier)
    inputs, started = _inputs(project, step, skipped=False), time.perf_counter()
    ledger.expire(step.name, [WHOLE])
    try:
        _check_needs(project, step)
        built = step.build(project)
    except TooLittleData as lack:
        return Update(_skip(project, step, str(lack)), earlier)
    facts = built.facts | {"files": [path.relative_to(project.home.root).as_posix() for path in built.files]}
    return Update(
        Work.of(
            step.name,
            WHOLE,
            inputs if built.complete else None,
            built.version,
            facts,
            time.perf_counter() - started,
        ),
        earlier,
    )


def _inputs(project: Project, step: Step, skipped: bool) -> str:
    """A skipped asset follows all that is upstream of it, since more judgments may end the lack."""
    ledger = project.ledger
    upstream = [
        [ledger.versions(name), name in STEPS and ledger.whole(name) is None]
        for name in (step.upstream if skipped else step.follows)
    ]
    return fingerprint(code_version(*step.code), step.keyed_by(project), upstream)


def _check_needs(project: Project, step: Step) -> None:
    for name in filter(STEPS.__contains__, step.needs):
        work = project.ledger.whole(name)
        if work is None:
            raise UserError(f"{step.name} is made from {name}, so materialise that first.")
        if work.version is None:
            raise TooLittleData(work.reason)


def _skip(project: Project, step: Step, reason: str) -> Work:
    """Dagster does not run what lies below a skipped asset, so that is settled here too."""
    if earlier := project.ledger.whole(step.name):
        for path in files_of(project, earlier):
            if path.parent != project.home.models:
                delete(path)
    work = Work(step.name, WHOLE, _inputs(project, step, skipped=True), None, reason)
    project.ledger.record([work])
    for later in STEPS.values():
        if step.name in later.needs:
            _skip(project, later, reason)
    return work
