"""How a query is to be read: as plain words, perhaps with quoted phrases, or as an exact query."""

import re
from typing import NamedTuple

from scaleqa_dagster.retrieval.exact.expressions import Expression, sought_words
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.query.phrases import MOST_PHRASES, QUOTED, quoted_phrases, whole_quotation

# A pasted paragraph has quotation marks of its own, which its writer did not mean as a demand.
MOST_WORDS_BESIDE_A_PHRASE = 25
# Most queries have none of these, and so never load the parser.
MAY_HAVE_OPERATORS = re.compile(r"\b(?:AND|OR|NOT)\b|[*~]|(?<![^\s(])-\S|[\s)\"”»]/\w")


class Reading(NamedTuple):
    """What a query asks for."""

    text: str  # The words that rank: without the operators, and without what is excluded.
    phrases: list[str] = []  # Those of a plain query.
    condition: Expression | None = None  # What its operators demand.
    is_exact: bool = False  # Every word of it is a demand, so its matches are all that there is to show.
    notes: list[str] = []


def read_query(query: str, exact: bool | None = None) -> Reading:
    """Read a query, or raise UserError. Its shape tells whether it has operators, unless `exact` does."""
    if quotation := whole_quotation(query, _is_pasted(query)):
        return Reading(query, [quotation], is_exact=True)
    if exact is False or not (exact or MAY_HAVE_OPERATORS.search(query)):
        return _plain(query)
    from scaleqa_dagster.retrieval.exact.grammar import MalformedQuery, parse
    from scaleqa_dagster.retrieval.exact.intent import Intent, closing_exclusions, intent_of

    intent = Intent.exact if exact else intent_of(query)
    if intent in (Intent.exact, Intent.perhaps_exact):
        try:
            return _exact(query, parse(query))
        except MalformedQuery:
            if intent is Intent.exact:
                raise
    elif not _is_pasted(query) and (start := closing_exclusions(query)):
        excluded = parse(query[start:])
        return _plain(query[:start])._replace(
            condition=excluded, is_exact=False, notes=[f"Read as plain words, and {excluded}."]
        )
    elif intent is Intent.prose_with_operators and not _is_pasted(query):
        return _plain(query)._replace(
            notes=["This reads as a sentence, so nothing in it was taken as an operator."]
        )
    return _plain(query)


def _is_pasted(query: str) -> bool:
    return len(words(QUOTED.sub(" ", query))) > MOST_WORDS_BESIDE_A_PHRASE


def _plain(query: str) -> Reading:
    phrases = [] if _is_pasted(query) else quoted_phrases(query)
    is_exact = 0 < len(phrases) <= MOST_PHRASES and not words(QUOTED.sub(" ", query))
    return Reading(query, phrases[:MOST_PHRASES], is_exact=is_exact)


def _exact(query: str, condition: Expression) -> Reading:
    small = re.search(r"(?<!\S)(or|not)(?!\S)", QUOTED.sub(" ", query))
    notes = [f"“{small[0]}” was taken as a word. The operator is {small[0].upper()}."] if small else []
    return Reading(sought_words(condition), [], condition, True, notes)
