"""The Python API. docs/api.md describes it."""

from collections.abc import Sequence
from pathlib import Path

from scaleqa_dagster.answering.answer_files import Draft, Quotation
from scaleqa_dagster.answering.models import Answer, Claim
from scaleqa_dagster.assets.listing.asking import Given
from scaleqa_dagster.commands.pipeline import bring_up_to_date
from scaleqa_dagster.configuration import Options
from scaleqa_dagster.drafts.models import DraftReport
from scaleqa_dagster.drafts.table import table_of_authorities
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.result_sheets import results_csv
from scaleqa_dagster.research.status import Status
from scaleqa_dagster.retrieval.authorities.views import AuthorityReport, Leading
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.statute_book.models import SectionQuote
from scaleqa_dagster.retrieval.translation.models import Translation

__all__ = [
    "Answer",
    "AuthorityReport",
    "Claim",
    "Draft",
    "DraftReport",
    "Filters",
    "Leading",
    "Library",
    "Quotation",
    "SectionQuote",
    "Status",
    "Translation",
    "UserError",
    "results_csv",
    "run",
    "table_of_authorities",
]


def run(
    home: str | Path | None = None,
    *,
    source: Given = None,
    acts: Given = None,
    until: str | None = None,
    limit: int = 0,
    retrain: bool = False,
    preset: str = "",
    settings: Sequence[str] = (),
) -> Status:
    """Bring a home up to date as `scaleqa run` does, and give its status, with any files that failed."""
    options = Options(preset=preset, assignments=list(settings))
    return bring_up_to_date(home, options, source, acts, limit, until, retrain)[1]
