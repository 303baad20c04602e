"""Opening the language model, if the user has named one."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from scaleqa_dagster.assets.listing.sources import read_source_history
from scaleqa_dagster.casebase.replies import Replies
from scaleqa_dagster.engine.project import Project

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

log = logging.getLogger(__name__)


@contextmanager
def open_language_model(project: Project, period: str = "") -> Iterator["LanguageModel"]:
    """Open the model with its stored replies. `period` names the work that one budget covers."""
    from scaleqa_dagster.casebase.language_model import LanguageModel

    settings = project.settings.llm
    # By default it is a refresh and all that follows from it, which is several Dagster runs.
    scrapes = read_source_history(project.home).scrapes
    refresh = max((str(scrape.at) for scrape in scrapes if scrape.at), default="")
    with closing(Replies(project.home.replies, period or refresh, settings.budget_tokens)) as replies:
        yield LanguageModel(settings, replies)


def announce_cost(model: "LanguageModel", what: str, tokens: int) -> None:
    """Log what a piece of work is likely to cost, and what is left of the budget."""
    left = max(model.settings.budget_tokens - model.replies.spent, 0)
    log.info(
        "%s at %s: about %s tokens for %s, less any replies already kept. The budget has %s left.",
        *(model.name, model.host, f"{tokens:,}", what, f"{left:,}"),
    )
