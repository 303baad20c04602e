"""The Python API. docs/api.md describes it."""

from scaleqa_dagster.answering.answer_files import Draft, Quotation
from scaleqa_dagster.answering.models import Answer, Claim
from scaleqa_dagster.drafts.models import DraftReport
from scaleqa_dagster.drafts.table import table_of_authorities
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.result_sheets import results_csv
from scaleqa_dagster.retrieval.authorities.views import AuthorityReport, Leading
from scaleqa_dagster.retrieval.query.filters import Filters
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
    "Translation",
    "UserError",
    "results_csv",
    "table_of_authorities",
]
