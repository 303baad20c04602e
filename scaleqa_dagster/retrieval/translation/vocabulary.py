"""The corpus's English words and two-word phrases that a question may be translated into."""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import count

import numpy as np

from scaleqa_dagster.law.patterns import word_set
from scaleqa_dagster.retrieval.lexical import STOP_WORDS

MOST_WORDS = 9000
MOST_PHRASES = 8000
# A word outside the dictionary must be common. The rare ones are names, Latin and misreadings, which a
# multilingual encoder takes for words of other languages.
LEAST_SHARE, FEWEST_JUDGMENTS, SHORTEST_UNKNOWN = 0.0125, 3, 5
LEAST_LIFT = 20  # How many times as often as by chance a phrase's words must meet.
FUNCTION_WORDS = STOP_WORDS | word_set(
    "me my mine myself we us our ours you your he him his himself she her hers herself its itself them",
    "themselves who whom whose which what when where why how whether am were been being has have had having",
    "do does did done doing can could may might must shall should would from about so than those also only",
    "some someone somebody anyone anybody any one want wants",
)


def choose_terms(judgments: Iterable[str], dictionary: Container[str]) -> dict[str, int]:
    """Give the commonest words and collocations, each with its document frequency.

    Each judgment is given as lower-case words with single spaces.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    texts = [np.array([numbers[word] for word in text.split()], np.int32) for text in judgments]
    words = list(numbers)
    if not words:
        return {}
    occurrences = np.bincount(np.concatenate(texts))
    frequencies = np.bincount(np.concatenate([np.unique(text) for text in texts]))
    common = max(FEWEST_JUDGMENTS, LEAST_SHARE * len(texts))

    def is_english(number: int) -> bool:
        word = words[number]
        is_known = word in FUNCTION_WORDS or (word in dictionary and len(word) > 2)
        is_common = frequencies[number] >= common and len(word) >= SHORTEST_UNKNOWN
        return word.isascii() and word.isalpha() and (is_known or is_common)

    chosen = [at for at in np.argsort(-frequencies, kind="stable") if is_english(at)][:MOST_WORDS]
    is_content = np.zeros(len(words), bool)
    is_content[[at for at in chosen if words[at] not in FUNCTION_WORDS]] = True
    terms = {words[at]: int(frequencies[at]) for at in chosen}
    for first, second, frequency in _collocations(texts, is_content, occurrences):
        terms[f"{words[first]} {words[second]}"] = int(frequency)
    return terms


def _collocations(texts: list[np.ndarray], is_content: np.ndarray, occurrences: np.ndarray) -> np.ndarray:
    """Give the commonest bigrams of high pointwise mutual information, as rows of two words and a count."""
    size = len(occurrences)
    bigrams = [
        np.unique(
            (text[:-1].astype(np.int64) * size + text[1:])[is_content[text[:-1]] & is_content[text[1:]]]
        )
        for text in texts
    ]
    codes, frequencies = np.unique(np.concatenate(bigrams), return_counts=True)
    first, second = np.divmod(codes, size)
    lift = frequencies * (occurrences.sum() / occurrences[first]) / occurrences[second]
    kept = np.flatnonzero((frequencies > 1) & (lift > LEAST_LIFT))
    best = kept[np.argsort(-frequencies[kept], kind="stable")[:MOST_PHRASES]]
    return np.column_stack([first, second, frequencies])[best]
