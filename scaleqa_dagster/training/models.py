"""What a model is trained on, and what is kept of its training."""

from pydantic import BaseModel


class Triplet(BaseModel, frozen=True):
    anchor: str
    positive: str
    negative: str
    positive_score: float
    negative_score: float


class TrainingRecord(BaseModel, frozen=True):
    """Saved beside the weights as training.json."""

    asset: str
    method: str
    base: str
    prompt: str
    settings: dict[str, float]
    seed: int
    device: str
    judgments: int
    examples: int  # Triplets or pairs seen.
    seconds: float
    losses: list[float]
