"""Translating a query into English search terms, with the lexicon and the glossaries."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from scaleqa_dagster.retrieval.lexical import stems
from scaleqa_dagster.retrieval.translation.glossary import Glossary, built_in_glossary
from scaleqa_dagster.retrieval.translation.lexicon import Lexicon
from scaleqa_dagster.retrieval.translation.models import Origin, Term
from scaleqa_dagster.retrieval.translation.pieces import Piece, Run
from scaleqa_dagster.retrieval.translation.vocabulary import FUNCTION_WORDS

MOST_FROM_AN_ENTRY = 3
GLOSSARY_REPEATS = 2  # Chosen on the development questions of docs/results.md.
# For a word that it does not know, the encoder gives terms that only sound alike, and at a lower cosine.
LEAST_COSINE_BESIDE_A_GLOSSARY = 0.8

Runs = dict[int, list[str]]  # Each run's words, by its place among the pieces.


class Candidate(NamedTuple):
    """An English term for some words of one run."""

    piece: int
    start: int
    end: int
    english: str
    score: float
    origin: Origin

    def covers(self, piece: int, start: int, end: int) -> bool:
        """Say whether it stands for all of these words."""
        return piece == self.piece and self.start <= start and end <= self.end

    def written(self, runs: Runs) -> list[str]:
        """Give the words of the query that it stands for."""
        return runs[self.piece][self.start : self.end]


class WordByWord(NamedTuple):
    """A query as English search terms."""

    searched: str
    terms: list[Term]
    untranslated: list[str]  # The words for which no English was found, other than function words.


def translate_words(
    pieces: Sequence[Piece], lexicon: Lexicon, glossary: Glossary | None, most_words: float = inf
) -> WordByWord:
    """Put English terms in place of each run, up to `most_words` of the best, and keep the other pieces.

    The glossaries' legal terms are the surest and say most of the subject, so they are repeated for weight.
    """
    runs = _runs(pieces)
    listed = _from_glossaries(runs, glossary)
    near, function_words = _from_lexicon(runs, lexicon, listed)
    chosen = _best(listed + near, most_words)
    again = [
        each for each in chosen if each.origin != "lexicon" and _is_legal_term(each, runs)
    ] * GLOSSARY_REPEATS
    if sum(len(each.english.split()) for each in chosen + again) > most_words:
        again = []
    parts = [
        part
        for at, piece in enumerate(pieces)
        for part in ([piece] if isinstance(piece, str) else [e.english for e in chosen if e.piece == at])
    ]
    understood = function_words | {word for each in listed + near for word in each.written(runs)}
    return WordByWord(
        ", ".join([*parts, *(each.english for each in again)]),
        _as_terms(runs, chosen),
        list(dict.fromkeys(word for run in runs.values() for word in run if word not in understood)),
    )


def glossary_terms(pieces: Sequence[Piece], glossary: Glossary | None) -> list[Term]:
    """Give the terms of the query that the built-in glossary has, and the user's."""
    runs = _runs(pieces)
    return _as_terms(runs, _from_glossaries(runs, glossary))


def _is_legal_term(candidate: Candidate, runs: Runs) -> bool:
    """Say whether it is a phrase or a built-in term. A large glossary has everyday words too."""
    written = candidate.written(runs)
    return len(written) > 1 or any(built_in_glossary().find(written))


def _runs(pieces: Sequence[Piece]) -> Runs:
    return {at: piece.words for at, piece in enumerate(pieces) if isinstance(piece, Run)}


def _as_terms(runs: Runs, candidates: Sequence[Candidate]) -> list[Term]:
    terms: dict[tuple[str, Origin], list[str]] = {}
    for each in candidates:
        terms.setdefault((" ".join(each.written(runs)), each.origin), []).append(each.english)
    return [
        Term(written=written, english=english, origin=origin) for (written, origin), english in terms.items()
    ]


def _from_glossaries(runs: Runs, glossary: Glossary | None) -> list[Candidate]:
    own = _from_glossary(runs, glossary, "glossary") if glossary else []
    return [*_from_glossary(runs, built_in_glossary(), "built-in"), *own]


def _from_glossary(runs: Runs, glossary: Glossary, origin: Origin) -> Iterator[Candidate]:
    for piece, run in runs.items():
        for start, end, english in glossary.find(run):
            for each in english[:MOST_FROM_AN_ENTRY]:
                if not FUNCTION_WORDS.issuperset(each.split()):
                    yield Candidate(piece, start, end, each, inf, origin)


def _from_lexicon(
    runs: Runs, lexicon: Lexicon, listed: Sequence[Candidate]
) -> tuple[list[Candidate], set[str]]:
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
        Candidate(*span, neighbour.english, neighbour.score, "lexicon")
        for span, text in spans.items()
        for neighbour in nearest[text] or []
        if neighbour.cosine >= LEAST_COSINE_BESIDE_A_GLOSSARY
        or not any(each.covers(*span) for each in listed)
    ]
    return candidates, {text for text in texts if nearest[text] is None}


def _best(candidates: Sequence[Candidate], most_words: float) -> list[Candidate]:
    """Give each term once, in the query's order. Every word gets its first term before any gets a second."""
    ranks: dict[tuple[int, int, int], int] = {}
    ranked = []
    for each in candidates:
        ranks[each[:3]] = rank = ranks.get(each[:3], -1) + 1
        ranked.append((rank, -each.score, each))
    chosen: dict[tuple[str, ...], Candidate] = {}
    for *_, each in sorted(ranked):
        key, length = tuple(stems(each.english)), len(each.english.split())
        if key not in chosen and length <= most_words:
            chosen[key] = each
            most_words -= length
    return sorted(
        chosen.values(), key=lambda each: (each.piece, each.start, each.origin == "lexicon", each.end)
    )
