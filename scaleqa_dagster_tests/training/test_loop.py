import logging
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device
from transformers import AutoConfig, AutoModel, AutoTokenizer

from scaleqa_dagster import progress
from scaleqa_dagster.devices import Device
from scaleqa_dagster.retrieval.encoders.pretrained import load_published
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.settings import Compute, Models, Training
from scaleqa_dagster.training import checkpoints, loop
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster.training.embedding import embedder
from scaleqa_dagster.training.loop import train
from scaleqa_dagster.training.models import Example, Plan
from scaleqa_dagster.training.packing import pack
from scaleqa_dagster.training.triplets import mine_triplets
from scaleqa_dagster_tests.training.test_triplets import REAL

CPU = Device("cpu", "fp32")


def on_gpu(precision):
    absent = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
    return pytest.param(Device("cuda", precision), marks=absent)


def tuned(tiny_model, device=CPU, steps=20, width=3, layers=0, checkpoint=None, **models):
    model = load_published(Models(base=str(tiny_model), **models)).to(device.kind)
    examples = [Example((t.anchor, t.positive, t.negative)[:width]) for t in mine_triplets(REAL, 0)]
    batches = plan_batches(examples, 8, epochs=30, steps=steps, seed=0)
    plan = Plan("", batches, 1, validation=batches[:1])
    settings = Training(learning_rate=3e-3, layers=layers, dropout=True)
    return model, train(model, plan, settings, device, checkpoint)


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize(
    "device", [CPU, Device("cpu", "bf16"), *map(on_gpu, ["fp32", "bf16", "fp16"])], ids=str
)
def test_the_loss_falls(tiny_model, device, width):
    _, history = tuned(tiny_model, device, width=width)
    assert np.mean(history.losses[-5:]) < 0.8 * np.mean(history.losses[:5])
    assert list(history.validation) == [0, 10, 20] and history.validation[20] < history.validation[0]


def test_the_losses_are_logged_as_training_goes(tiny_model, caplog, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(logging.getLogger("scaleqa_dagster"), "propagate", True)
    with caplog.at_level(logging.INFO, "scaleqa_dagster"):
        _, history = tuned(tiny_model, steps=2)
    assert [line.strip() for line in caplog.messages] == [
        f"validation loss after 0 of 2 steps: {history.validation[0]:.3f}",
        f"training steps: 1 of 2, loss {history.losses[0]:.3f}",
        f"validation loss after 2 of 2 steps: {history.validation[2]:.3f}",
    ]


def test_a_query_and_its_passages_are_each_trained_on_with_their_own_prefix(tiny_model, monkeypatch):
    seen = []

    def spy(embed, texts, prompts):
        seen.extend(prompts)
        return embed(texts, prompts)

    monkeypatch.setattr(loop, "embedder", lambda *of: partial(spy, embedder(*of)))
    tuned(tiny_model, steps=1, query_prefix="why ", passage_prefix="held ")
    assert seen == ["why ", "held ", "held "] * 8 * 3


def test_frozen_layers_have_no_dropout(tiny_model, monkeypatch):
    attend, calls = torch.nn.functional.scaled_dot_product_attention, set()

    def spy(query, *others, dropout_p, **options):
        calls.add((query.requires_grad, dropout_p > 0))
        return attend(query, *others, dropout_p=dropout_p, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    tuned(tiny_model, steps=2, layers=1)
    assert calls == {(True, True), (False, False)}


def test_several_queries_learn_to_find_one_passage_and_the_weights_are_averaged_with_the_base(tiny_model):
    batch = [(" ".join(text.split()[:4]), " ".join(text.split()[-4:]), text) for text in REAL[:8]]
    base, whole, averaged = (load_published(Models(base=str(tiny_model))) for _ in range(3))
    for model, share in [(whole, 0), (averaged, 0.25)]:
        plan = Plan("", [batch] * 25, 1, queries=2, base_share=share)
        train(model, plan, Training(learning_rate=3e-3, layers=0), CPU)
    first, second, passages = (
        whole.encode(list(texts), normalize_embeddings=True) for texts in zip(*batch, strict=True)
    )
    assert (np.concatenate([first, second]) @ passages.T).argmax(axis=1).tolist() == [*range(8)] * 2
    for before, after, mixed in zip(
        base.parameters(), whole.parameters(), averaged.parameters(), strict=True
    ):
        torch.testing.assert_close(mixed, 0.25 * before + 0.75 * after)


def test_the_seed_fixes_the_training(tiny_model):
    assert tuned(tiny_model, steps=3)[1] == tuned(tiny_model, steps=3)[1]


def test_only_the_top_layers_learn(tiny_model):
    before = load_published(Models(base=str(tiny_model))).state_dict()
    after = tuned(tiny_model, steps=2, layers=1)[0].state_dict()
    moved = {name for name in before if not before[name].equal(after[name])}
    assert moved and all(".layer.1." in name for name in moved)


@pytest.mark.parametrize("device", [CPU, Device("cpu", "fp16"), on_gpu("bf16"), on_gpu("fp16")], ids=str)
def test_a_training_that_was_cut_short_ends_as_an_undisturbed_one(tiny_model, tmp_path, monkeypatch, device):
    whole, expected = tuned(tiny_model, device, steps=6)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    steps = []

    def dying(embed, *batch):
        if torch.is_grad_enabled():
            steps.append(None)
            if len(steps) == 4:
                raise KeyboardInterrupt
        return embed(*batch)

    monkeypatch.setattr(loop, "embedder", lambda *of: partial(dying, embedder(*of)))
    with pytest.raises(KeyboardInterrupt):
        tuned(tiny_model, device, steps=6, checkpoint=Checkpoint(tmp_path / "state", "a plan"))
    resumed, history = tuned(tiny_model, device, steps=6, checkpoint=Checkpoint(tmp_path / "state", "a plan"))
    assert (history, len(steps)) == (expected, 4 + 3)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)

    tuned(tiny_model, device, steps=6, checkpoint=Checkpoint(tmp_path / "state", "other batches"))
    assert len(steps) == 7 + 6


@pytest.mark.parametrize("device", [CPU, on_gpu("fp32")], ids=str)
@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
@pytest.mark.parametrize("pooling", ["published", "cls_mean"])
def test_saving_on_padding_changes_no_vector_and_no_gradient(
    tiny_model, tmp_path, device, architecture, pooling
):
    shape = AutoConfig.from_pretrained(tiny_model).to_dict()
    sizes = {
        name: shape[name]
        for name in ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads")
    }
    AutoModel.from_config(AutoConfig.for_model(architecture, **sizes)).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_model).save_pretrained(tmp_path)
    model = load_published(Models(base=str(tmp_path), pooling=pooling, max_tokens=70)).to(device.kind).eval()
    model.requires_grad_(False)[0].requires_grad_(True)
    prompts = ["the law ", "", ""] * 7

    def embed(texts):
        return embedder(model, device)(texts, prompts[: len(texts)])

    def plainly(texts):
        features = batch_to_device(model.preprocess(list(map(str.__add__, prompts, texts))), model.device)
        return model(features)["sentence_embedding"]

    def passes(run, texts):
        model.zero_grad()
        vectors = run(texts)
        (vectors * torch.linspace(-1, 1, vectors.numel()).view_as(vectors).to(vectors)).sin().sum().backward()
        return vectors, {
            name: each.grad.clone() for name, each in model.named_parameters() if each.grad is not None
        }

    for texts in (REAL[:20], ["", " ".join(REAL), REAL[0]]):
        torch.testing.assert_close(passes(embed, texts), passes(plainly, texts), atol=2e-3, rtol=1e-3)


