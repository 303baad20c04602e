import re
from pathlib import Path

import pytest

from scaleqa_dagster.configuration import Options, flatten, load_settings
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Settings


@pytest.fixture
def file(tmp_path):
    return tmp_path / "scaleqa.toml"


def test_each_layer_beats_the_one_before(file, monkeypatch):
    file.write_text('preset = "paper"\n[training]\nepochs = 2\nbatch_size = 4\nmax_steps = 6')
    monkeypatch.setenv("SCALEQA_TRAINING__BATCH_SIZE", "8")
    monkeypatch.setenv("SCALEQA_TRAINING__MAX_STEPS", "9")
    settings = load_settings(
        file, Options(assignments=["training.max_steps=12", "evaluation.baselines=a/b, c"])
    )
    training = settings.training
    assert (settings.tokenizer, training.epochs, training.batch_size, training.max_steps) == (
        "cl100k_base",
        2,
        8,
        12,
    )
    assert settings.evaluation.baselines == ["a/b", "c"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_reads_as_windows_saves_it(file, encoding):
    file.write_bytes("source = 'D:\\arrêts'\r\n[Chunks]\r\nTokens = 100\r\n".encode(encoding))
    settings = load_settings(file, Options())
    assert (settings.source, settings.chunks.tokens) == ("D:\\arrêts", 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[trainin]\nepochs = 1", "Did you mean 'training.epochs'"),
        ("training = 3", "Unknown setting 'training'"),
        ("chunks.tokens = 0", "chunks.tokens = 0"),
        ("training.learning_rate = nan", "training.learning_rate"),
        ("splits = {test = 0.6, validation = 0.5}", "less than 1"),
        ("schedules.refresh = 'daily'", "schedules.refresh"),
        ("schedules.timezone = 'Colombo'", "schedules.timezone"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_its_cause(file, text, message):
    file.write_text(text)
    with pytest.raises(UserError, match=re.escape(message)):
        load_settings(file, Options())


def test_a_misspelt_variable_is_an_error(file, monkeypatch):
    monkeypatch.setenv("SCALEQA_SEDE", "1")
    with pytest.raises(UserError, match="'sede' in the environment"):
        load_settings(file, Options())


@pytest.mark.parametrize("name", ["SCALEQA_HOME", "SCALEQA_STARTED_IN", "SCALEQA_TOKEN"])
def test_a_variable_that_is_not_a_setting_is_passed_over(file, monkeypatch, name):
    monkeypatch.setenv(name, "anything")
    assert load_settings(file, Options()) == Settings()


def test_every_setting_is_documented():
    manual = "".join(
        page.read_text(encoding="utf-8") for page in (Path(__file__).parents[1] / "docs").glob("*.md")
    )
    assert [key for key, _ in flatten(Settings().model_dump()) if f"`{key}`" not in manual] == []
