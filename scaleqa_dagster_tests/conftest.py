import os
import shutil

import pytest
from hypothesis import settings

from scaleqa_dagster.settings import Models, Serving
from scaleqa_dagster.sources.folder import SAMPLE, SAMPLE_ACTS
from scaleqa_dagster_tests.chat_server import ChatServer
from scaleqa_dagster_tests.commands import Scaleqa
from scaleqa_dagster_tests.fictional import write_judgments

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=2, help="how many runs test_interruptions.py kills")
    parser.addoption("--fuzz", type=int, default=1, help="how many times as long test_fuzzing.py tries")


@pytest.fixture(autouse=True)
def own_environment():
    """No test reads the developer's settings, and none leaves its home named for the next."""
    saved = dict(os.environ)
    for name in saved:
        if name.startswith(("SCALEQA_", "DAGSTER_", "OPENAI_")):
            del os.environ[name]
    yield
    os.environ.clear()
    os.environ.update(saved)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A real BERT of two small layers, with random weights and the sample's words."""
    import re

    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    text = " ".join(path.read_text(encoding="utf-8") for path in SAMPLE.glob("*.txt")).lower()
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+|\S", text)))]
    folder = tmp_path_factory.mktemp("models") / "tiny-bert"
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder)
    return folder


@pytest.fixture
def scaleqa(tmp_path, tiny_model):
    return Scaleqa.configured(tmp_path / "home 1% it's නඩු", tiny_model)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, tiny_model):
    """A home after a whole run on the sample, its Acts and a corrupt file. Tests only read it."""
    root = tmp_path_factory.mktemp("finished")
    shutil.copytree(SAMPLE, root / "judgments")
    (root / "judgments" / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    scaleqa = Scaleqa.configured(root / "home", tiny_model)
    scaleqa("run", "--source", root / "judgments", "--acts", shutil.copytree(SAMPLE_ACTS, root / "acts"))
    return scaleqa


@pytest.fixture
def copied(finished, tmp_path):
    """The finished home, moved elsewhere, for a test to change."""
    shutil.copytree(finished.root, tmp_path / "home")
    return Scaleqa(tmp_path / "home")


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The sample and two more fictional judgments, searchable by the default models. Tests only read it."""
    root = tmp_path_factory.mktemp("published")
    shutil.copytree(SAMPLE, root / "judgments")
    write_judgments(root / "judgments")
    scaleqa = Scaleqa.configured(root / "home", Models().base)
    defaults = ["--set", "compute.precision=auto", "--set", f"serving.reranker={Serving().reranker}"]
    scaleqa(
        "run",
        "--source",
        root / "judgments",
        "--acts",
        shutil.copytree(SAMPLE_ACTS, root / "acts"),
        "--until",
        "search_index",
        *defaults,
    )
    return scaleqa


@pytest.fixture
def own(published, tmp_path):
    """That home, for a test to change. Its models are linked, since they are large and never rewritten."""
    shutil.copytree(published.root, tmp_path / "own", ignore=shutil.ignore_patterns("models"))
    shutil.copytree(published.home.models, tmp_path / "own" / "models", copy_function=os.link)
    return Scaleqa(tmp_path / "own")


@pytest.fixture
def server():
    chat_server = ChatServer()
    yield chat_server
    chat_server.stop()
