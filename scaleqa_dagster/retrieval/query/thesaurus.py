"""Query expansion by a thesaurus, so that "Can a drunk man steal?" also finds "intoxication" and "theft"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scaleqa_dagster.retrieval.lexical import stem, words

THESAURUS = Path(__file__).with_name("thesaurus.txt")
PASSED_OVER = frozenset(words("a an the his her its their my our your him them me 's"))
SHORT_SYLLABLE = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")
TYPED_WEIGHT = 2  # How many times the typed words count for, beside the added ones.

Entry = tuple[list[set[str]], list[str]]  # The forms of a phrase's later words, and the words that it adds.


def expand_query(query: str) -> str:
    """Add the legal terms for a query's everyday words. A query with none comes back as it is."""
    terms = legal_terms(query)
    return " ".join([query] * TYPED_WEIGHT + terms) if terms else query


def legal_terms(query: str) -> list[str]:
    """List the words that judgments use for what the query says, unless it has them already."""
    found = dict.fromkeys(term for _, terms in find_phrases(query) for term in terms)
    own = set(map(stem, words(query)))
    return [term for term in found if stem(term) not in own]


def find_phrases(query: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the words of each phrase of the thesaurus that the query has, with its legal terms."""
    typed, entries = _telling_words(query), _entries()
    for start, word in enumerate(typed, start=1):
        for rest, terms in entries.get(word, ()):
            following = typed[start : start + len(rest)]
            if len(following) == len(rest) and all(map(set.__contains__, rest, following)):
                yield [word, *following], terms


@cache
def _entries() -> dict[str, list[Entry]]:
    """Read the thesaurus, and file each phrase under every form of its first word."""
    entries = defaultdict(list)
    for line in THESAURUS.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            phrases, terms = line.split(":")
            for phrase in phrases.split(","):
                first, *rest = map(_inflections, _telling_words(phrase))
                entry = rest, words(terms)
                for form in first:
                    entries[form].append(entry)
    return entries


def _telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in PASSED_OVER]


def _inflections(word: str) -> set[str]:
    """Give a word's regular forms. A stemmer would also take "important" for "import"."""
    if word.endswith("e"):
        return {word, f"{word}s", f"{word}d", f"{word[:-1]}ing"}
    if re.search("[^aeiou]y$", word):
        return {word, f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"}
    # "Cared" is no form of "car", but "murdered" is one of "murder", and "travelled" of "travel".
    roots = [word + word[-1], *([] if SHORT_SYLLABLE.fullmatch(word) else [word])]
    plural = f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{word}s"
    return {word, plural, *(root + ending for root in roots for ending in ("ed", "ing"))}
