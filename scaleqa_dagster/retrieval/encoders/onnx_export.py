"""Exporting a transformer to ONNX with 8-bit weights, which a CPU runs two to three times as fast."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scaleqa_dagster.errors import UserError, first_line
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.retrieval.encoders.onnx_model import GRAPH_FILE, ONNX_FOLDER, OnnxModel
from scaleqa_dagster.retrieval.encoders.pretrained import (
    check_whole,
    load_model,
    longest_input,
    name_or_cached_folder,
)
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.text.tokens import unpadded_tokenizer

LEAST_COSINE = 0.98
MOST_LOGIT_ERROR = 1
RERANKED_TOKENS = 300
WEIGHTS_FILE = f"{GRAPH_FILE}.data"  # As the quantisers name it. Only a model over 2 GiB has one.
PROBES = [
    "Who must prove title?",
    "The appeal is dismissed with costs, since notice was not given within the time that section 754 allows.",
    "A co-owner's possession is that of all. " * 12 + "It cannot become adverse without an ouster. " * 12,
]

log = logging.getLogger(__name__)


class _Embedding(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, type_ids: torch.Tensor) -> torch.Tensor:
        return self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]


class _Relevance(_Embedding):
    def forward(self, ids: torch.Tensor, type_ids: torch.Tensor) -> torch.Tensor:
        has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        return self.model(ids, **({"token_type_ids": type_ids} if has_types else {})).logits


def export_encoder(folder: Path) -> None:
    """Write an encoder's ONNX form inside its folder.

    Any model may be named as the base, so one that exports badly is left to PyTorch.
    """
    model: Any = load_model(folder)
    # With the prompt, since a model may leave its tokens out of the pooling, which the ONNX form cannot.
    prompt = model.prompts["query"]
    expected = model.encode(PROBES, prompt=prompt, normalize_embeddings=True)

    def agrees(exported: OnnxModel) -> bool:
        vectors = l2_normalize(exported.run([prompt + probe for probe in PROBES]))
        return (vectors * expected).sum(axis=1).min() >= LEAST_COSINE

    try:
        model[0].auto_model.set_attn_implementation("eager")
        _drop_padding_mask(model[0].auto_model)
        _export(_Embedding(model), model.tokenizer, model.max_seq_length, agrees, folder / ONNX_FOLDER)
    except Exception as error:  # ONNX Runtime's errors have no other base class.
        log.info("%s runs in PyTorch, which is slower: %s", folder.name, first_line(error))


def export_reranker(name: str, folder: Path) -> None:
    """Fetch the named cross-encoder, and write its ONNX form inside the folder."""
    pairs = [(PROBES[0], probe) for probe in PROBES]
    try:
        source = name_or_cached_folder(name)
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        model = AutoModelForSequenceClassification.from_pretrained(
            source, attn_implementation="eager", dtype=torch.float32, trust_remote_code=False
        )
        if model.config.num_labels != 1:
            raise ValueError("it is not a cross-encoder that gives one score")
        check_whole(model, tokenizer)
        with torch.no_grad():
            expected = model(**tokenizer(pairs, padding=True, return_tensors="pt")).logits.numpy()

        def agrees(exported: OnnxModel) -> bool:
            return abs(exported.run(pairs) - expected).max() <= MOST_LOGIT_ERROR

        _drop_padding_mask(model)
        _export(
            _Relevance(model), tokenizer, longest_input(model, RERANKED_TOKENS), agrees, folder / ONNX_FOLDER
        )
    except Exception as error:  # ONNX Runtime's errors have no other base class.
        raise UserError(f"Cannot load '{name}' (serving.reranker names it): {first_line(error)}") from error


def _drop_padding_mask(network: Any) -> None:
    """Spare a BERT adding a mask of zeros in each layer: an ONNX model's texts are never padded."""
    if network.config.model_type == "bert":
        network.base_model.encoder.register_forward_pre_hook(
            lambda _, given, named: (given, named | {"attention_mask": None}), with_kwargs=True
        )


def _export(
    network: torch.nn.Module,
    tokenizer: Any,
    length: int,
    agrees: Callable[[OnnxModel], bool],
    target: Path,
) -> None:
    plain = unpadded_tokenizer(tokenizer, length)
    ids, names = torch.tensor([plain.encode(PROBES[0]).ids]), ["ids", "type_ids"]
    with atomic_path(target) as folder, _quiet():
        exact, axes = folder / "exact" / GRAPH_FILE, {name: {1: "tokens"} for name in names}
        exact.parent.mkdir(parents=True)
        plain.save(str(folder / "tokenizer.json"))
        # The newer exporter takes several times as long, and needs two more packages. This one puts the
        # weights of a model over 2 GiB in files beside the graph, but only if it is given a string.
        torch.onnx.export(
            network.eval(), (ids, 0 * ids), str(exact), input_names=names, dynamic_axes=axes, dynamo=False
        )
        is_large, fault = len(list(exact.parent.iterdir())) > 1, ""
        for write_graph in (_quantize_by_channel, _quantize_by_block, _keep_32_bits):
            try:
                write_graph(exact, folder / GRAPH_FILE, is_large)
                if agrees(OnnxModel(folder)):
                    break
                fault = "its ONNX form gives other results"
            except Exception as error:  # The next form may do without the operator that failed.
                fault = first_line(error)
            delete(folder / WEIGHTS_FILE)
        else:
            raise ValueError(fault)
        delete(exact.parent)


def _quantize_by_channel(exact: Path, target: Path, is_large: bool) -> None:
    # Without VNNI, a processor's 16-bit sums overflow unless the weights keep to seven bits.
    quantize_dynamic(
        exact, target, ["MatMul"], per_channel=True, reduce_range=True, use_external_data_format=is_large
    )


def _quantize_by_block(exact: Path, target: Path, is_large: bool) -> None:
    """Scale each block of activations apart. LaBSE has a few so large that one scale loses the rest."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(str(exact), bits=8, is_symmetric=True, accuracy_level=4)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target), is_large)


def _keep_32_bits(exact: Path, target: Path, is_large: bool) -> None:
    onnx.save(onnx.load(exact), target, save_as_external_data=is_large, location=WEIGHTS_FILE)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporter and the quantiser, which warn at length of what comparing outputs then settles."""
    logging.disable(logging.WARNING)
    # The quantiser logs through the root logger, which would else install a handler of its own for good.
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(silence)
        logging.disable(logging.NOTSET)
