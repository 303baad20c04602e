"""The default recipe: a sentence must find other words of its own judgment among those of other judgments."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil, log
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from scaleqa_dagster.training.models import Batch
from scaleqa_dagster.training.triplets import words

FEWEST_SENTENCES = 4
SENTENCES_A_PAIR = 6  # An epoch draws about one pair for each passage of the corpus.
PASSAGE_SENTENCES = 8  # More than the loop reads: it cuts the passage at training.max_tokens.
ANCHOR_WORDS = 32
ANCHOR_CANDIDATES = 3
FEWEST_HOLDERS = 5  # A rarer word is mostly a name or a misreading, which says nothing of the subject.
RIVALS = 10
RIVAL_SHARE = 0.25  # More made the model no better: a near judgment is often a right answer too.


class Material(NamedTuple):
    """What one judgment offers."""

    sentences: list[str]
    written: list[tuple[str, str]]  # A language model's questions, each with its snippet.


def passage_batches(
    judgments: Sequence[Material], like_with_like: bool, size: int, epochs: int, steps: int, seed: int
) -> list[Batch]:
    """Some judgments come with one of those most like it, as a hard negative that costs no extra text."""
    size = min(size, len(judgments))
    planned = epochs * sum(len(each.sentences) for each in judgments) // (SENTENCES_A_PAIR * size) + 1
    texts = [" ".join(each.sentences) for each in judgments]
    rivals_of, substance = _rival_finder(texts), _substance_measure(texts)
    draws = random.Random(seed)
    batches = []
    for _ in range(min(planned, steps or planned)):
        firsts = draws.sample(range(len(judgments)), size)
        rivals = [draws.choice(rivals) for rivals in rivals_of(firsts[: ceil(size * RIVAL_SHARE)])]
        chosen = list(dict.fromkeys([*rivals, *firsts]))[:size]
        batch: Batch = []
        used: set[tuple[str, ...]] = set()
        for number in chosen:
            pair = _pair(judgments[number], like_with_like, substance, draws)
            if used.isdisjoint(marks := set(map(words, pair))):
                batch.append(pair)
                used |= marks
        batches.append(batch)
    return [batch for batch in batches if len(batch) > 1]


def _pair(
    judgment: Material, like_with_like: bool, substance: Callable[[str], float], draws: random.Random
) -> tuple[str, str]:
    if len(judgment.written) > 1 and draws.random() < 0.5:
        (question, snippet), (another, _) = draws.sample(judgment.written, 2)
        return question, another if like_with_like else snippet
    others = list(judgment.sentences)

    def take_a_telling_sentence() -> str:
        place = max(draws.sample(range(len(others)), ANCHOR_CANDIDATES), key=lambda i: substance(others[i]))
        return " ".join(others.pop(place).split()[:ANCHOR_WORDS])

    anchor = take_a_telling_sentence()
    if like_with_like:
        return anchor, take_a_telling_sentence()
    start = draws.randrange(len(others) - 2)
    return anchor, " ".join(others[start : start + PASSAGE_SENTENCES])


def _rival_finder(texts: Sequence[str]) -> Callable[[list[int]], list[list[int]]]:
    weights = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    by_word = weights.T.tocsr()

    def rivals_of(numbers: list[int]) -> list[list[int]]:
        cosines = (weights[numbers] @ by_word).toarray()
        cosines[np.arange(len(numbers)), numbers] = -1
        return np.argsort(-cosines, kind="stable")[:, : min(RIVALS, len(texts) - 1)].tolist()

    return rivals_of


def _substance_measure(texts: Sequence[str]) -> Callable[[str], float]:
    """Low for "The appeal is dismissed with costs", which could find no judgment in particular."""
    holders = Counter(word for text in texts for word in set(words(text)))

    def substance(sentence: str) -> float:
        own = sorted(set(words(sentence)))
        telling = (word for word in own if word.isalpha() and holders[word] >= FEWEST_HOLDERS)
        return sum(log(len(texts) / holders[word]) for word in telling) / (len(own) + 8)

    return substance
