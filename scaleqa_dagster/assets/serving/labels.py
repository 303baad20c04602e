"""A user's labelled queries, tied to the judgments that they name."""

from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.assets.corpus.judgments import keys_by_name
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.query.files import LabelledQuery, read_queries


class Labels(NamedTuple):
    """A file's labelled queries, and those of them that cannot be used."""

    queries: list[LabelledQuery]  # `relevant` holds keys.
    unknown: list[str]  # A sentence on each query that names a judgment which the home lacks.


def read_labels(home: Home, file: Path) -> Labels:
    """Read labelled queries and resolve their judgments to keys. Those with no relevant one are left out."""
    asked = [query for query in read_queries(file, LabelledQuery) if query.relevant]
    if not asked:
        raise UserError(f"No query of {file} has a relevant judgment.")
    keys, labels = keys_by_name(home), Labels([], [])
    for query in asked:
        found = {name: keys[name.strip().casefold()] for name in query.relevant}
        if unclear := next((name for name in found if len(found[name]) > 1), None):
            advice = f"name one by its key: {', '.join(sorted(found[unclear]))}"
            raise UserError(f"{file}: Query {query.id}: '{unclear}' fits several judgments; {advice}.")
        if absent := [name for name in found if not found[name]]:
            labels.unknown.append(f"{file}: Query {query.id}: '{absent[0]}' is not among the judgments.")
        else:
            relevant = sorted(set.union(*found.values()))
            labels.queries.append(query.model_copy(update={"relevant": relevant}))
    return labels