def test_packed_texts_do_not_attend_to_each_other_in_bf16(tiny_model):
    model = load_published(Models(base=str(tiny_model))).eval()
    for layer in model[0].auto_model.encoder.layer:  # At random, attention adds less than bf16's rounding.
        layer.attention.output.dense.weight.data *= 100
    texts = [" ".join(REAL[:3]), "the land", "an appeal", "costs"]
    exact, rounded = (embedder(model, Device("cpu", each))(texts, [""] * 4) for each in ("fp32", "bf16"))
    assert torch.cosine_similarity(exact, rounded).min() > 0.999


@given(
    st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=40), min_size=1, max_size=30),
    st.integers(1, 64),
)
def test_packed_rows_hold_every_text_whole(texts, step):
    tokens, positions, owners = pack(texts, step, step)
    assert tokens.shape[0] % step == tokens.shape[1] % step == 0
    for number, text in enumerate(texts):
        assert tokens[owners == number].tolist() == text
        assert positions[owners == number].tolist() == list(range(len(text)))
        assert (owners == number).any(dim=1).sum() == 1


def test_the_papers_pooling_survives_training_and_saving(tiny_model, tmp_path):
    model, _ = tuned(tiny_model, steps=3, pooling="cls_mean")
    model.save(str(tmp_path))
    loaded = SentenceTransformer(str(tmp_path))
    tokens = loaded.encode(REAL[5], output_value="token_embeddings").numpy()
    np.testing.assert_allclose(loaded.encode(REAL[5]), (tokens[0] + tokens.mean(axis=0)) / 2, atol=1e-5)
    assert loaded.max_seq_length == Models().max_tokens


def test_a_tuned_model_gives_the_same_vectors_in_plain_sentence_transformers(finished):
    folder = finished.home.models / finished.model("inter_model").folder
    plain = SentenceTransformer(str(folder))
    ours = Encoder(folder, Compute(device="cpu", precision="fp32")).encode(REAL[:4], "query")
    np.testing.assert_allclose(ours, plain.encode_query(REAL[:4], normalize_embeddings=True), atol=1e-5)
    assert "| Steps | 3 |" in (folder / "README.md").read_text(encoding="utf-8")
