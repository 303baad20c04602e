"""Quoted phrases: reading them out of a query, and finding the passages that have them."""

import re

import numpy as np

from scaleqa_dagster.retrieval.exact.concordance import written_words
from scaleqa_dagster.retrieval.exact.expressions import Phrase
from scaleqa_dagster.retrieval.index import Index

MARKS = '"“”„«»'
QUOTED = re.compile(f"[{MARKS}]([^{MARKS}]*)[{MARKS}]")
OPERATOR_BESIDE_A_MARK = re.compile(
    rf"[{MARKS}][ )]*(?:AND|OR|NOT|/[sp\d]+|~\d+)\b|(?:\b(?:AND|OR|NOT)| /[sp\d]+) [ (]*[{MARKS}]| -[{MARKS}]"
)
MOST_PHRASES = 10


def quoted_phrases(query: str) -> list[str]:
    """Give the phrases between quotation marks. A mark with no partner is passed over."""
    phrases = (" ".join(phrase.split()) for phrase in QUOTED.findall(query) if written_words(phrase))
    return list(dict.fromkeys(phrases))


def whole_quotation(query: str, is_long: bool = False) -> str | None:
    """Give the words of a query that is one quotation with quotation marks of its own inside it.

    The inner marks must look so, unless there is too much between them for a query with several phrases.
    """
    query = " ".join(query.split())
    inner = query[1:-1]
    marks = [place for place, character in enumerate(inner) if character in MARKS]
    if not (marks and query[0] in MARKS and query[-1] in MARKS and written_words(inner)):
        return None
    if query[0] == query[-1] == '"' and '"' not in inner:
        return inner
    first = marks[0]
    opens = inner[first] in "“„«" or (
        not inner[first - 1 : first].strip(" ([") and inner[first + 1 :][:1].isalnum()
    )
    return (
        inner if (opens or len(marks) % 2 or is_long) and not OPERATOR_BESIDE_A_MARK.search(inner) else None
    )


def passages_with(index: Index, phrase: str) -> np.ndarray:
    """Say in which passages the phrase starts word for word, whatever the case and punctuation."""
    return index.matcher().hits(Phrase(phrase)).counts(index.concordance.passages) > 0
