"""The client against a real server. The model is tiny, so these test the protocol and not its law."""

import httpx
import pytest

from scaleqa_dagster.api import Library
from scaleqa_dagster.casebase import prompts
from scaleqa_dagster.casebase.language_model import LanguageModel
from scaleqa_dagster.casebase.prompts import AloneReply, Unanswered
from scaleqa_dagster.casebase.replies import Replies
from scaleqa_dagster.casebase.truncation import was_truncated
from scaleqa_dagster.settings import Llm
from scaleqa_dagster_tests.commands import SAMPLES
from scaleqa_dagster_tests.fictional import HOLDING, QUESTION
from scaleqa_dagster_tests.llama import llama_server

pytestmark = pytest.mark.slow

CONTEXT = 2048
DATA = {"question": QUESTION, "snippet": HOLDING}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), CONTEXT) as address:
        yield address


@pytest.fixture
def open_model(url, tmp_path):
    def opened(period="first", **changes):
        settings = Llm(**{"model": "smol", "base_url": url, "retries": 0, "reply_tokens": 100} | changes)
        return LanguageModel(settings, Replies(tmp_path / "replies.sqlite", period, settings.budget_tokens))

    return opened


def test_a_reply_keeps_to_its_schema_and_costs_the_same_whole_or_streamed(open_model):
    whole = open_model("whole").ask(prompts.ALONE, DATA, AloneReply)
    growing = list(open_model("streamed").stream(prompts.ALONE, DATA, AloneReply))
    assert len(growing) > 3 and AloneReply.model_validate_json(growing[-1]) == whole
    assert 0 < open_model("whole").replies.spent == open_model("streamed").replies.spent


def test_a_reply_that_is_cut_off_and_a_prompt_that_is_too_long_say_so(open_model):
    with pytest.raises(Unanswered, match="cut off"):
        list(open_model(reply_tokens=2).stream(prompts.ALONE, DATA, AloneReply))
    with pytest.raises(Unanswered, match="context"):
        open_model().ask(prompts.ALONE, {"snippet": "word " * CONTEXT}, AloneReply)


def test_a_real_count_of_tokens_is_taken_for_a_cut_only_when_it_is_one(url):
    text = " ".join(" ".join(path.read_text(encoding="utf-8") for path in SAMPLES[:6]).split())
    count = len(httpx.post(url.replace("/v1", "/tokenize"), json={"content": text}).json()["tokens"])
    assert not was_truncated(text, count) and was_truncated(text, count * 2 // 3)


def test_a_question_is_answered_from_a_judgment_whatever_the_model_writes(url, own, monkeypatch):
    settings = {"MODEL": "smol", "BASE_URL": url, "CONTEXT_TOKENS": 1700, "REPLY_TOKENS": 150}
    for name, value in (settings | {"ANSWER_SECONDS": 240}).items():
        monkeypatch.setenv(f"SCALEQA_LLM__{name}", str(value))
    library = Library(own.root)
    *claims, answer = library.stream(QUESTION)
    assert claims == answer.claims != []
    for source in answer.sources:
        assert library.judgment(source.key).text[source.start : source.end].split() == source.quote.split()
    assert not [note for note in answer.notes if "did not finish" in note and "cut off" not in note]
