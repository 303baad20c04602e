"""What a model is trained on, and what is kept of its training."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

Batch = list[tuple[str, ...]]  # Each example is its queries, their positive and perhaps a negative.

RECENT_STEPS = 10


class Triplet(BaseModel, frozen=True):
    """An anchor sentence with a positive and a negative, and their BM25 scores for it."""

    anchor: str
    positive: str
    negative: str
    positive_score: float
    negative_score: float


class Example(NamedTuple):
    """One training pair or triplet."""

    texts: tuple[str, ...]
    topic: str = ""  # Examples on one topic would be each other's false negatives.


class Plan(NamedTuple):
    """What a recipe gives to the training loop."""

    method: str
    batches: list[Batch]
    judgments: int
    prompt: str = ""  # The recipe's, which follows the base model's own prefixes.
    validation: Sequence[Batch] = ()  # Of the validation judgments. They are measured, and never learnt from.
    queries: int = 1  # How many of an example's first texts are queries.
    base_share: float = 0  # Of the base model's weights in the final ones.


class History(BaseModel):
    """The losses of a training so far."""

    losses: list[float] = []  # Of each step.
    validation: dict[int, float] = {}  # By the number of steps done.


class TrainingRecord(BaseModel, frozen=True):
    """How a model was trained. It is saved beside the weights as training.json."""

    asset: str
    method: str
    base: str
    prompt: str
    settings: dict[str, bool | int | float | str]
    seed: int
    device: str
    judgments: int
    examples: int  # Triplets or pairs seen.
    seconds: float
    losses: list[float]
    validation: dict[int, float] = {}  # The loss on validation judgments, by the number of steps done.


def recent_loss(losses: Sequence[float]) -> str:
    """Describe the mean loss of the last few steps, for a line of progress."""
    return f"loss {fmean(losses[-RECENT_STEPS:]):.3f}"
