"""Reading a file of queries: JSON Lines with `id` and `query`."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from scaleqa_dagster.decoding import read_users_file
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.search import check_query


class Query(BaseModel, frozen=True):
    id: str | int | None
    query: str


class LabelledQuery(Query, frozen=True):
    relevant: list[str]  # Files or keys.


Kind = TypeVar("Kind", bound=Query)


def read_queries(path: Path, kind: type[Kind]) -> list[Kind]:
    """The whole file is checked first, so that a fault in it never leaves half an output."""
    queries = []
    for number, line in enumerate(read_users_file(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            queries.append(kind.model_validate_json(line))
            check_query(queries[-1].query)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = " ".join([*map(str, problem["loc"][:1]), problem["msg"]])
            shape = ", ".join(f'"{name}": ...' for name in kind.model_fields)
            raise UserError(f"{path}, line {number}: {cause}. Each line is {{{shape}}}.") from None
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    if not queries:
        raise UserError(f"{path} holds no queries.")
    return queries
