"""Telling an exact query from a sentence that happens to have capitals, dashes, strokes or stars."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby

from lark import Token

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.patterns import word_set
from scaleqa_dagster.retrieval.exact.grammar import MISPLACED, at, tokens_of
from scaleqa_dagster.retrieval.lexical import words

LONGEST_RUN = 7  # Of words with no operator among them. A longer one is prose.
MOST_EXCLUSIONS = 10
OPENS_A_QUESTION = word_set(
    "is are was were can could does do did must should would has have what when where which who whom why",
    "how whether if",
)
OF_A_CLAUSE = OPENS_A_QUESTION | word_set(
    "be been had shall cannot that he she it they we his her their this"
)
CANNOT_END_A_TERM = word_set("the of to for in on by with from as but and or an whether is are was were")
GOES_ON_A_NAME = word_set("others another ors anr sons brothers company co between now")
FOLLOWS_A_PLAIN_NOT = word_set("a an the to be been being only for in")
AFTER_A_STRAY_HYPHEN = re.compile(
    r"\d|V[Ss]|Appellant|Respondent|Petitioner|(?i:v|vs|versus|of|in|the|at|to|and)\b"
)
MARKS_OF_PROSE = re.compile(r"[—–;:•?]")
MARKS_OF_PASTING = re.compile(r"[—–;:•?,\n]|(?:[a-z]{3}|[A-Z])\.(?!\S)")
WILDCARD_WORD = re.compile(r"(?:\w+[-'’/])*(?:[^\W\d_]|[\u0b80-\u0dff]){2,}\*")


class Intent(Enum):
    """What a query's shape says of its writer's meaning."""

    plain = auto()
    prose_with_operators = auto()  # Plain, though its writer may have meant otherwise, and so is told.
    perhaps_exact = auto()  # It has only a minus or a star, so it is plain if it does not parse.
    exact = auto()


def intent_of(query: str) -> Intent:
    """Judge whether a query's operators are meant as such."""
    tokens = _tokens(query)
    places = [place for place, token in enumerate(tokens) if token.type != "WORD"]
    outside = " ".join(each for each in tokens if each.type == "WORD")
    if any(each.type in ("WORD", "PHRASE") for each in tokens) and any(
        _is_operator(tokens, place) for place in places
    ):
        is_a_sentence = _is_a_sentence(tokens) or MARKS_OF_PROSE.search(outside)
        return Intent.prose_with_operators if is_a_sentence else Intent.exact
    if any(tokens[place].type in ("AND", "OR", "NOT") for place in places):
        return Intent.prose_with_operators
    has_sign = any(_is_minus(tokens, place) for place in places) or any(
        each.type == "WORD" and WILDCARD_WORD.fullmatch(each) for each in tokens
    )
    is_prose = _is_a_sentence(tokens) or MARKS_OF_PASTING.search(outside) or "\n" in query.strip()
    return Intent.perhaps_exact if has_sign and not is_prose else Intent.plain


def closing_exclusions(query: str) -> int | None:
    """Give where the `-word` and `NOT "a phrase"` start that close a plain query, if any do."""
    if "\n" in query.strip():  # A dash that opens a line is a bullet.
        return None
    tokens = _tokens(query)
    end = len(tokens)
    while end > 2 and len(tokens) - end < 2 * MOST_EXCLUSIONS:
        before, sign, term = tokens[end - 3 : end]
        is_word = term.type == "WORD" and term[-1] not in ".?!,;:"
        is_term = words(term) and (
            term.type == "PHRASE" or (is_word and not any(p.search(term) for p, _ in MISPLACED))
        )
        is_not = sign.type == "NOT" and (term.type == "PHRASE" or before.endswith("?"))
        if not (is_term and (is_not or _is_minus(tokens, end - 2))):
            break
        end -= 2
    return at(tokens[end]) if end < len(tokens) and words(query[: at(tokens[end])]) else None


def _tokens(query: str) -> list[Token]:
    """Cut a query into tokens, and take all that lies within a case number as words."""
    numbered = {offset for each in find_case_numbers(query) for offset in range(each.start, each.end)}
    return [each.update(type="WORD") if at(each) in numbered else each for each in tokens_of(query)]


def _word_at(tokens: Sequence[Token], place: int) -> str:
    """Give the bare word at a place, or nothing if something else stands there."""
    return str(tokens[place]) if 0 <= place < len(tokens) and tokens[place].type == "WORD" else ""


def _folded(word: str) -> str:
    return word.lower().strip(".,;:?!")


def _is_operator(tokens: Sequence[Token], place: int) -> bool:
    """Say whether a token is an operator that hardly occurs in plain text, in the place where it stands."""
    token, before, after = tokens[place], _word_at(tokens, place - 1), _word_at(tokens, place + 1)
    if token.type == "SLOP":
        return place > 0 and tokens[place - 1].type == "PHRASE"
    if token.type == "NEAR":
        # "904 /17" and "1234 /P" are case numbers with a space astray, and "296 /10 murder" is not.
        may_be_a_number = before[-1:].isdigit() and not token.islower()
        is_followed = after[:1].islower() or (place + 1 < len(tokens) and tokens[place + 1].type == "PHRASE")
        return is_followed or not may_be_a_number
    if token.type not in ("AND", "OR", "NOT"):
        return False
    is_or_not = [each.type for each in tokens[-2:]] == ["OR", "NOT"] and place >= len(tokens) - 2
    if is_or_not or (_word_at(tokens, place - 2) and _folded(before) in CANNOT_END_A_TERM):
        return False
    if _folded(after) in {"AND": GOES_ON_A_NAME, "NOT": FOLLOWS_A_PLAIN_NOT}.get(token.type, ()):
        return False
    beside = [tokens[each] for each in (place - 1, place + 1) if 0 <= each < len(tokens)]
    if any(each.type == "PHRASE" for each in beside) or not " ".join(beside).isupper():
        return True
    # Among capitals, an operator does not stand out. Only "PTA OR ICCPR" is plain enough.
    has_runs = (_word_at(tokens, place - 2) and before) or (_word_at(tokens, place + 2) and after)
    return token.type != "NOT" and len(beside) == 2 and not has_runs


def _is_minus(tokens: Sequence[Token], place: int) -> bool:
    """Say whether a token is a minus, and not a stray hyphen as in "Accused -Appellant" or "5 -10"."""
    if tokens[place].type != "MINUS":
        return False
    after = _word_at(tokens, place + 1)
    return not (after.endswith(("-", ".")) or AFTER_A_STRAY_HYPHEN.match(after))


def _is_a_sentence(tokens: Sequence[Token]) -> bool:
    runs = [
        list(map(_folded, run)) for kind, run in groupby(tokens, lambda each: each.type) if kind == "WORD"
    ]
    opening = runs[0] if runs and tokens[0].type == "WORD" else []
    return (len(opening) > 1 and opening[0] in OPENS_A_QUESTION) or any(
        len(run) > LONGEST_RUN or (len(run) > 2 and not OF_A_CLAUSE.isdisjoint(run)) for run in runs
    )
