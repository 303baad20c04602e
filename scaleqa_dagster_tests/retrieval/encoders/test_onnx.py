import shutil

import numpy as np
import pyarrow as pa
import pytest

from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.encoders import onnx_export
from scaleqa_dagster.retrieval.encoders.onnx_model import ONNX_FOLDER
from scaleqa_dagster.retrieval.encoders.pretrained import load_published
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.manifest import InService, Manifest
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.settings import Compute, Models, Settings
from scaleqa_dagster_tests.retrieval.indexes import passage_rows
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


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_queries_follow_the_precision_that_the_index_was_built_with(folder, tmp_path_factory, precision):
    home, query = Home(tmp_path_factory.mktemp("home")), "Who must prove an ouster?"
    for name in ("inter", "intra"):
        shutil.copytree(folder, home.models / name)

    def query_vectors(compute):
        judgments = [IndexedJudgment(key="a", file="a", title="", passages=1)]
        passages = pa.Table.from_pylist(list(passage_rows(["An ouster must be proved."])))
        build_index(
            home, judgments, passages, {}, InService(model="inter", intra="intra"), Settings(compute=compute)
        )
        index = Index.open(home)
        return [index.score(query, Mode.dense)["model"].query, *index.intra_encoder.encode([query], "query")]

    named = Compute(device="cpu", precision=precision)
    expected = Encoder(folder, named).encode([query], "query")[[0, 0]]
    quantised = query_vectors(Compute(device="cpu"))
    assert (home.models / "inter" / ONNX_FOLDER).exists() and not np.array_equal(quantised, expected)
    np.testing.assert_array_equal(query_vectors(named), expected)
    np.testing.assert_array_equal(query_vectors(Compute(device="cpu")), quantised)


def test_a_manifest_with_no_precision_means_auto():
    assert Manifest.model_validate_json('{"folder": "f", "judgments": 1, "passages": 1}').precision == "auto"
