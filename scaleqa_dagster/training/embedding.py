"""A batch's texts to vectors that can be back-propagated, with as little padding as the model allows."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from scaleqa_dagster.devices import Device
from scaleqa_dagster.text.tokens import unpadded_tokenizer
from scaleqa_dagster.training.packing import PackedModel, can_pack, pack

Embed = Callable[[Sequence[str], Sequence[str]], torch.Tensor]  # From texts, and the prompt of each.

GROUP_SIZE = {"cpu": 16, "mps": 32, "cuda": 48}
GPU_STEPS = {"width_step": 64, "rows_step": 2}  # A GPU prepares anew for each shape.


def embedder(model: SentenceTransformer, device: Device) -> Embed:
    """Make the function that embeds a batch: by sequence packing if it can, or else grouped by length."""
    return _packed(model, device) if can_pack(model) else partial(_by_prompt, model, device)


def _packed(model: SentenceTransformer, device: Device) -> Embed:
    network = PackedModel(model, device)
    tokenizer = unpadded_tokenizer(model.tokenizer, model.max_seq_length or 0)

    def embed(texts: Sequence[str], prompts: Sequence[str]) -> torch.Tensor:
        prompted = [prompt + text for prompt, text in zip(prompts, texts, strict=True)]
        tokens = [each.ids for each in tokenizer.encode_batch_fast(prompted)]
        planes = pack(tokens, **({} if device.kind == "cpu" else GPU_STEPS))
        return network(planes.to(model.device), len(texts))

    return embed


def _by_prompt(
    model: SentenceTransformer, device: Device, texts: Sequence[str], prompts: Sequence[str]
) -> torch.Tensor:
    """Run each prompt's texts apart, since some models leave the prompt's tokens out of their pooling."""
    places = {
        prompt: [at for at, own in enumerate(prompts) if own == prompt] for prompt in dict.fromkeys(prompts)
    }
    vectors = [_grouped(model, prompt, device, [texts[at] for at in places[prompt]]) for prompt in places]
    return torch.cat(vectors)[torch.tensor([at for own in places.values() for at in own]).argsort()]


def _grouped(model: SentenceTransformer, prompt: str, device: Device, texts: Sequence[str]) -> torch.Tensor:
    """Run texts of like length together, and restore their order."""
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
