import json
import threading

import pytest

from scaleqa_dagster.api import Library
from scaleqa_dagster.retrieval.standing import DISSENT
from scaleqa_dagster_tests.chat_server import error, streamed
from scaleqa_dagster_tests.fictional import ARGUMENT, HOLDING, PDF, QUESTION

UNANSWERED = "Who is liable when a drone delivering vaccines collides with a satellite?"


@pytest.fixture(scope="module")
def library(published):
    return Library(published.root)


def test_the_answer_is_the_holding_and_not_counsels_argument_in_the_same_words(published, library):
    (row,) = published.lines("ask", QUESTION, "--json")
    first = row["sources"][0]
    assert (first["file"], first["page"]) == (PDF, 3) and HOLDING in first["quote"]
    assert HOLDING in row["answer"] and ARGUMENT not in row["answer"]
    assert "wind rose" not in row["answer"]


@pytest.mark.parametrize(
    "question",
    [
        QUESTION,
        "Must an employer justify ending a probationer's services?",
        "Can one co-owner acquire land by prescription?",
    ],
)
def test_every_quote_is_the_judgments_own_text(library, question):
    sources = library.ask(question).sources
    assert 1 <= len(sources) <= 3
    for source in sources:
        assert library.judgment(source.key).text[source.start : source.end].split() == source.quote.split()
        assert not source.quote.endswith("?")


def test_a_question_that_the_collection_does_not_answer_is_declined_with_the_nearest_cases(
    published, library
):
    answer = library.ask(UNANSWERED)
    assert (answer.answer, answer.sources, len(answer.nearest)) == (None, [], 5)
    assert "does not answer that" in published("ask", UNANSWERED).out


def test_a_quote_from_a_dissent_says_so_in_the_answers_own_text(library):
    answer = library.ask("Will few report a fraud if a junior accountant may be removed after reporting one?")
    assert DISSENT in answer.answer and DISSENT in answer.sources[0].cautions


@pytest.fixture
def writing(library, own, server, monkeypatch):
    monkeypatch.setenv("SCALEQA_LLM__MODEL", "scripted")
    monkeypatch.setenv("SCALEQA_LLM__BASE_URL", server.url)
    monkeypatch.setenv("SCALEQA_LLM__RETRIES", "0")
    return Library(own.root)


def claim(data, text, quote):
    number = next((each["number"] for each in data["passages"] if quote[:25] in each["text"]), 1)
    return {"claim": text, "source": number, "quote": quote}


def test_prose_keeps_only_the_claims_with_a_real_source(writing, server):
    good = "A promised pension cannot be withdrawn unheard."

    def script(_, data, __):
        claims = [
            claim(
                data,
                "A pension can be withdrawn at will.",
                "a pension may be withdrawn at the will of the State",
            ),
            claim(data, good, HOLDING[12:70]),
            claim(data, good, HOLDING) | {"source": 99},
            claim(data, "Section 77 protects a pension promised in writing.", HOLDING),
            claim(data, "Kahawatta v. Treasury protects a pension promised in writing.", HOLDING),
            claim(data, "Bail is always granted to smugglers.", HOLDING),
            claim(data, "A public authority can withdraw a pension.", ARGUMENT[23:]),
        ]
        reply = json.dumps({"claims": claims})
        return streamed(reply[start : start + 7] for start in range(0, len(reply), 7))

    server.script = script
    answer = writing.ask(QUESTION)
    assert (answer.answer, answer.generator) == (f"{good} [1]", "scripted")
    assert [source.quote for source in answer.sources] == [HOLDING]
    assert answer.notes == ["Left out, for want of a real source: 6 of the language model's claims."]
    assert QUESTION not in server.requests[0]["messages"][0]["content"]


def test_a_claim_is_shown_before_the_model_has_finished_and_stands_if_it_never_does(writing, server):
    seen = threading.Event()

    def pieces(data):
        yield '{"claims": [' + json.dumps(claim(data, "A promised pension needs a hearing.", HOLDING))
        assert seen.wait(20)
        yield ', {"claim": "And then'

    server.script = lambda _, data, __: streamed(pieces(data))
    parts = writing.stream(QUESTION)
    assert next(parts).source.file == PDF
    seen.set()
    (answer,) = parts
    assert len(answer.claims) == 1 and "cut off" in answer.notes[0]


@pytest.mark.parametrize(
    "reply",
    [lambda: error(500, "down"), lambda: error(401, "no key"), lambda: streamed(["I would rather not."])],
)
def test_a_model_that_fails_leaves_the_quoted_answer_and_says_so(writing, server, reply):
    server.script = lambda *_: reply()
    answer = writing.ask(QUESTION)
    assert (
        HOLDING in answer.answer and answer.generator == "extractive" and "did not finish" in answer.notes[0]
    )


def test_a_model_may_decline_and_is_not_asked_what_the_collection_cannot_answer(writing, server):
    server.script = lambda *_: streamed(['{"claims": []}'])
    assert writing.ask(UNANSWERED).answer is None and not server.requests
    assert writing.ask(QUESTION).answer is None and len(server.requests) == 1
