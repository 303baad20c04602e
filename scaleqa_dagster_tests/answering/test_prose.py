import json
import threading
import time

import pytest

from scaleqa_dagster.answering.entailment import follows, load_entailment_model, passes_rules
from scaleqa_dagster.api import Library
from scaleqa_dagster.settings import Llm
from scaleqa_dagster_tests.chat_server import error, keep_alives, streamed
from scaleqa_dagster_tests.fictional import ARGUMENT, HOLDING, PDF, QUESTION

GOOD = "A pension that a public authority promised in writing cannot be withdrawn unless there is a hearing."
PROVISO = "A tenant may sublet the house, provided that the landlord consents in writing."


@pytest.fixture
def writing(own, server, monkeypatch):
    monkeypatch.setenv("SCALEQA_LLM__MODEL", "scripted")
    monkeypatch.setenv("SCALEQA_LLM__BASE_URL", server.url)
    return Library(own.root)


def claim(data, text, quote):
    holding = [each["number"] for each in data["passages"] if quote[:25] in " ".join(each["text"].split())]
    return {"claim": text, "source": holding[0] if holding else 1, "quote": quote}


def claiming(server, *pairs):
    def script(_, data, __):
        reply = json.dumps({"claims": [claim(data, *pair[:2]) | dict(pair[2:]) for pair in pairs]})
        return streamed(reply[start : start + 7] for start in range(0, len(reply), 7))

    server.script = script


def test_prose_keeps_only_the_claims_with_a_real_source(writing, server):
    claiming(
        server,
        ("A pension can be withdrawn at will.", "a pension may be withdrawn at the will of the State"),
        (f"The Supreme Court held that a{GOOD[1:]} [4]", HOLDING[12:70]),
        (GOOD, HOLDING, ("source", 99)),
        ("A public authority can withdraw a pension.", ARGUMENT[23:]),
    )
    answer = writing.ask(QUESTION)
    assert (answer.answer, answer.generator) == (f"{GOOD} [1]", "scripted")
    assert [source.quote for source in answer.sources] == [HOLDING]
    assert answer.notes == ["Left out, for want of a real source: 3 of the language model's claims."]
    assert QUESTION not in server.requests[0]["messages"][0]["content"]


def test_a_claim_that_does_not_follow_leaves_its_quote_alone_and_once(writing, server):
    claiming(
        server,
        ("A public authority can withdraw a pension promised in writing without a hearing.", HOLDING),
        (f"Under the Pensions Act, a{GOOD[1:]}", HOLDING),
        ("Section 77 protects a pension promised in writing.", HOLDING),
        ("Kahawatta v. Treasury protects a pension promised in writing.", HOLDING),
        ("", HOLDING),
    )
    answer = writing.ask(QUESTION)
    assert answer.answer == f"{HOLDING} [1]" and "stand alone for 5" in answer.notes[0]


def test_the_burden_is_not_moved_and_a_question_of_law_is_no_source(writing, server):
    claiming(server, ("The burden is the employer's.", "The burden of showing this is his"))
    answer = writing.ask("Who has the burden of showing bad faith when a probationer's services are ended?")
    assert "burden of showing this is his" in answer.answer and "is the employer's" not in answer.answer

    asked = (
        "placing on the plaintiff the burden of showing that the possession of the defendant was permissive"
    )
    claiming(server, ("The plaintiff has the burden of showing that the possession was permissive.", asked))
    answer = writing.ask(
        "Has the plaintiff the burden of showing that a co-owner's possession was permissive?"
    )
    assert asked[:25] in server.requests[-1]["messages"][1]["content"]
    assert answer.generator == "extractive" and "want of a real source: 1" in answer.notes[0]


def test_with_no_checker_no_claim_is_shown(writing, server, monkeypatch, tiny_model):
    monkeypatch.setenv("SCALEQA_LLM__ENTAILMENT_MODEL", str(tiny_model))
    claiming(server, (GOOD, HOLDING))
    answer = writing.ask(QUESTION)
    assert answer.answer == f"{HOLDING} [1]" and "llm.entailment_model" in answer.notes[0]


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("A tenant may sublet with the landlord's written consent.", PROVISO, True),
        ("A tenant may sublet the house.", PROVISO, False),
        ("A decree stands.", "In the absence of fraud, a decree stands.", False),
        ("The deed was void.", "Did the Judge err in holding that the deed was void?", False),
        ("It binds strangers.", "It binds them whether or not they were parties.", True),
        ("It is barred by the Police Ordinance.", "The Evidence Ordinance bars police confessions.", False),
        ("Section 26 bars it.", "Section 25 bars it.", False),
        ("නඩුව is void.", "The deed is void.", False),
    ],
)
def test_rules_check_what_the_nli_model_misses(text, quote, expected):
    assert passes_rules(text, quote) == expected


def test_a_quote_that_is_too_long_to_read_whole_bears_nothing_out():
    model = load_entailment_model(Llm().entailment_model)
    assert follows(GOOD, HOLDING, model) and not follows(GOOD, f"{HOLDING} " * 30, model)


def test_a_claim_is_shown_before_the_model_has_finished_and_stands_if_it_never_does(writing, server):
    seen = threading.Event()

    def pieces(data):
        yield '{"claims": [' + json.dumps(claim(data, GOOD, HOLDING))
        assert seen.wait(20)
        yield ', {"claim": "And then'

    server.script = lambda _, data, __: streamed(pieces(data))
    parts = writing.stream(QUESTION)
    assert next(parts).source.file == PDF
    seen.set()
    (answer,) = parts
    assert len(answer.claims) == 1 and "cut off" in answer.notes[0]


def test_a_model_that_fails_or_finds_nothing_leaves_the_quoted_answer_and_says_so(
    writing, server, monkeypatch
):
    monkeypatch.setenv("SCALEQA_LLM__ANSWER_SECONDS", "1.5")
    for reply, note in [
        (error(500, "down"), "did not finish"),
        (error(401, "no key"), "did not finish"),
        (streamed(["I would rather not."]), "not the JSON"),
        (streamed(['{"claims": []}']), "found no answer"),
        (streamed(keep_alives()), "longer than llm.answer_seconds"),
    ]:
        server.script = lambda *_, reply=reply: reply
        answer = writing.ask(QUESTION)
        assert HOLDING in answer.answer and answer.generator == "extractive" and note in answer.notes[0]
    assert len(server.requests) == 5


def test_a_model_is_not_asked_what_the_collection_cannot_answer_or_when_prose_is_off(writing, server):
    assert (
        writing.ask("Who is liable when a drone delivering vaccines collides with a satellite?").answer
        is None
    )
    assert HOLDING in writing.ask(QUESTION, prose=False).answer and not server.requests


def test_a_busy_model_keeps_nobody_waiting_and_a_reader_who_left_holds_no_turn(writing, server, monkeypatch):
    monkeypatch.setenv("SCALEQA_LLM__CONCURRENCY", "1")
    released = threading.Event()

    def pieces(data):
        yield '{"claims": [' + json.dumps(claim(data, GOOD, HOLDING))
        assert released.wait(20)
        yield "]}"

    server.script = lambda _, data, __: streamed(pieces(data))
    next(abandoned := writing.stream(QUESTION))
    answer = writing.ask(QUESTION)
    assert HOLDING in answer.answer and "busy" in answer.notes[0] and len(server.requests) == 1
    released.set()
    deadline = time.monotonic() + 20
    while writing.ask(QUESTION).generator != "scripted":
        assert time.monotonic() < deadline
    abandoned.close()
