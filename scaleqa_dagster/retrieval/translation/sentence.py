"""What a language model is asked when it translates a question, and the checks on its reply."""

import re

from pydantic import ValidationError

from scaleqa_dagster.casebase.prompts import Strict, Unanswered
from scaleqa_dagster.retrieval.lexical import WORD, words
from scaleqa_dagster.retrieval.query.phrases import QUOTED, quoted_phrases
from scaleqa_dagster.retrieval.translation.pieces import NATIVE_WORD, without_operators

TRANSLATE = """You translate a query about Sri Lankan law from Sinhala or Tamil into English, for a search of
judgments. Translate it and no more: never answer it, and add nothing. A question stays a question.
Use the terms of Sri Lankan courts, and those in `glossary` where they fit.
Copy every item of `keep` as it is, with its quotation marks.
Write numbers in digits only where the query does."""

NUMBER = re.compile(r"\d+")
MOST_TIMES_AS_LONG = 4
SPARE_CHARACTERS = 80


# It has no docstring, since one would enter the schema.
class TranslationReply(Strict, frozen=True):
    english: str


def checked_translation(query: str, kept_phrases: list[str], reply: str) -> str:
    """Give the English of a model's reply, or raise Unanswered if it cannot be this query's translation."""
    try:
        english = " ".join(TranslationReply.model_validate_json(reply).english.split())
    except ValidationError:
        raise Unanswered("the reply was not the JSON asked for") from None
    wanted = [words(phrase) for phrase in kept_phrases]
    # Quotation marks and capitals of the model's own would be read as demands.
    english = QUOTED.sub(lambda match: match[0] if words(match[1]) in wanted else match[1], english)
    english = " ".join(without_operators(english).split())
    if not WORD.search(english) or NATIVE_WORD.search(QUOTED.sub(" ", english)):
        raise Unanswered("the reply was not in English")
    if len(english) > MOST_TIMES_AS_LONG * len(query) + SPARE_CHARACTERS:
        raise Unanswered("the reply was far longer than the question")
    if set(NUMBER.findall(english)) != set(NUMBER.findall(query)):
        raise Unanswered("the reply's numbers were not those of the question")
    if len(quoted_phrases(english)) < len(kept_phrases):
        raise Unanswered("the reply lost a quoted phrase")
    return english
