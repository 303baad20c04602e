"""The grammar of exact queries, and a message that shows where one is malformed."""

import re
from collections.abc import Sequence
from functools import cache
from typing import cast

from lark import Lark, Token, Tree, UnexpectedToken

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.exact.concordance import written_words
from scaleqa_dagster.retrieval.exact.expressions import (
    And,
    Expression,
    Near,
    Not,
    Or,
    Phrase,
    Reach,
    has_places,
)

MOST_TERMS = 60
MOST_TOKENS = 200  # Also bounds how deep brackets nest.
MOST_WORDS_WITH_SLOP = 12
SHOWN_AROUND = 30

# A provision's own brackets, as in 12(1)(a), belong to its word.
GRAMMAR = r"""
?any: all (OR all)*
?all: clause (AND? clause)*
?clause: (NOT | MINUS) clause -> absent
    | near
?near: term (NEAR term)*
?term: WORD -> phrase
    | PHRASE SLOP? -> phrase
    | OPEN any CLOSE -> group
stray: QUOTE

AND.3: /AND(?![^\s("“„«])/
OR.3: /OR(?![^\s("“„«])/
NOT.3: /NOT(?![^\s()"“„«])/
NEAR.3: /(?<![^\s)"”»])\/([spSP]|[0-9]{1,3})(?![^\s("“„«])/
SLOP.3: /~[0-9]{1,3}(?![^\s)])/
MINUS.3: /(?<![^\s(])-(?=[^\W_]|[("“„«])/
PHRASE.2: /["“”„«»][^"“”„«»]*["“”„«»]/
WORD.1: LETTER+ (SPACE_IN_A_PROVISION? SUBSECTION LETTER*)*
LETTER: /[^\s()"“”„«»]/
SPACE_IN_A_PROVISION: /(?<=[0-9)]) |(?<=[0-9][A-Z]) /
SUBSECTION: /\(([0-9]{1,3}[A-Za-z]?|[A-Za-z]|[ivx]{1,4})\)/
OPEN: "("
CLOSE: ")"
QUOTE: /["“”„«»]/
%ignore /\s+/
"""
OPERATORS = frozenset({"AND", "OR", "NOT", "NEAR", "MINUS"})
MISPLACED = [
    (re.compile(r"^/\w"), "Nearness is /s, /p or a number up to 999, such as /5, with a space on each side."),
    (re.compile("~"), 'A ~ follows a phrase and takes a number up to 999, as in "bad faith"~5.'),
    (re.compile(r"(?<![^\W_])(?<![\u0b80-\u0dff])\*|\*\w"), "A * goes at the end of a word, as in prescri*."),
]


class MalformedQuery(UserError):
    """An exact query that cannot be read. The message shows where."""

    def __init__(self, query: str, position: int, reason: str) -> None:
        self.position = position
        first, end = max(position - SHOWN_AROUND, 0), position + SHOWN_AROUND
        shown = f"{'…' * (first > 0)}{query[first:position]}▶{query[position:end]}{'…' * (end < len(query))}"
        super().__init__(f"{reason} See the ▶ at character {position + 1}: {shown}")


def tokens_of(query: str) -> list[Token]:
    """Cut any text into operators, words, phrases, brackets and unpaired quotation marks."""
    return list(_parser().lex(query))


def parse(query: str) -> Expression:
    """Read an exact query, or raise MalformedQuery. Terms with nothing between them are joined by AND."""
    # Punctuation that stands alone, such as a dash or an ampersand, is not indexed.
    tokens = [each for each in tokens_of(query) if each.type != "WORD" or re.search(r"[\w*~]", each)]
    _check_size(query, tokens)
    parser = _parser().parse_interactive(start="any")
    try:
        for token in tokens:
            parser.feed_token(token)
        return _expression(query, cast(Tree, parser.feed_eof()))
    except UnexpectedToken as error:
        read = tokens if error.token.type == "$END" else [t for t in tokens if at(t) < at(error.token)]
        raise MalformedQuery(query, *_fault(read, error.token)) from None


def at(token: Token) -> int:
    """Give the offset in the query at which a token starts."""
    return token.start_pos or 0


@cache
def _parser() -> Lark:
    # No query starts at `stray`. Without a rule of its own, lark would drop QUOTE from the lexer.
    return Lark(GRAMMAR, start=["any", "stray"], parser="lalr", lexer="basic")


def _check_size(query: str, tokens: Sequence[Token]) -> None:
    terms = [each for each in tokens if each.type in ("WORD", "PHRASE")]
    for some, most, what in [
        (terms, MOST_TERMS, "terms"),
        (tokens, MOST_TOKENS, "terms, operators and brackets"),
    ]:
        if len(some) > most:
            raise MalformedQuery(query, at(some[most]), f"An exact query may have {most} {what}.")


def _fault(read: Sequence[Token], met: Token) -> tuple[int, str]:
    """Give the place and the reason, from the tokens that were read and the one that could not follow."""
    last = read[-1] if read else None
    if met.type == "QUOTE":
        return at(met), "This quotation mark is never closed."
    if met.type == "SLOP":
        return at(met), MISPLACED[1][1]
    if last and last.type in OPERATORS:
        return at(last), f"{last} needs a word or a phrase after it."
    if met.type in OPERATORS:
        return at(met), f"{met} needs a word or a phrase before it."
    unclosed = []
    for token in read:
        if token.type == "OPEN":
            unclosed.append(token)
        elif token.type == "CLOSE":
            unclosed.pop()
    if met.type == "CLOSE":
        return (
            (at(unclosed[-1]), "These brackets are empty.")
            if unclosed
            else (at(met), "This bracket was never opened.")
        )
    return (at(unclosed[-1]), "This bracket is never closed.") if unclosed else (0, "The query has no words.")


def _expression(query: str, tree: Tree) -> Expression:
    tokens = [each for each in tree.children if isinstance(each, Token)]
    parts = [_expression(query, each) for each in tree.children if isinstance(each, Tree)]
    match tree.data:
        case "phrase":
            return _phrase(query, *tokens)
        case "group":
            return parts[0]
        case "absent":
            return Not(parts[0])
        case "all":
            return And(tuple(parts))
        case "any":
            return Or(tuple(parts))
    near = parts[0]
    for operator, part in zip(tokens, parts[1:], strict=True):
        if not (has_places(near) and has_places(part)):
            reason = "takes a word, a phrase in quotation marks, or several joined by OR, on each side."
            raise MalformedQuery(query, at(operator), f"{operator} {reason}")
        near = Near(near, _reach(query, operator), part)
    return near


def _reach(query: str, operator: Token) -> Reach:
    if not operator[1:].isdigit():
        return "s" if operator[1] in "sS" else "p"
    if not int(operator[1:]):
        raise MalformedQuery(query, at(operator), "Neighbouring words are /1 apart, so nothing is nearer.")
    return int(operator[1:])


def _phrase(query: str, token: Token, slop: Token | None = None) -> Phrase:
    for pattern, reason in MISPLACED if token.type == "WORD" else []:
        if found := pattern.search(token):
            raise MalformedQuery(query, at(token) + found.start(), reason)
    text = " ".join((token if token.type == "WORD" else token[1:-1]).split())
    if not (length := len(written_words(text))):
        raise MalformedQuery(query, at(token), "There is no word here.")
    if slop and length > MOST_WORDS_WITH_SLOP:
        raise MalformedQuery(query, at(slop), f"A ~ takes at most {MOST_WORDS_WITH_SLOP} words.")
    return Phrase(text, int(slop[1:]) if slop else None)
