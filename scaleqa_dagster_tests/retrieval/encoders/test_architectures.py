"""Any published base works or fails loudly. Each model here is tiny and random."""

import json
import shutil

import numpy as np
import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers.processors import TemplateProcessing
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerFast

from scaleqa_dagster.assets.models.folders import model_family, published_model
from scaleqa_dagster.assets.models.trained import INTER, MadeFrom
from scaleqa_dagster.assets.models.transformer import TRANSFORMER_SETTINGS, transformer_folder
from scaleqa_dagster.devices import Device
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.encoders import onnx_export
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.pretrained import load_published
from scaleqa_dagster.retrieval.encoders.static import plain_tokenizer
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.settings import Compute, Models, Settings, Training
from scaleqa_dagster.text.tokens import token_counter
from scaleqa_dagster.training.loop import train
from scaleqa_dagster.training.models import Plan
from scaleqa_dagster.training.static import distil
from scaleqa_dagster_tests.training.test_triplets import REAL

EXACT = Compute(device="cpu", precision="fp32")
SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
ARCHITECTURES = {
    "xlm-roberta": SHAPE | {"max_position_embeddings": 514},
    "mpnet": SHAPE | {"max_position_embeddings": 514},
    "t5": {"d_model": 32, "num_layers": 2, "num_heads": 2, "d_ff": 64, "d_kv": 16},
}


@pytest.fixture
def base(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "base")


def published(base, folder, **settings):
    load_published(Models(base=str(base), **settings)).save(str(folder), create_model_card=False)
    return folder


@pytest.mark.parametrize(("architecture", "longest"), [("xlm-roberta", 512), ("mpnet", 512), ("t5", 600)])
def test_another_architecture_is_loaded_distilled_tuned_and_compiled(
    tiny_model, tmp_path, architecture, longest
):
    backend = plain_tokenizer(tiny_model)
    if architecture == "t5":
        backend.post_processor = TemplateProcessing("$A [SEP]", special_tokens=[("[SEP]", 3)])
    PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[UNK]").save_pretrained(tmp_path)
    config = AutoConfig.for_model(
        architecture, vocab_size=backend.get_vocab_size(), **ARCHITECTURES[architecture]
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    model = load_published(Models(base=str(tmp_path), max_tokens=600, query_prefix="the question "))
    assert model.max_seq_length == longest

    fed = []
    hook = model[0].auto_model.register_forward_pre_hook(
        lambda _, __, given: fed.append(given["input_ids"]), with_kwargs=True
    )
    assert distil(model.eval()[0], np.arange(9)).shape == (backend.get_vocab_size(), 32)
    assert torch.cat(fed)[backend.token_to_id("land")].tolist() == backend.encode("land").ids
    hook.remove()

    plan = Plan("", [list(zip(REAL[:4], REAL[4:8], strict=True))] * 4, 1)
    losses = train(model, plan, Training(learning_rate=3e-3, layers=1), Device("cpu", "fp32")).losses
    assert losses[-1] < losses[0]

    model.save(str(folder := tmp_path / "tuned"), create_model_card=False)
    Encoder(folder, Compute()).export_onnx()
    quick, exact = (Encoder(folder, each).encode([REAL[0], "land " * 999], "query") for each in (None, EXACT))
    assert (folder / ONNX_FOLDER).exists() and (quick * exact).sum(axis=1).min() > 0.98


def test_a_bert_with_only_a_vocabulary_file_counts_and_embeds_as_it_does_with_tokenizer_json(
    tiny_model, base, tmp_path
):
    vocabulary = AutoTokenizer.from_pretrained(base).get_vocab()
    (base / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), encoding="utf-8")
    for file in base.glob("tokenizer*"):
        file.unlink()
    assert token_counter(str(base))(REAL[0]) == token_counter(str(tiny_model))(REAL[0])
    old, new = published(base, tmp_path / "old"), published(tiny_model, tmp_path / "new")
    assert plain_tokenizer(old).encode(REAL[0]).ids == plain_tokenizer(new).encode(REAL[0]).ids


@pytest.mark.parametrize(
    ("name", "own", "settings", "query", "passage"),
    [
        ("plain", {}, {}, "", ""),
        ("e5-small-v2", {}, {}, "query: ", "passage: "),
        ("e5-small-v2", {"prompts": {"query": "why "}}, {}, "why ", ""),
        ("e5-small-v2", {}, {"query_prefix": "", "pooling": "cls_mean"}, "", "passage: "),
        (
            "plain",
            {"prompts": {"query": "why ", "passage": "held "}},
            {"pooling": "cls_mean"},
            "why ",
            "held ",
        ),
        ("plain", {"prompts": {"any": "law "}, "default_prompt_name": "any"}, {}, "law ", "law "),
        ("plain", {"prompts": {"corpus": "held "}}, {"query_prefix": "why "}, "why ", "held "),
    ],
)
def test_a_base_keeps_its_prefixes(tiny_model, tmp_path, name, own, settings, query, passage):
    SentenceTransformer(str(tiny_model), **own).save(str(tmp_path / name), create_model_card=False)
    folder = published(tmp_path / name, tmp_path / "copy", **settings)
    encoder, plain = Encoder(folder, EXACT), SentenceTransformer(str(folder))
    assert encoder.prompts == {"query": query, "document": passage}
    expected = plain.encode([passage + REAL[0]], prompt="", normalize_embeddings=True)
    np.testing.assert_allclose(encoder.encode(REAL[:1], "document"), expected, atol=1e-6)
    np.testing.assert_allclose(
        plain.encode_document(REAL[:1], normalize_embeddings=True), expected, atol=1e-6
    )


