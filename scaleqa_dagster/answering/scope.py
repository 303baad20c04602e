"""Which judgments may answer a question: those that speak of the laws and cases that it names."""

from typing import NamedTuple

import numpy as np

from scaleqa_dagster.answering.alignment import judgments_with
from scaleqa_dagster.answering.named_laws import judgments_with_named_laws
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.named_cases import BY_NAME, CITES_IT, NamedCases


class Scope(NamedTuple):
    """The judgments that may answer, and why none may."""

    admitted: np.ndarray
    absent_laws: list[str]  # Those that no judgment mentions.
    absent_cases: list[str]  # Those that are filtered out, or are neither here nor cited here.


def scope_of(index: Index, question: str, cases: NamedCases) -> Scope:
    """Narrow the collection, so that a question about one law or case is never answered from another."""
    laws = judgments_with_named_laws(index, question)
    admitted = np.logical_and.reduce([np.ones(len(index.judgments), bool), *laws.values()])
    if (cases.tiers >= BY_NAME).any():
        admitted &= cases.tiers >= CITES_IT
    elif cases.missing:
        # Search finds the citing judgments only for a short query.
        naming = [judgments_with(index, terms(each.name) or [""]).all(axis=0) for each in cases.missing]
        admitted &= cases.tiers == CITES_IT if cases.tiers.any() else np.any(naming, axis=0)
    return Scope(
        admitted,
        [name for name, holders in laws.items() if not holders.any()],
        [each.name for each in cases.missing if each.why == "filtered" or not each.cited_in],
    )
