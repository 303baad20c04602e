"""LeBSE's pairs: a citing passage with the judgment that it cites, or with another that cites the same."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.models import Edge
from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.training.models import Example
from scaleqa_dagster.training.triplets import words

# What an authority is cited for mostly follows its name, as a quotation.
CHARACTERS_BEFORE, CHARACTERS_AFTER = 100, 600
FEWEST_WORDS = 20
MOST_CONTAINMENT = 0.3  # Judges repeat their stock paragraphs, and a copy teaches and tests nothing.
PAIRS_AN_AUTHORITY = 30  # A leading case would else give thousands.
NAME = re.compile(r"\b[A-Z](?:[\w'’-]+|(?=\.))")


class CitingPassage(NamedTuple):
    """The masked text around one citation, with the authority and the judgment that cites it."""

    authority: str
    judgment: str
    text: str


def masked(text: str, names: Iterable[str | None] = ()) -> str:
    """Remove a text's citations and proper names, which would let a model match strings."""
    for citation in reversed(find_citations(text)):
        names = [*names, citation.name]
        text = f"{text[: citation.start]} {text[citation.end :]}"
    hidden = {word for name in names for word in words(name or "")}
    lawful = {word for statute in find_statutes(text) for word in words(statute.title)}

    def blank(match: re.Match[str]) -> str:
        word, before = match[0].casefold(), text[max(match.start() - 4, 0) : match.start()]
        opens_a_sentence = not before.strip() or bool(re.search(r"[a-z]{2}[.:]\s|[“\"\n]\s*$", before))
        return match[0] if word in lawful or (opens_a_sentence and word not in hidden) else ""

    return " ".join(word for word in NAME.sub(blank, text).split() if any(map(str.isalnum, word)))


def citing_passage(edge: Edge, text: str) -> CitingPassage:
    """Cut out and mask the text around a citation."""
    start = edge.start or 0
    around = text[max(start - CHARACTERS_BEFORE, 0) : start + CHARACTERS_AFTER]
    whole_words = around.partition(" ")[2].rpartition(" ")[0]
    return CitingPassage(edge.target, edge.source, masked(whole_words, [edge.name]))


def citation_pairs(passages: Iterable[CitingPassage], cited: Mapping[str, str], seed: int) -> list[Example]:
    """Pair each citing passage with the judgment that it cites, and with others that cite it.

    `cited` has the text that stands for each authority that is itself among the judgments.
    """
    by_authority = defaultdict(list)
    for passage in passages:
        if len(passage.text.split()) >= FEWEST_WORDS:
            by_authority[passage.authority].append(passage.text)
    examples = []
    for authority, texts in sorted(by_authority.items()):
        random.Random(f"{seed} {authority}").shuffle(texts)
        direct = [(text, cited[authority]) for text in texts if authority in cited]
        unlike = (
            pair for pair in [*direct, *_neighbours(texts)] if ngram_containment(*pair) < MOST_CONTAINMENT
        )
        examples += [Example(pair, authority) for pair in islice(unlike, PAIRS_AN_AUTHORITY)]
    return examples


def _neighbours(texts: list[str]) -> Iterator[tuple[str, str]]:
    """Each text with the next, then with the one after, and so on, as far as pairs are wanted."""
    for gap in range(1, min(len(texts), 4)):
        yield from zip(texts, texts[gap:], strict=False)
