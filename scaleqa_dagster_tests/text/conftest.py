import string
from pathlib import Path

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.reading import read_judgment
from scaleqa_dagster_tests.pdfs import write_pdf

TIKTOKEN_CACHE = Path(__file__).resolve().parents[3] / "shared" / "data" / "tiktoken-cache"


@pytest.fixture
def read(tmp_path):
    return lambda *pages, **options: read_judgment(write_pdf(tmp_path / "a.pdf", *pages, **options), Limits())


@pytest.fixture
def read_file(tmp_path):
    def read(name, content, **limits):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_judgment(tmp_path / name, Limits(**limits))

    return read


@pytest.fixture(scope="session")
def read_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "judgment.txt"

    def read(content, **limits):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_judgment(path, Limits(**limits))

    return read


@pytest.fixture(scope="session")
def wordpiece(tmp_path_factory):
    """A model folder whose tokenizer spells words out, and truncates and pads as real ones do."""
    letters = string.ascii_lowercase + string.digits
    tokens = ["[UNK]", "the", *letters, *string.punctuation, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({token: index for index, token in enumerate(tokens)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8)
    folder = tmp_path_factory.mktemp("model")
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.fixture
def cl100k(monkeypatch):
    if not TIKTOKEN_CACHE.is_dir():
        pytest.skip("tiktoken's vocabulary is not in ../shared")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(TIKTOKEN_CACHE))
    return "cl100k_base"
