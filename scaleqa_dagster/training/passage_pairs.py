"""The default recipe, an inverse cloze task: a few words must find the passage that they came from."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import log
from typing import NamedTuple

from scaleqa_dagster.training.models import Batch
from scaleqa_dagster.training.triplets import words

FEWEST_SENTENCES = 2
PASSAGES_TOGETHER = 4  # Of one judgment in a batch. As each other's negatives, they must be told apart.
QUERIES = 2  # To a passage. They are short, so the second costs little.
QUERY_WORDS = (8, 24)
# How often a query's words leave its passage, so that meaning must make the match and not wording alone.
CLOZE_SHARE = 0.5
WORD_DROPOUT = 0.1
QUESTION_WORDS = 32  # The length of a positive where like is matched with like.
WORDS_A_TOKEN = 0.75
# A rarer word is mostly a name or a misreading, which says nothing of the subject.
LEAST_DOCUMENT_FREQUENCY = 5


class Passage(NamedTuple):
    """The running text of one passage."""

    sentences: list[str]
    question: str | None = None  # A language model's.


def passage_batches(
    judgments: Sequence[Sequence[Passage]],
    like_with_like: bool,
    tokens: int,
    size: int,
    epochs: int,
    steps: int,
    seed: int,
) -> list[Batch]:
    """Draw batches of examples, each of QUERIES queries and then their passage, of about `tokens` at most.

    An epoch takes each passage once. With `steps` at 0, all the epochs run.
    """
    draws, specificity = random.Random(seed), _specificity_measure(judgments)
    size, length = min(size, sum(map(len, judgments))), int(tokens * WORDS_A_TOKEN)
    examples = (
        _example(passage, like_with_like, length, specificity, draws)
        for _ in range(epochs)
        for passage in _shuffled(judgments, draws)
    )
    return list(islice(_without_repeats(examples, size), steps or None))


def _shuffled(judgments: Sequence[Sequence[Passage]], draws: random.Random) -> Iterator[Passage]:
    """Yield every passage, in runs of one judgment's."""
    mixed = [draws.sample(passages, len(passages)) for passages in judgments]
    runs = [own[at : at + PASSAGES_TOGETHER] for own in mixed for at in range(0, len(own), PASSAGES_TOGETHER)]
    return (passage for run in draws.sample(runs, len(runs)) for passage in run)


def _without_repeats(examples: Iterator[tuple[str, ...]], size: int) -> Iterator[Batch]:
    """Fill batches, and pass over an example that repeats a text of its batch."""
    batch: Batch = []
    used: set[tuple[str, ...]] = set()
    for example in examples:
        if used.isdisjoint(marks := set(map(words, example))):
            batch.append(example)
            used |= marks
        if len(batch) == size > 1:
            yield batch
            batch, used = [], set()
    if len(batch) > max(size // 3, 1):  # With fewer negatives, the step would be mostly noise.
        yield batch


def _example(
    passage: Passage,
    like_with_like: bool,
    length: int,
    specificity: Callable[[str], float],
    draws: random.Random,
) -> tuple[str, ...]:
    window = _window(passage.sentences, min(length, QUESTION_WORDS) if like_with_like else length, draws)
    telling = sorted(window, key=lambda sentence: -specificity(sentence) * draws.uniform(0.5, 1))
    text, queries = " ".join(window), []
    for sentence in (telling * QUERIES)[:QUERIES]:
        own, count = sentence.split(), draws.randint(*QUERY_WORDS)
        span = own[(start := draws.randint(0, max(len(own) - count, 0))) : start + count]
        rest = text.replace(" ".join(span), "").split()
        if draws.random() < CLOZE_SHARE and len(rest) >= QUERY_WORDS[0]:
            text = " ".join(rest)
        queries.append(" ".join([word for word in span if draws.random() >= WORD_DROPOUT] or span))
    if not passage.question:
        return *queries, text
    if like_with_like:
        return *queries, passage.question
    return passage.question, *queries[1:], " ".join(passage.sentences)


def _window(sentences: Sequence[str], length: int, draws: random.Random) -> list[str]:
    """Draw a run of sentences that has `length` words if the passage does, with the last cut to fit."""
    split = [sentence.split() for sentence in sentences]
    starts = [at for at in range(len(split)) if sum(map(len, split[at:])) >= length]
    window: list[str] = []
    for own in split[draws.choice(starts or [0]) :]:
        if not window or length >= min(len(own), QUERY_WORDS[0]):
            window.append(" ".join(own[:length]))
        length -= len(own)
    return window


def _specificity_measure(judgments: Sequence[Sequence[Passage]]) -> Callable[[str], float]:
    """Make a measure of a sentence's mean IDF. "The appeal is dismissed with costs" scores low."""
    texts = (" ".join(each for passage in passages for each in passage.sentences) for passages in judgments)
    frequencies = Counter(word for text in texts for word in set(words(text)))

    def specificity(sentence: str) -> float:
        own = sorted(set(words(sentence)))
        telling = (word for word in own if word.isalpha() and frequencies[word] >= LEAST_DOCUMENT_FREQUENCY)
        return sum(log(len(judgments) / frequencies[word]) for word in telling) / (len(own) + 8)

    return specificity
