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
from scaleqa_dagster_tests.chat_server import RECORD, TOKENS_A_CALL, chat, error, keep_alives, streamed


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
        (error(400, "The prompt was filtered.", "content_filter"), "refused"),
        ((200, {"choices": [{"finish_reason": "content_filter"}]}, {}), "refused"),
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


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Filtered", "content_filter"),
        error(400, "Too long"),
        error(413, "Too large"),
        error(500, "Odd"),
    ],
)
def test_items_that_always_fail_do_not_stop_the_later_runs_that_ask_only_for_them(server, open_model, reply):
    server.script = lambda _, data, __: data.get("item", 1) % 2 == 0 and reply
    for period in ("first", "second"):
        model, failed = open_model(period, retries=0), []
        for item in range(24):
            try:
                ask(model, item)
            except Unanswered:
                failed.append(item)
        assert failed == list(range(0, 24, 2))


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


def stream(model, item=0):
    return list(model.stream("A task.", {"item": item}, QuestionReply))


def usage(total, prompt=None):
    return {"choices": [], "usage": {"total_tokens": total, "prompt_tokens": prompt}}


@pytest.mark.parametrize(("call", "beat"), [(ask, b" "), (stream, b": keep-alive\n\n"), (stream, "")])
def test_keep_alives_do_not_put_off_the_time_limit(server, open_model, call, beat):
    server.script = lambda *_: streamed(keep_alives(beat))
    model, started = open_model(timeout_seconds=0.3, retries=0), time.monotonic()
    with pytest.raises(Unanswered, match="took longer than"):
        call(model)
    assert time.monotonic() - started < 3


def test_a_person_does_not_wait_through_retries_of_a_hung_server(server, open_model):
    server.delay = 2
    with pytest.raises(Unanswered, match=r"took longer than llm\.answer_seconds"):
        stream(open_model(answer_seconds=0.3, retries=4))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "chunk",
    [
        {"choices": [{"index": 0, "content_filter_results": {}}]},
        {"choices": [{"delta": None}, None]},
        {"choices": [{"delta": {"reasoning_content": "Let me see."}}]},
        {"choices": [{"delta": {"content": [1]}}]},
        {"choices": None},
        {"usage": {}},
        None,
    ],
)
def test_a_chunk_with_no_text_is_passed_over(server, open_model, chunk):
    server.script = lambda *_: streamed([chunk, "{", chunk, "}", chunk])
    assert stream(open_model())[-1] == "{}"


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ({"choices": [{"finish_reason": "content_filter"}]}, "refused"),
        ({"choices": [{"delta": {"refusal": "No."}}]}, "refused"),
        ({"choices": [{"delta": {}, "finish_reason": "length"}]}, "cut off"),
        ({"error": {"message": "Out of memory"}}, "Out of memory"),
        (b"data: \xff{\n\n", "decode"),
    ],
)
def test_a_stream_that_ends_badly_says_why(server, open_model, last, reason):
    server.script = lambda *_: streamed(["{", last])
    with pytest.raises(Unanswered, match=reason):
        stream(open_model())


def test_a_stream_costs_what_the_server_counts_or_else_the_most_that_it_could(server, open_model):
    server.script = lambda _, __, body: streamed(["{}", *[usage(1900)] * ("stream_options" in body)])
    stream(open_model("counted"))
    assert open_model("counted").replies.spent == 1900
    server.script = lambda _, __, body: (
        error(400, "Unknown field: stream_options") if "stream_options" in body else streamed(["{}"])
    )
    stream(open_model("uncounted"))
    assert open_model("uncounted").replies.spent > Llm().reply_tokens
    server.script = lambda *_: error(503, "Loading")
    with pytest.raises(Unanswered):
        stream(open_model("refused"))
    assert open_model("refused").replies.spent == 0


def test_answers_that_are_written_at_once_share_one_budget(server, open_model):
    server.script = lambda *_: streamed(["{", "}", usage(100)])
    first, second = (open_model(budget_tokens=3000) for _ in range(2))
    next(begun := first.stream("A task.", {}, QuestionReply))
    with pytest.raises(BudgetSpent):
        stream(second)
    assert list(begun) and stream(second)


@pytest.mark.parametrize(("words", "read"), [(5000, 2050), (3900, 4096), (3900, 4095)])
def test_a_reply_to_a_prompt_that_the_server_cut_is_not_used_or_kept(server, open_model, words, read):
    long, whole = "word " * words, {"question": "Why?", "answer": "Because."}
    server.script = lambda _, __, body: (
        streamed(["{}", usage(read, read)]) if body["stream"] else chat(whole, prompt_tokens=read)
    )
    for call in (ask, stream):
        with pytest.raises(Unanswered, match=f"read only {read:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
            call(open_model(), long)
    server.script = lambda *_: chat(whole, prompt_tokens=words + 300)
    assert ask(open_model(), long).answer


def test_a_prompt_that_has_a_contexts_length_by_chance_is_answered_and_kept(server, open_model):
    whole = {"question": "Why?", "answer": "Because."}
    server.script = lambda _, data, __: chat(whole, prompt_tokens=4095 + len(data) ** 3)
    assert ask(open_model()) == ask(open_model()) and len(server.requests) == 2


def test_embeddings_need_no_index(open_model):
    first, second = open_model(embedding_model="vectors").embed(["a", "a" * 97])
    assert list(first) == list(second) == [1, 0]
