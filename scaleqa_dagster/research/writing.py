"""The language model that a person waits for, to translate a question or to answer it."""

from datetime import date
from functools import partial

from scaleqa_dagster.answering.writers import Writer
from scaleqa_dagster.engine.project import Project


def open_writer(project: Project) -> Writer | None:
    """Give the language model with today's budget, or None if the user has named none."""
    if not project.settings.llm.model:
        return None
    from scaleqa_dagster.assets.casebase.language_model import open_language_model

    return Writer(project.settings.llm, partial(open_language_model, project, f"answers of {date.today()}"))
