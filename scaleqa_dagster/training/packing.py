"""Sequence packing: several texts to a row, each attending only to itself, so that little is padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.devices import Device


def can_pack(model: SentenceTransformer) -> bool:
    """Say whether the model is a BERT, as every preset's is. Others number positions in their own ways."""
    transformer: Any = model[0]
    return transformer.auto_model.config.model_type == "bert" and getattr(model[1], "include_prompt", False)


def pack(texts: Sequence[list[int]], width_step: int = 1, rows_step: int = 1) -> torch.Tensor:
    """Pack texts into three planes of rows: each place's token, its position, and its text's number.

    Padding belongs to one more text, after the last. The steps round the shape up, to make fewer shapes.
    """
    width = _rounded_up(max(map(len, texts)), width_step)
    filled: list[int] = []
    places = []
    for number in sorted(range(len(texts)), key=lambda number: -len(texts[number])):
        length = len(texts[number])
        row = next((row for row, used in enumerate(filled) if used + length <= width), len(filled))
        if row == len(filled):
            filled.append(0)
        places.append((number, row, slice(filled[row], filled[row] + length)))
        filled[row] += length
    tokens, positions, owners = planes = np.zeros((3, _rounded_up(len(filled), rows_step), width), np.int64)
    owners[:], counting = len(texts), np.arange(width)
    for number, row, span in places:
        tokens[row, span], owners[row, span] = texts[number], number
        positions[row, span] = counting[: len(texts[number])]
    return torch.from_numpy(planes)


class PackedModel(torch.nn.Module):
    """A BERT with its pooling, run on packed rows. It shares the model's weights."""

    def __init__(self, model: SentenceTransformer, device: Device) -> None:
        super().__init__()
        self.device = device
        transformer, *pooling = model
        bert: Any = transformer.auto_model
        # On a CPU, the fused attention's backward pass in bf16 is slower than plain matrix products.
        self.is_eager = device == Device("cpu", "bf16")
        bert.set_attn_implementation("eager" if self.is_eager else "sdpa")
        self.embeddings, self.encoder = bert.embeddings, bert.encoder
        self.pooling = torch.nn.Sequential(*pooling)

    def forward(self, planes: torch.Tensor, count: int) -> torch.Tensor:
        """Give the vectors of the `count` texts that were packed, in their first order."""
        tokens, positions, owners = planes
        same_text = owners[:, None, :, None] == owners[:, None, None, :]
        mask = torch.where(same_text, 0, -torch.inf).bfloat16() if self.is_eager else same_text
        with self.device.autocast():
            embedded = self.embeddings(tokens, torch.zeros_like(tokens), positions)
            hidden = self.encoder(embedded, mask).last_hidden_state.float()

        def one_text_a_row(values: torch.Tensor) -> torch.Tensor:
            rows = values.new_zeros(count + 1, *values.shape[1:])
            return rows.index_put_((owners, positions), values)[:count]

        features = {
            "token_embeddings": one_text_a_row(hidden),
            "attention_mask": one_text_a_row(torch.ones_like(tokens)),
        }
        return self.pooling(features)["sentence_embedding"]


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step
