"""The kinds of search. Apart, so that `--help` can list them without loading the index's libraries."""

from enum import StrEnum


class Mode(StrEnum):
    lexical = "lexical"
    dense = "dense"
    hybrid = "hybrid"
