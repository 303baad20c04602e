"""The parameters of a search or a question, which the pages and the API share."""

from pydantic import Field

from scaleqa_dagster.research.library import Library
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import Found

MOST_RESULTS = 100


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
    rerank: bool = Field(True, description="Whether the cross-encoder re-ranks the top judgments.")
    sort: Sort = Field(Sort.relevance, description="By relevance, by date, or by how often cited.")
    exact: bool | None = Field(
        None, description="Whether the query has operators. By default its shape tells."
    )
    counts: bool = Field(False, description="Whether to count the matches by each filter's values.")

    def found_in(self, library: Library) -> Found:
        """Run this search."""
        return library.search(
            self.q, self.k, self, self.mode, self.rerank, self.skip, self.sort, self.exact, self.counts
        )
