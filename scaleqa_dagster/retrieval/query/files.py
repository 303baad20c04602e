"""Reading a file of queries: JSON Lines, or a JSON array, with `id` and `query`."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from scaleqa_dagster.decoding import read_users_file
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.query.reading import read_query
from scaleqa_dagster.retrieval.search import check_query


class Query(BaseModel, frozen=True):
    """One entry of a file of queries."""

    id: str | int | None
    query: str


class LabelledQuery(Query, frozen=True):
    """A query with the judgments that are relevant to it."""

    relevant: list[str]  # Files or keys.


Kind = TypeVar("Kind", bound=Query)


def read_queries(path: Path, kind: type[Kind], exact: bool | None = None) -> list[Kind]:
    """Read and check a whole file of queries, so that a fault in it never leaves half an output."""
    queries = []
    for place, entry in _entries(path):
        try:
            queries.append(kind.model_validate_json(entry))
            check_query(queries[-1].query)
            read_query(queries[-1].query, exact)
        except ValidationError as error:
            problem = error.errors()[0]
            # An entry is parsed alone, so the parser's own line number is always 1.
            fault = problem["msg"].replace(" at line 1 column ", " at column ")
            cause = " ".join([*(name for name in problem["loc"][:3:2] if isinstance(name, str)), fault])
            shape = ", ".join(f'"{name}": ...' for name in kind.model_fields)
            raise UserError(f"{path}, {place}: {cause}. Each query is {{{shape}}}.") from None
        except UserError as error:
            raise UserError(f"{path}, {place}: {error}") from None
    if not queries:
        raise UserError(f"{path} holds no queries.")
    return queries


def _entries(path: Path) -> list[tuple[str, str | bytes]]:
    """Split JSON Lines, a JSON array, or an array's lines without the brackets into named entries."""
    text = read_users_file(path)
    if not text.lstrip().startswith("["):
        lines = enumerate((line.strip().removesuffix(",") for line in text.split("\n")), start=1)
        return [(f"line {number}", line) for number, line in lines if line]
    try:
        return [(f"item {number}", to_json(item)) for number, item in enumerate(from_json(text), start=1)]
    except ValueError as error:
        raise UserError(f"{path} is neither JSON Lines nor a JSON array: {error}.") from None
