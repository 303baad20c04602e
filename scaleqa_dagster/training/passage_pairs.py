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
# A rarer word is mostly a name or a misreading, which says nothing of the subject.
LEAST_DOCUMENT_FREQUENCY = 5
HARD_NEGATIVES = 10
HARD_NEGATIVE_SHARE = 0.25  # More made the model no better: a near judgment is often a right answer too.


class JudgmentMaterial(NamedTuple):
    """The texts of one judgment that pairs are drawn from."""

    sentences: list[str]
    written: list[tuple[str, str]]  # A language model's questions, each with its snippet.


def passage_batches(
    judgments: Sequence[JudgmentMaterial], like_with_like: bool, size: int, epochs: int, steps: int, seed: int
) -> list[Batch]:
    """Draw batches of pairs, one pair from each judgment in the batch.

    Some judgments come with one of those most like them, as a hard negative that costs no extra text.
    """
    if (size := min(size, len(judgments))) < 2:
        return []
    planned = epochs * sum(len(each.sentences) for each in judgments) // (SENTENCES_A_PAIR * size) + 1
    texts = [" ".join(each.sentences) for each in judgments]
    nearest_to, specificity = _hard_negative_finder(texts), _specificity_measure(texts)
    draws = random.Random(seed)
    batches = []
    for _ in range(min(planned, steps or planned)):
        firsts = draws.sample(range(len(judgments)), size)
        negatives = [
            draws.choice(nearest) for nearest in nearest_to(firsts[: ceil(size * HARD_NEGATIVE_SHARE)])
        ]
        chosen = list(dict.fromkeys([*negatives, *firsts]))[:size]
        batch: Batch = []
        used: set[tuple[str, ...]] = set()
        for number in chosen:
            pair = _pair(judgments[number], like_with_like, specificity, draws)
            if used.isdisjoint(marks := set(map(words, pair))):
                batch.append(pair)
                used |= marks
        batches.append(batch)
    return [batch for batch in batches if len(batch) > 1]


def _pair(
    judgment: JudgmentMaterial,
    like_with_like: bool,
    specificity: Callable[[str], float],
    draws: random.Random,
) -> tuple[str, str]:
    if len(judgment.written) > 1 and draws.random() < 0.5:
        (question, snippet), (another, _) = draws.sample(judgment.written, 2)
        return question, another if like_with_like else snippet
    others = list(judgment.sentences)

    def take_a_telling_sentence() -> str:
        place = max(draws.sample(range(len(others)), ANCHOR_CANDIDATES), key=lambda i: specificity(others[i]))
        return " ".join(others.pop(place).split()[:ANCHOR_WORDS])

    anchor = take_a_telling_sentence()
    if like_with_like:
        return anchor, take_a_telling_sentence()
    start = draws.randrange(len(others) - 2)
    return anchor, " ".join(others[start : start + PASSAGE_SENTENCES])


def _hard_negative_finder(texts: Sequence[str]) -> Callable[[list[int]], list[list[int]]]:
    weights = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    by_word = weights.T.tocsr()

    def nearest_to(numbers: list[int]) -> list[list[int]]:
        cosines = (weights[numbers] @ by_word).toarray()
        cosines[np.arange(len(numbers)), numbers] = -1
        return np.argsort(-cosines, kind="stable")[:, : min(HARD_NEGATIVES, len(texts) - 1)].tolist()

    return nearest_to


def _specificity_measure(texts: Sequence[str]) -> Callable[[str], float]:
    """Make a measure of a sentence's mean IDF. "The appeal is dismissed with costs" scores low."""
    frequencies = Counter(word for text in texts for word in set(words(text)))

    def specificity(sentence: str) -> float:
        own = sorted(set(words(sentence)))
        telling = (word for word in own if word.isalpha() and frequencies[word] >= LEAST_DOCUMENT_FREQUENCY)
        return sum(log(len(texts) / frequencies[word]) for word in telling) / (len(own) + 8)

    return specificity