def test_tuning_keeps_the_prefixes_and_each_training_seed_has_its_own_model(copied):
    def trained(seed):
        settings = copied.project.settings
        changes = {
            "models": settings.models.model_copy(update={"query_prefix": "why ", "passage_prefix": "held "}),
            "training": settings.training.model_copy(update={"seed": seed}),
        }
        project = Project(copied.home, settings.model_copy(update=changes))
        folder = transformer_folder(project, INTER, MadeFrom(data="", code=""))
        assert Encoder(folder).prompts == Encoder(published_model(project)).prompts
        return folder

    before, first, second = copied.model(INTER), trained(0), trained(1)
    assert Encoder(first).prompts == {"query": "why ", "document": "held "}
    losses = [json.loads((folder / "training.json").read_bytes())["losses"] for folder in (first, second)]
    assert losses[0] != losses[1] and trained(0) == first and copied.model(INTER) == before


def test_asking_for_another_model_trains_no_other_again():
    off, on = (Settings(training=Training(citations=each, intra=each)) for each in (False, True))
    assert model_family(INTER, off, TRANSFORMER_SETTINGS) == model_family(INTER, on, TRANSFORMER_SETTINGS)


def without_weights(folder, part):
    weights = load_file(folder / "model.safetensors")
    save_file({name: weights[name] for name in weights if part not in name}, folder / "model.safetensors")


def with_more_tokens(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["unheardof"])
    tokenizer.save_pretrained(folder)


def needing_its_own_code(folder):
    config = {"model_type": "fictional", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))


def as_a_static_model(folder):
    static = StaticEmbedding(plain_tokenizer(folder), embedding_dim=8)
    SentenceTransformer(modules=[static]).save(str(folder), create_model_card=False)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: without_weights(folder, "layer.1."), "lack 16 weights, such as encoder.layer.1."),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no vocabulary"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "header"),
        (needing_its_own_code, "custom code"),
        (with_more_tokens, "vectors for only"),
        (as_a_static_model, "StaticEmbedding module, and not a transformer"),
    ],
)
def test_a_base_that_cannot_work_is_refused_with_the_cause(base, spoil, cause):
    spoil(base)
    with pytest.raises(UserError, match=f"models.base names it.*{cause}"):
        load_published(Models(base=str(base)))


def test_a_base_may_lack_the_pooler_that_nothing_uses(base):
    without_weights(base, "pooler")
    assert load_published(Models(base=str(base))).encode("land").shape == (32,)


def test_an_encoder_named_as_the_reranker_is_refused_since_its_classifier_would_be_random(base, tmp_path):
    AutoConfig.from_pretrained(base, num_labels=1).save_pretrained(base)
    with pytest.raises(UserError, match=r"serving\.reranker names it.*classifier\.weight"):
        onnx_export.export_reranker(str(base), tmp_path / "reranker")


def test_vectors_that_are_not_numbers_are_refused(base, tmp_path):
    weights = load_file(base / "model.safetensors")
    weights["encoder.layer.1.output.dense.weight"] *= 1e9
    save_file(weights, base / "model.safetensors")
    with pytest.raises(UserError, match=r"compute\.precision=fp32"):
        Encoder(published(base, tmp_path / "copy"), Compute(precision="fp16")).encode(REAL[:1], "query")


@pytest.mark.parametrize(("failures", "compiles"), [(2, True), (3, False)])
def test_an_error_of_onnx_runtime_leads_to_the_next_form_and_at_last_to_pytorch(
    base, tmp_path, monkeypatch, failures, compiles
):
    faults, onnx_model = [Fail("no such operator")] * failures, onnx_export.OnnxModel

    def failing(folder):
        if faults:
            raise faults.pop()
        return onnx_model(folder)

    monkeypatch.setattr(onnx_export, "OnnxModel", failing)
    folder = published(base, tmp_path / "copy")
    Encoder(folder, Compute()).export_onnx()
    assert (folder / ONNX_FOLDER).exists() == compiles
    np.testing.assert_allclose(
        *(Encoder(folder, each).encode(REAL[:2], "query") for each in (None, EXACT)), atol=1e-5
    )
