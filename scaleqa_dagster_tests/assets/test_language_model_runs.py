"""The pipeline with a language model, which a scripted server plays."""

from scaleqa_dagster_tests.chat_server import chat, error

KEY = "sk-fictional-0123456789"
PLACARDS = "sc_fr_916_2022.txt"


def using(server, *more):
    settings = ["llm.model=scripted", f"llm.base_url={server.url}", "llm.retries=0", *more]
    return [part for setting in settings for part in ("--set", setting)]


def test_a_key_alone_sends_nothing(copied, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    copied("run", "--set", "chunks.tokens=200", "--until", "hybrid_qa_test_set")
    assert server.requests == []
    assert {case["generator"] for case in copied.lines("export", "casebase")} == {"extractive"}


def test_the_model_writes_records_cases_and_questions_and_a_failed_item_fails_alone(copied, server):
    def script(shape, data, _):
        if "a pram" in data.get("snippet", data.get("text", "")) and shape != "AloneReply":
            return chat(refusal="No.") if shape == "CaseReply" else error(500, "Hiccup")
        return None

    server.script = script
    output = copied("run", *using(server, "llm.embedding_model=vectors"))

    assert (
        "tokens for 24 judgments" in output.err
        and "1 cases are by rules alone: the model refused" in output.out
    )
    records = {record["file"]: record for record in copied.lines("export", "cases")}
    assert "Hiccup" in records[PLACARDS]["problem"] and records.pop(PLACARDS)["generator"] == "extractive"
    assert {(record["generator"], record["summary"]) for record in records.values()} == {
        ("scripted", "A scripted summary.")
    }
    cases = copied.lines("export", "casebase")
    assert [case["file"] for case in cases if case["generator"] != "scripted"] == [PLACARDS]
    assert not any("Invented Entity" in case["entities"] for case in cases)
    questions = copied.lines("export", "testset")
    assert len(questions) >= 5 and all(q["answer"] and q["generator"] == "scripted" for q in questions)
    assert any(request["model"] == "vectors" for request in server.requests)
    about = copied.metadata("retrieval_heatmaps")["about"]
    assert "(scripted), none reviewed" in about and "Synthetic" not in about
    assert not copied.check("casebase", "model_answered").passed

    server.script = lambda *_: None
    copied("run", *using(server, "llm.embedding_model=vectors"))
    assert {record["generator"] for record in copied.lines("export", "cases")} == {"scripted"}
    server.requests.clear()
    copied("run", *using(server, "llm.embedding_model=vectors"))
    assert server.requests == []

    copied("run", "--until", "casebase")
    assert {record["generator"] for record in copied.lines("export", "cases")} == {"extractive"}


def test_a_budget_stops_the_run_after_the_estimate_with_search_working_and_nothing_paid_twice(
    scaleqa, server
):
    output = scaleqa("run", "--source", "sample", *using(server, "llm.budget_tokens=0"), exit_code=1)
    *_, estimate, stop = output.err.splitlines()
    assert "tokens for 24 judgments" in estimate and "llm.budget_tokens" in stop
    assert server.requests == [] and scaleqa.found("placards")[0] == PLACARDS

    scaleqa("run", *using(server, "llm.budget_tokens=9000"), exit_code=1)
    assert server.requests
    scaleqa("run", *using(server), "--until", "casebase")
    assert len({str(request) for request in server.requests}) == len(server.requests)


def test_the_key_goes_to_the_server_and_nowhere_else(copied, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    replies = [error(400, f"Odd key {KEY}"), chat({"question": KEY, "answer": KEY, "entities": []})] * 4
    server.script = lambda *_: replies.pop() if replies else error(401, f"Incorrect API key provided: {KEY}")
    output = copied("run", *using(server, "llm.concurrency=1"), exit_code=1)
    assert server.keys == {f"Bearer {KEY}"} and "Incorrect API key" in output.err
    stored = b"".join(path.read_bytes() for path in copied.root.rglob("*") if path.is_file())
    assert KEY not in output.err + output.out and KEY.encode() not in stored
    assert KEY not in copied("run", "--set", f"llm.key_variable={KEY}", exit_code=1).err
