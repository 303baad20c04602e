"""A whole run, as `scaleqa run` and the Python API start it."""

from pathlib import Path

from scaleqa_dagster.assets.casebase.own_questions import own_questions_file, read_own_questions
from scaleqa_dagster.assets.listing.asking import Given, Named, check_folders, named_sources
from scaleqa_dagster.assets.serving.validation import own_queries_file
from scaleqa_dagster.configuration import Options
from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.research.status import Status, read_status
from scaleqa_dagster.retrieval.query.files import LabelledQuery, read_queries


def bring_up_to_date(
    home: str | Path | None,
    options: Options,
    source: Given,
    acts: Given,
    limit: int,
    until: str | None,
    retrain: bool,
) -> tuple[Project, Status]:
    """Check the request, run the jobs, and give the project with what it then holds."""
    located = Home.locate(home)
    project = Project(located, located.settings(options))
    named = named_sources(source, acts)
    _check_request(project, named)

    from scaleqa_dagster.launching import run_pipeline

    run_pipeline(project, options, named, limit, until, retrain)
    return project, read_status(project)


def _check_request(project: Project, named: Named) -> None:
    """Refuse at once what would else fail after Dagster has started, or after hours of reading."""
    check_folders(project, named)
    if file := own_queries_file(project):
        read_queries(file, LabelledQuery)
    if file := own_questions_file(project):
        read_own_questions(file)
    if project.settings.translation.glossary:
        from scaleqa_dagster.research.translating import open_glossary

        open_glossary(project)
    if project.settings.compute.device not in ("auto", "cpu"):
        pick_device(project.settings.compute)
