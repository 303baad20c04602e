import numpy as np
import pytest

from scaleqa_dagster.retrieval.encoders import onnx_export
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.pretrained import load_published
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.settings import Compute, Models
from scaleqa_dagster_tests.training.test_triplets import REAL

TEXTS = [*REAL[:9], "", "land " * 999]


@pytest.fixture
def folder(tiny_model, tmp_path):
    model = load_published(Models(base=str(tiny_model), pooling="cls_mean"))
    model.prompts = {"query": "the question ", "document": ""}
    model.save(str(tmp_path))
    return tmp_path


def test_an_onnx_model_gives_pytorchs_vectors_whatever_else_is_in_the_batch(folder):
    exact = Encoder(folder, Compute(precision="fp32"))
    exact.export_onnx()
    assert not (folder / ONNX_FOLDER).exists()
    Encoder(folder, Compute()).export_onnx()
    quick = Encoder(folder)
    vectors = quick.encode(TEXTS, "query")
    assert (vectors * exact.encode(TEXTS, "query")).sum(axis=1).min() > 0.999
    assert "_model" not in vars(quick)
    np.testing.assert_array_equal(vectors[3], quick.encode(TEXTS[3:4], "query")[0])


def test_a_model_whose_export_gives_other_vectors_is_left_to_pytorch(folder, monkeypatch):
    monkeypatch.setattr(onnx_export, "LEAST_COSINE", 1.1)
    vectors = Encoder(folder, Compute(device="cpu")).encode(TEXTS, "document")
    assert vectors.shape == (len(TEXTS), 32) and not (folder / ONNX_FOLDER).exists()
