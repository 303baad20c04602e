"""The parameters of a search or a question, which the pages and the API share."""

from collections.abc import Mapping
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import Field, ValidationError

from scaleqa_dagster.errors import UserError, describe_invalid
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.result_sheets import results_csv
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import Found
from scaleqa_dagster.web.guard import is_from_another_site

MOST_RESULTS = 100
MOST_ROWS = 5_000

Asked = TypeVar("Asked", bound=Filters)


class Question(Filters, frozen=True):
    """The parameters of a question."""

    q: str = Field(description="Plain language.")
    retained: bool = Field(True, description="Whether answers that people kept may be used and shown.")
    prose: bool = Field(True, description="Whether the language model, if one is set, writes the answer.")


class Search(Filters, frozen=True):
    """The parameters of a search."""

    q: str = Field(description="Plain language, an exact query, a case number, a citation or a party.")
    k: int = Field(10, ge=1, le=MOST_RESULTS, description="How many judgments.")
    skip: int = Field(0, ge=0, le=100_000, description="How many of the best to pass over.")
    mode: Mode = Field(Mode.hybrid, description="By words, by meaning, or by both.")
    rerank: bool = Field(True, description="Whether the cross-encoder reads sections, and ranked passages.")
    sort: Sort = Field(Sort.relevance, description="By relevance, by date, or by how often cited.")
    exact: bool | None = Field(
        None, description="Whether the query has operators. By default its shape tells."
    )
    counts: bool = Field(False, description="Whether to count the matches by each filter's values.")
    passages: bool = Field(
        False, description="Whether to rank passages, so that a judgment may give several."
    )

    def found_in(self, library: Library, request: Request, matches_only: bool = False) -> Found:
        """Run this search. A link on another site must not spend the language model's budget."""
        options = self.model_dump(exclude={"q", *Filters.model_fields})
        language_model = not is_from_another_site(request)
        return library.search(
            self.q, filters=self, matches_only=matches_only, language_model=language_model, **options
        )

    def as_csv(self, library: Library, request: Request) -> Response:
        """Run this search, and give a CSV file of all that it matches, or of the best for a ranked query."""
        rows = MOST_RESULTS if self.passages else MOST_ROWS
        found = self.model_copy(update={"k": rows}).found_in(library, request, not self.passages)
        attachment = {"Content-Disposition": 'attachment; filename="results.csv"'}
        return Response(results_csv(found.results, self.skip), headers=attachment, media_type="text/csv")


def read_parameters(kind: type[Asked], parameters: Mapping[str, Any]) -> Asked:
    """Validate the known parameters only, since an address that was passed around may have gained others."""
    given = {name: value for name, value in parameters.items() if name in kind.model_fields}
    try:
        return kind.model_validate({"q": ""} | given)
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None
