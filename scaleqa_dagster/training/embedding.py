"""A batch's texts to vectors that can be back-propagated, with as little padding as the model allows."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from scaleqa_dagster.devices import Device
from scaleqa_dagster.text.tokens import unpadded_tokenizer
from scaleqa_dagster.training.packing import PackedModel, can_pack, pack

Embed = Callable[[Sequence[str]], torch.Tensor]

GROUP_SIZE = {"cpu": 16, "mps": 32, "cuda": 48}
GPU_STEPS = {"width_step": 64, "rows_step": 2}  # A GPU prepares anew for each shape.


def embedder(model: SentenceTransformer, prompt: str, device: Device) -> Embed:
    """Make the function that embeds a batch: by sequence packing if it can, or else grouped by length."""
    return _packed(model, prompt, device) if can_pack(model) else partial(_grouped, model, prompt, device)


def _packed(model: SentenceTransformer, prompt: str, device: Device) -> Embed:
    network = PackedModel(model, device)
    tokenizer = unpadded_tokenizer(model.tokenizer, model.max_seq_length or 0)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        tokens = [each.ids for each in tokenizer.encode_batch_fast([prompt + text for text in texts])]
        planes = pack(tokens, **({} if device.kind == "cpu" else GPU_STEPS))
        return network(planes.to(model.device), len(texts))

    return embed


def _grouped(model: SentenceTransformer, prompt: str, device: Device, texts: Sequence[str]) -> torch.Tensor:
    """Runs texts of like length together, and restores their order."""
    features = model.preprocess(list(texts), prompt=prompt)
    mask = features["attention_mask"]
    order = mask.sum(dim=1).argsort(stable=True)
    vectors = []
    for group in order.split(GROUP_SIZE[device.kind]):
        used = mask[group].any(dim=0)
        part = {
            name: value[group][:, used] if getattr(value, "shape", None) == mask.shape else value
            for name, value in features.items()
        }
        with device.autocast():
            vectors.append(model(batch_to_device(part, model.device))["sentence_embedding"])
    return torch.cat(vectors).float()[order.argsort()]
