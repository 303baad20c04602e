"""Translating a query into English search terms, with the lexicon and a glossary."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.translation.glossary import Glossary
from scaleqa_dagster.retrieval.translation.lexicon import Lexicon
from scaleqa_dagster.retrieval.translation.models import Origin, Term
from scaleqa_dagster.retrieval.translation.pieces import Piece, Run
from scaleqa_dagster.retrieval.translation.vocabulary import FUNCTION_WORDS

MOST_FROM_AN_ENTRY = 3


class Candidate(NamedTuple):
    """An English term for some words of one run."""

    piece: int
    start: int
    end: int
    english: str
    score: float
    origin: Origin


class WordByWord(NamedTuple):
    """A query as English search terms."""

    searched: str
    terms: list[Term]
    untranslated: list[str]  # The words for which no English was found, other than function words.


def translate_words(
    pieces: Sequence[Piece], lexicon: Lexicon | None, glossary: Glossary | None, most_words: float = inf
) -> WordByWord:
    """Put English terms in place of each run, up to `most_words` of the best, and keep the other pieces."""
    runs = {at: piece.words for at, piece in enumerate(pieces) if isinstance(piece, Run)}
    candidates = list(_from_glossary(runs, glossary)) if glossary else []
    near, function_words = _from_lexicon(runs, lexicon) if lexicon else ([], set())
    candidates += near
    chosen = sorted(_best(candidates, most_words), key=lambda each: each[:3])
    terms: dict[tuple[str, Origin], list[str]] = {}
    for each in chosen:
        terms.setdefault((" ".join(runs[each.piece][each.start : each.end]), each.origin), []).append(
            each.english
        )
    parts = [
        part
        for at, piece in enumerate(pieces)
        for part in ([piece] if isinstance(piece, str) else [e.english for e in chosen if e.piece == at])
    ]
    understood = function_words | {
        word for each in candidates for word in runs[each.piece][each.start : each.end]
    }
    return WordByWord(
        ", ".join(parts),
        [
            Term(written=written, english=english, origin=origin)
            for (written, origin), english in terms.items()
        ],
        list(dict.fromkeys(word for run in runs.values() for word in run if word not in understood)),
    )


def _from_glossary(runs: dict[int, list[str]], glossary: Glossary) -> Iterator[Candidate]:
    for piece, run in runs.items():
        for start, end, english in glossary.find(run):
            for each in english[:MOST_FROM_AN_ENTRY]:
                if not FUNCTION_WORDS.issuperset(each.split()):
                    yield Candidate(piece, start, end, each, inf, "glossary")


def _from_lexicon(runs: dict[int, list[str]], lexicon: Lexicon) -> tuple[list[Candidate], set[str]]:
    """Look up each word and each pair of neighbours, and tell which of the words are function words."""
    spans = {
        (piece, start, end): " ".join(run[start:end])
        for piece, run in runs.items()
        for start in range(len(run))
        for end in range(start + 1, min(start + 2, len(run)) + 1)
    }
    texts = list(dict.fromkeys(spans.values()))
    nearest = dict(zip(texts, lexicon.nearest(texts), strict=True)) if texts else {}
    candidates = [
        Candidate(*span, *neighbour, "lexicon")
        for span, text in spans.items()
        for neighbour in nearest[text] or []
    ]
    return candidates, {text for text in texts if nearest[text] is None}


def _best(candidates: Sequence[Candidate], most_words: float) -> Iterator[Candidate]:
    """Yield each term once. Where not all fit, every word gets its first term before any gets a second."""
    ranks: dict[tuple[int, int, int], int] = {}
    ranked = []
    for each in candidates:
        ranks[each[:3]] = rank = ranks.get(each[:3], -1) + 1
        ranked.append((rank, -each.score, each))
    seen = set()
    for *_, each in sorted(ranked):
        key, length = tuple(stems(each.english)), len(each.english.split())
        if key not in seen and length <= most_words:
            seen.add(key)
            most_words -= length
            yield each
