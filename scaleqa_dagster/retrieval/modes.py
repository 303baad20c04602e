"""The kinds of search. Apart, so that `--help` can list them without loading the index's libraries."""

from enum import StrEnum


class Mode(StrEnum):
    """Whether a search goes by words, by meaning, or by both."""

    lexical = "lexical"
    dense = "dense"
    hybrid = "hybrid"


class Sort(StrEnum):
    """The order of a search's results."""

    relevance = "relevance"
    newest = "newest"
    oldest = "oldest"
    cited = "cited"
