import os
import random
import shutil
from types import SimpleNamespace
from unittest import mock

import pytest
from filelock import FileLock
from hypothesis import settings

from scaleqa_dagster.api import Library
from scaleqa_dagster.engine import workers
from scaleqa_dagster.settings import Models, Serving
from scaleqa_dagster.sources.folder import SAMPLE, SAMPLE_ACTS
from scaleqa_dagster_tests.chat_server import ChatServer
from scaleqa_dagster_tests.commands import Scaleqa
from scaleqa_dagster_tests.fictional import write_judgments
from scaleqa_dagster_tests.warm_workers import warm_context
from scaleqa_dagster_tests.web.visiting import visit

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=2, help="how many runs test_interruptions.py kills")
    parser.addoption("--fuzz", type=int, default=1, help="how many times as long the fuzzers try")


@pytest.fixture
def seeds(request):
    """Gives a function that makes so many seeded generators, times `--fuzz`."""
    return lambda count: map(random.Random, range(count * request.config.getoption("fuzz")))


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


@pytest.fixture(scope="session", autouse=True)
def warm_workers():
    with mock.patch.object(workers, "multiprocessing", SimpleNamespace(get_context=warm_context)):
        yield


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a function that fills a folder in the first of pytest's processes to ask for it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def make(fill):
        folder, done = shared / fill.__name__, shared / f"{fill.__name__}.done"
        with FileLock(shared / f"{fill.__name__}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return make


def copy_home(root, target):
    """Copy a home. Its models are linked, since they are large and never rewritten."""
    shutil.copytree(root, target, ignore=lambda folder, _: ["models"] if folder == str(root) else [])
    shutil.copytree(root / "models", target / "models", copy_function=os.link)
    return Scaleqa(target)


def copy_beside_its_judgments(made, folder):
    """Copy a shared home for this process, with a link beside it to the folder that it was made from."""
    (folder / "judgments").symlink_to(made / "judgments")
    return copy_home(made / "home", folder / "home")


@pytest.fixture(scope="session")
def tiny_model(made_once):
    """A real BERT of two small layers, with random weights and the sample's words."""
    return made_once(write_tiny_model) / "tiny-bert"


def write_tiny_model(root):
    import re

    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    text = " ".join(path.read_text(encoding="utf-8") for path in SAMPLE.glob("*.txt")).lower()
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+|\S", text)))]
    folder = root / "tiny-bert"
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder)


@pytest.fixture
def scaleqa(tmp_path, tiny_model):
    return Scaleqa.configured(tmp_path / "home 1% it's නඩු", tiny_model)


@pytest.fixture(scope="session")
def finished(made_once, tmp_path_factory, tiny_model):
    """A home after a whole run on the sample, its Acts and a corrupt file. Tests only read it."""

    def whole_run(root):
        shutil.copytree(SAMPLE, root / "judgments")
        (root / "judgments" / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
        scaleqa = Scaleqa.configured(root / "home", tiny_model)
        scaleqa("run", "--source", root / "judgments", "--acts", shutil.copytree(SAMPLE_ACTS, root / "acts"))

    return copy_beside_its_judgments(made_once(whole_run), tmp_path_factory.mktemp("finished"))


@pytest.fixture
def copied(finished, tmp_path):
    """The finished home, moved elsewhere, for a test to change."""
    shutil.copytree(finished.root, tmp_path / "home")
    return Scaleqa(tmp_path / "home")


@pytest.fixture(scope="session")
def published(made_once, tmp_path_factory):
    """The sample and two more fictional judgments, searchable by the default models. Tests only read it."""

    def first_index(root):
        shutil.copytree(SAMPLE, root / "judgments")
        write_judgments(root / "judgments")
        scaleqa = Scaleqa.configured(root / "home", Models().base)
        sources = ["--source", root / "judgments", "--acts", shutil.copytree(SAMPLE_ACTS, root / "acts")]
        defaults = ["--set", "compute.precision=auto", "--set", f"serving.reranker={Serving().reranker}"]
        scaleqa("run", *sources, "--until", "search_index", *defaults)

    return copy_beside_its_judgments(made_once(first_index), tmp_path_factory.mktemp("published"))


@pytest.fixture
def own(published, tmp_path):
    """That home, for a test to change."""
    return copy_home(published.root, tmp_path / "own")


@pytest.fixture(scope="session")
def library(published):
    return Library(published.root)


@pytest.fixture(scope="module")
def site(published):
    return visit(published)


@pytest.fixture
def server():
    chat_server = ChatServer()
    yield chat_server
    chat_server.stop()
