"""Opening the language model, if the user has named one."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from scaleqa_dagster.casebase.replies import Replies
from scaleqa_dagster.pipeline.listing import read_scrapes
from scaleqa_dagster.pipeline.project import Project

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

log = logging.getLogger(__name__)


@contextmanager
def language_model(project: Project, period: str = "") -> Iterator["LanguageModel"]:
    """`period` names the stretch of work that one budget covers."""
    from scaleqa_dagster.casebase.language_model import LanguageModel

    settings = project.settings.llm
    # By default it is a refresh and all that follows from it, which is several Dagster runs.
    refresh = max((str(scrape.at) for scrape in read_scrapes(project).values() if scrape.at), default="")
    with closing(Replies(project.home.replies, period or refresh, settings.budget_tokens)) as replies:
        yield LanguageModel(settings, replies)


def announce(model: "LanguageModel", what: str, tokens: int) -> None:
    left = max(model.settings.budget_tokens - model.replies.spent, 0)
    log.info(
        "%s at %s: about %s tokens for %s, less any replies already kept. The budget has %s left.",
        *(model.name, model.host, f"{tokens:,}", what, f"{left:,}"),
    )
