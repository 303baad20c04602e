import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.devices import Device
from scaleqa_dagster.retrieval.encoders import Encoder
from scaleqa_dagster.retrieval.loading import load_published
from scaleqa_dagster.settings import Compute, Models, Training
from scaleqa_dagster.training import checkpoints, loop
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster.training.loop import embed, train
from scaleqa_dagster.training.models import Example, Plan
from scaleqa_dagster.training.triplets import mine_triplets
from scaleqa_dagster_tests.training.test_triplets import REAL

CPU = Device("cpu", "fp32")


def tuned(tiny_model, device=CPU, steps=20, width=3, layers=0, checkpoint=None, **models):
    model = load_published(Models(base=str(tiny_model), **models))
    examples = [Example((t.anchor, t.positive, t.negative)[:width]) for t in mine_triplets(REAL, 0)]
    plan = Plan("", plan_batches(examples, 8, epochs=30, steps=steps, seed=0), 1)
    settings = Training(learning_rate=3e-3, layers=layers, dropout=True)
    return model, train(model, plan, settings, device, 0, checkpoint)


@pytest.mark.parametrize(("precision", "width"), [("fp32", 3), ("bf16", 3), ("fp32", 2)])
def test_the_loss_falls(tiny_model, precision, width):
    _, losses = tuned(tiny_model, Device("cpu", precision), width=width)
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])


def test_the_seed_fixes_the_training(tiny_model):
    assert tuned(tiny_model, steps=3)[1] == tuned(tiny_model, steps=3)[1]


def test_only_the_top_layers_learn(tiny_model):
    before = load_published(Models(base=str(tiny_model))).state_dict()
    after = tuned(tiny_model, steps=2, layers=1)[0].state_dict()
    moved = {name for name in before if not before[name].equal(after[name])}
    assert moved and all(".layer.1." in name for name in moved)


def test_a_training_that_was_cut_short_ends_as_an_undisturbed_one(tiny_model, tmp_path, monkeypatch):
    whole, expected = tuned(tiny_model, steps=6)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    steps = []

    def dying(*arguments):
        steps.append(None)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return embed(*arguments)

    monkeypatch.setattr(loop, "embed", dying)
    with pytest.raises(KeyboardInterrupt):
        tuned(tiny_model, steps=6, checkpoint=Checkpoint(tmp_path / "state", "a plan"))
    resumed, losses = tuned(tiny_model, steps=6, checkpoint=Checkpoint(tmp_path / "state", "a plan"))
    assert (losses, len(steps)) == (expected, 4 + 3)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)

    tuned(tiny_model, steps=6, checkpoint=Checkpoint(tmp_path / "state", "other batches"))
    assert len(steps) == 7 + 6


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
    ours = Encoder(folder, Compute(device="cpu", precision="fp32")).encode(REAL[:4], "query")
    np.testing.assert_allclose(ours, plain.encode_query(REAL[:4], normalize_embeddings=True), atol=1e-5)
    assert "| Steps | 3 |" in (folder / "README.md").read_text(encoding="utf-8")
