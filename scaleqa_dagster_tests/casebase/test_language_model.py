import time

import pytest

from scaleqa_dagster.casebase import prompts
from scaleqa_dagster.casebase.hybrid import Pair
from scaleqa_dagster.casebase.language_model import LanguageModel
from scaleqa_dagster.casebase.prompts import QuestionReply, Unanswered
from scaleqa_dagster.casebase.replies import BudgetSpent, Replies
from scaleqa_dagster.casebase.writer import Writer, write_question
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.settings import Llm
from scaleqa_dagster.text.models import JudgmentText, Span
from scaleqa_dagster_tests.casebase.test_cases import FACT, case_of
from scaleqa_dagster_tests.chat_server import RECORD, TOKENS_A_CALL, chat, error


@pytest.fixture
def open_model(server, tmp_path):
    def opened(period="first", **changes):
        settings = Llm(**{"model": "scripted", "base_url": server.url, "retries": 1} | changes)
        return LanguageModel(settings, Replies(tmp_path / "replies.sqlite", period, settings.budget_tokens))

    return opened


def ask(model, item=0):
    return model.ask("A task.", {"item": item}, QuestionReply)


def test_nothing_is_asked_twice_even_at_once_or_after_a_restart(server, open_model):
    server.delay = 0.1
    model = open_model()
    first = list(model.each(lambda item: ask(model, item), [0, 0, 1, 2, 3, 4, 5, 5]))
    assert ask(open_model("second"), 1) == first[2]
    assert len(server.requests) == 6 and 1 < server.most_at_once <= 4


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (chat(refusal="I cannot help with that."), "refused"),
        (chat(finish_reason="content_filter"), "refused"),
        (chat('{"question": "Wh', finish_reason="length"), "cut off"),
        (chat("Here is some JSON!"), "not the JSON"),
        (chat({"question": "Why?"}), "not the JSON"),
    ],
)
def test_an_unusable_reply_has_its_reason_and_is_not_paid_for_again(server, open_model, reply, reason):
    server.script = lambda *_: reply
    for _ in range(2):
        with pytest.raises(Unanswered, match=reason):
            ask(open_model())
    assert len(server.requests) == 1


def test_a_higher_token_limit_asks_again_only_for_what_was_cut_off(server, open_model):
    server.script = lambda _, data, body: (
        data["item"] and body["max_tokens"] < 200 and chat("{", finish_reason="length")
    )
    ask(open_model(reply_tokens=100), 0)
    with pytest.raises(Unanswered):
        ask(open_model(reply_tokens=100), 1)
    assert all(ask(open_model(reply_tokens=300), item).answer for item in (0, 1))
    assert len(server.requests) == 3


def test_a_rate_limit_is_waited_out(server, open_model):
    times = []
    server.script = lambda *_: (
        times.append(time.monotonic()) or (len(times) == 1 and error(429, "Slow down", **{"Retry-After": 1}))
    )
    assert ask(open_model()).answer
    assert times[1] - times[0] >= 0.95


@pytest.mark.parametrize(
    "reply",
    [error(429, "Quota exceeded", "insufficient_quota"), error(401, "Bad key"), error(404, "No such model")],
)
def test_an_empty_quota_or_a_wrong_set_up_stops_everything_with_no_retry(server, open_model, reply):
    server.script = lambda *_: reply
    model = open_model(concurrency=1)
    with pytest.raises(UserError, match=reply[1]["error"]["message"]):
        list(model.each(lambda item: ask(model, item), range(20)))
    assert len(server.requests) == 1


def test_one_server_error_costs_one_item_and_a_run_of_them_stops(server, open_model):
    server.script = lambda *_: error(500, "Broken")
    model = open_model(retries=0)
    for item in range(9):
        with pytest.raises(Unanswered, match="Broken"):
            ask(model, item)
    with pytest.raises(UserError, match="fails every request"):
        ask(model, 9)
    server.script = lambda *_: None
    assert not model.complete and ask(open_model(), 0).answer


def test_options_that_a_model_rejects_are_left_out(server, open_model):
    def reasoning_model(_, __, body):
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature'")
        return "max_tokens" in body and error(400, "Use 'max_completion_tokens' instead")

    server.script = reasoning_model
    model = open_model()
    assert ask(model, 0) and ask(model, 1)
    assert len(server.requests) == 4 and server.requests[-1]["max_completion_tokens"] == 2000


def test_the_budget_is_never_overrun_and_the_next_period_goes_on(server, open_model):
    for period in ("first", "first", "second"):
        model = open_model(period, budget_tokens=1000, reply_tokens=TOKENS_A_CALL)
        with pytest.raises(BudgetSpent):
            list(model.each(lambda item, model=model: ask(model, item), range(50)))
        assert 500 < model.replies.spent <= 1000
    assert len(server.requests) * TOKENS_A_CALL == 2 * model.replies.spent


def test_a_server_that_is_down_is_an_error_that_names_it(server, open_model):
    server.stop()
    with pytest.raises(UserError, match=r"127\.0\.0\.1"):
        ask(open_model(retries=0))


def test_a_long_judgment_is_read_in_parts_that_fit_and_pass_their_summary_on(server, open_model):
    text = "\n\n".join(f"Paragraph {number} of a long fictional judgment. " * 10 for number in range(40))
    server.script = lambda _, data, __: chat(
        RECORD | {"summary": f"After {data['part']}.", "findings": [data["part"]]}
    )
    writer = Writer(open_model(context_tokens=2500, reply_tokens=500))
    record = writer.record(CaseRecord(), JudgmentText(text=text, body=Span(start=0, end=len(text))))
    sent = [" ".join(message["content"] for message in request["messages"]) for request in server.requests]
    assert len(sent) == len(record.findings) > 3 and record.summary == f"After {len(sent)} of {len(sent)}."
    assert all(prompts.estimate_tokens(request) + 500 <= 2500 for request in sent)
    assert "After 1 of" in sent[1] and all(f"Paragraph {number} " in " ".join(sent) for number in range(40))


@pytest.mark.parametrize(
    ("replies", "problem"),
    [
        ({}, None),
        (
            {"QuestionReply": chat({"question": f"{FACT[:-1]}?", "answer": "Yes."})},
            "the question copies a snippet",
        ),
        ({"AloneReply": chat({"complete_answer": "yes"})}, "one snippet answers the question alone"),
        (
            {"QuestionReply": chat({"question": ", {", "answer": "Yes."})},
            "the reply had no question or no answer",
        ),
        ({"AloneReply": chat(refusal="No.")}, "the model refused"),
    ],
)
def test_a_hybrid_question_must_need_both_snippets_and_copy_neither(server, open_model, replies, problem):
    server.script = lambda shape, *_: replies.get(shape)
    question = write_question(open_model(), Pair(case_of("a"), case_of("b"), 1, "test"))
    assert (question.problem, question.generator) == (problem, "scripted")


@pytest.mark.parametrize("shape", [prompts.RecordReply, prompts.CaseReply, QuestionReply, prompts.AloneReply])
def test_schemas_are_closed_and_require_every_field_as_strict_mode_demands(shape):
    schema = shape.model_json_schema()
    for part in [schema, *schema.get("$defs", {}).values()]:
        assert part["additionalProperties"] is False and part["required"] == list(part["properties"])
