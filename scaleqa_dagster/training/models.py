"""What a model is trained on, and what is kept of its training."""

from typing import NamedTuple

from pydantic import BaseModel

Batch = list[tuple[str, ...]]  # Anchors, each with its positive and perhaps a negative.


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
    prompt: str = ""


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
