import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.devices import Device
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.loading import load_published
from scaleqa_dagster.settings import Compute, Models, Training
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.loop import embed, train
from scaleqa_dagster.training.triplets import mine_triplets
from scaleqa_dagster_tests.training.test_triplets import REAL

CPU = Device("cpu", "fp32")


def tuned(tiny_model, device=CPU, steps=20, **models):
    model = load_published(Models(base=str(tiny_model), **models))
    batches = plan_batches(mine_triplets(REAL, 0), 8, epochs=30, steps=steps, seed=0)
    return model, train(model, batches, "", Training(learning_rate=3e-3), device, seed=0)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_loss_falls(tiny_model, precision):
    _, losses = tuned(tiny_model, Device("cpu", precision))
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])


def test_the_seed_fixes_the_training(tiny_model):
    assert tuned(tiny_model, steps=3)[1] == tuned(tiny_model, steps=3)[1]


def test_grouping_by_length_changes_no_vector(tiny_model):
    model = load_published(Models(base=str(tiny_model))).eval()
    expected = model.encode(REAL, prompt="the law ", convert_to_tensor=True)
    torch.testing.assert_close(embed(model, REAL, "the law ", CPU), expected, atol=1e-5, rtol=1e-4)


def test_the_papers_pooling_survives_training_and_saving(tiny_model, tmp_path):
    model, _ = tuned(tiny_model, steps=3, pooling="cls_mean")
    model.save(str(tmp_path))
    loaded = SentenceTransformer(str(tmp_path))
    tokens = loaded.encode(REAL[5], output_value="token_embeddings").numpy()
    np.testing.assert_allclose(loaded.encode(REAL[5]), (tokens[0] + tokens.mean(axis=0)) / 2, atol=1e-5)
    assert loaded.max_seq_length == Models().max_tokens


def test_a_tuned_model_gives_the_same_vectors_in_plain_sentence_transformers(finished):
    folder = finished.home.models / finished.project.ledger.whole("inter_model").version
    plain = SentenceTransformer(str(folder))
    assert plain.prompts["query"] == "Represent this sentence for searching relevant passages: "
    ours = Encoder(folder, Compute(device="cpu", precision="fp32")).encode(REAL[:4], "query")
    np.testing.assert_allclose(ours, plain.encode_query(REAL[:4], normalize_embeddings=True), atol=1e-5)
    assert "| Steps | 3 |" in (folder / "README.md").read_text(encoding="utf-8")
