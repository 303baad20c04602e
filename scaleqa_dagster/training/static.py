"""Tuning token vectors, so that a span lies nearer to its own judgment's other spans than to the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag, normalize

from scaleqa_dagster.progress import reporting
from scaleqa_dagster.settings import Static
from scaleqa_dagster.training.bm25 import idf
from scaleqa_dagster.training.losses import in_batch_loss
from scaleqa_dagster.training.models import recent_loss

QUERY_TOKENS = (20, 60)
PASSAGE_TOKENS = (40, 120)
TOKENS_A_PAIR = 20  # Drawing more pairs than this from a corpus learns it by heart.
HIDE_SHARED = 0.5  # How often the passage loses the query's tokens, so that other words must make the match.
TEMPERATURE = 20
MOST_DISTILLED = 60_000  # Of a multilingual vocabulary, only the corpus's tokens go through the transformer.


@torch.no_grad()
def distil(transformer: Any, used: np.ndarray) -> torch.Tensor:
    """Give each token's first vector: its input embedding plus the transformer's output for it alone."""
    inputs = transformer.auto_model.get_input_embeddings().weight
    # The special tokens before and after a text. A BERT has both, and a T5 only one after.
    word = transformer.tokenizer("a", return_special_tokens_mask=True, return_tensors="pt")
    frame, inside = word["input_ids"], torch.where(word["special_tokens_mask"][0] == 0)[0]
    chosen = torch.arange(len(inputs)) if len(inputs) <= MOST_DISTILLED else torch.from_numpy(used)
    outputs, batches = [], chosen.split(512)
    for tokens in reporting(batches, len(batches), "distilling token vectors, batch"):
        around = frame.repeat(len(tokens), 1)
        alone = torch.cat([around[:, : inside[0]], tokens[:, None], around[:, inside[-1] + 1 :]], dim=1)
        outputs.append(transformer.auto_model(input_ids=alone).last_hidden_state.mean(dim=1))
    before, after = (normalize(view - view.mean(dim=0)) for view in (inputs, torch.cat(outputs)))
    # Some encoders' input embeddings are narrower than their output.
    start = before if before.shape[1] == after.shape[1] else torch.zeros(len(inputs), after.shape[1])
    return normalize(start.index_add_(0, chosen, after))


def token_weights(passages: Sequence[np.ndarray], vocabulary: int) -> torch.Tensor:
    """Give each token's IDF over the passages, scaled to a mean of 1."""
    frequencies = np.bincount(
        np.concatenate([np.unique(tokens) for tokens in passages]), minlength=vocabulary
    )
    weights = idf(frequencies, len(passages))
    return torch.tensor(weights / weights.mean(), dtype=torch.float32)


def train_static(
    start: torch.Tensor, weights: torch.Tensor, judgments: Sequence[np.ndarray], settings: Static, seed: int
) -> tuple[np.ndarray, list[float]]:
    """Tune the token vectors. Give them with their weights multiplied in, and each step's loss."""
    random = np.random.default_rng(seed)
    size = min(settings.batch_size, len(judgments))
    steps = min(settings.steps, sum(map(len, judgments)) // (TOKENS_A_PAIR * size) + 1)
    # A token that the corpus lacks cannot move, so the optimiser is spared it.
    used = torch.from_numpy(np.flatnonzero(np.bincount(np.concatenate(judgments))))
    rows = torch.zeros(len(start), dtype=torch.int64).index_copy_(0, used, torch.arange(len(used)))
    vectors = torch.nn.Parameter(start[used])
    optimiser = torch.optim.Adam([vectors], lr=settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    losses: list[float] = []
    for _ in reporting(range(steps), steps, "training steps", lambda: recent_loss(losses)):
        # One pair a judgment, so that no negative comes from the query's own.
        pairs = [_pair(judgments[i], random) for i in random.choice(len(judgments), size, replace=False)]
        spans = [span for side in zip(*pairs, strict=True) for span in side]
        tokens, starts = torch.from_numpy(np.concatenate(spans)), np.cumsum([0, *map(len, spans[:-1])])
        sums = embedding_bag(
            rows[tokens], vectors, torch.from_numpy(starts), mode="sum", per_sample_weights=weights[tokens]
        )
        loss = in_batch_loss(sums[:size], sums[size:], TEMPERATURE)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    return (start.index_copy(0, used, vectors.detach()) * weights[:, None]).numpy(), losses


def _pair(tokens: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    query, passage = (_span(tokens, lengths, random) for lengths in (QUERY_TOKENS, PASSAGE_TOKENS))
    others = passage[~np.isin(passage, query, kind="table")]
    return query, others if len(others) and random.random() < HIDE_SHARED else passage


def _span(tokens: np.ndarray, lengths: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    length = int(random.integers(*lengths))
    start = random.integers(max(len(tokens) - length, 0) + 1)
    return tokens[start : start + length]
