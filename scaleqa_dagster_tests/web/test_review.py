import json
import re
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.assets.casebase.test_set import review_state, stored_test_set
from scaleqa_dagster.casebase.reviews import Reviews
from scaleqa_dagster.defs.automation import new_reviews
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.app import create_app
from scaleqa_dagster_tests.running import chromium, new_page, serving

EDITED = "May a <script>alert(1)</script> co-owner prescribe?"


@pytest.fixture
def visit(copied):
    app = create_app(Library(copied.root))

    def as_reviewer(name):
        client = TestClient(app, "http://127.0.0.1")
        client.post("/review/name", data={"reviewer": name})
        return client

    return as_reviewer


def open_id(client):
    return re.search(r'name="id" value="(\w+)"', client.get("/review").text)[1]


def decide(client, id, verdict="accept", query=EDITED, **more):
    return client.post("/review/decide", data={"id": id, "verdict": verdict, "query": query, **more})


def test_two_reviewers_get_different_questions_and_never_overwrite_each_other_unawares(copied, visit):
    first, second = visit("First Reviewer"), visit("දෙවන Reviewer")
    id = open_id(first)
    assert open_id(second) != id == open_id(first)
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(decide, [first, second], [id, id], ["accept", "reject"]))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    refused = next(reply.text for reply in replies if reply.status_code == 409)
    assert (
        "has already decided" in refused
        and "&lt;script&gt;alert(1)" in refused
        and "<script>alert" not in refused
    )

    (standing,) = Reviews(copied.home).standing().values()
    loser = second if standing.reviewer == "First Reviewer" else first
    assert loser.post("/review/undo", data={"number": standing.number}).status_code == 400
    assert decide(loser, id, query="Another?", replaces=standing.number).status_code == 200
    assert review_state(copied.home).accepted[0].query == "Another?"


def text_of(reply, box="query"):
    return LexborHTMLParser(reply.text).css_first(f"#{box}").text()


def undo(client, reply):
    return client.post(
        "/review/undo", data={"number": re.search(r'name="number" value="(\d+)"', reply.text)[1]}
    )


def test_a_questions_address_shows_that_question_after_it_is_decided(copied, visit):
    client = visit("First Reviewer")
    address, id = client.get("/review").url, open_id(client)
    decide(client, id)
    decide(client, open_id(client), "reject")
    again = client.get(address)
    assert (
        f'value="{id}"' in again.text and text_of(again) == EDITED and "You decided to accept" in again.text
    )
    # A repeat is not recorded, and yet it is what Undo is about.
    undo(client, decide(client, id))
    assert [each.verdict for each in Reviews(copied.home).standing().values()] == ["reject"]


def test_undo_keeps_the_edit_and_the_question(visit):
    first, second = visit("First Reviewer"), visit("Second Reviewer")
    id = open_id(first)
    undone = undo(first, decide(first, id, answer="My answer."))
    assert (text_of(undone), text_of(undone, "answer")) == (EDITED, "My answer.")
    assert open_id(second) != id
    theirs = second.get(undone.url)
    assert "First Reviewer has this question open too" in theirs.text and text_of(theirs) != EDITED


def test_a_reviewer_who_agrees_has_a_decision_of_her_own_to_undo(copied, visit):
    first, second = visit("First Reviewer"), visit("Second Reviewer")
    id, earlier = open_id(first), open_id(second)

    def reviewers():
        return {id: each.reviewer for id, each in Reviews(copied.home).standing().items()}

    decide(second, earlier, query="Another?")
    his = decide(first, id)
    assert 'action="/review/undo"' not in decide(second, id, "reject").text
    undo(second, decide(second, id))
    assert reviewers() == {earlier: "Second Reviewer", id: "First Reviewer"}
    decide(second, id)
    assert reviewers()[id] == "First Reviewer"
    undo(first, his)
    assert reviewers()[id] == "Second Reviewer"


def test_a_decision_goes_under_the_reviewers_name_whatever_was_signed_since(copied, visit):
    client = visit("First Reviewer")
    client.post("/retained", data={"question": "Why?", "answer": "Because.", "author": "The Chambers"})
    decide(client, open_id(client))
    opened = open_id(client)
    client.post("/review/name", data={"reviewer": "In Another Tab"})
    decide(client, opened, query="Another?", reviewer="First Reviewer")
    assert [each.reviewer for each in Reviews(copied.home).standing().values()] == ["First Reviewer"] * 2


def test_other_sites_and_nameless_or_malformed_requests_change_nothing(copied, visit):
    client = visit("First Reviewer")
    form = {"id": open_id(client), "verdict": "reject"}
    assert (
        client.post("/review/decide", data=form, headers={"Origin": "http://127.0.0.1:9"}).status_code == 403
    )
    assert client.get("/review", headers={"Host": "rebound.example"}).status_code == 400
    assert decide(client, "q0").status_code == 400
    assert decide(client, form["id"], "maybe").status_code == 422
    assert decide(client, form["id"], query="x" * 600_000).status_code == 413
    assert decide(visit(" "), form["id"]).status_code == 409
    assert Reviews(copied.home).standing() == {}


def test_decisions_survive_re_chunking_and_only_they_count_as_reviewed(copied, visit, tmp_path):
    client = visit("First Reviewer")
    before = review_state(copied.home).waiting
    decide(client, open_id(client))
    decide(client, open_id(client), "reject")
    decide(client, open_id(client), query=before[2].query)
    late = open_id(client)

    copied("run", "--set", "chunks.tokens=130")
    assert decide(client, late, query=before[3].query).status_code == 200
    copied("run", "--set", "chunks.tokens=130")

    trial = stored_test_set(copied.project)
    reviewed = [question for question in trial.questions if question.reviewed]
    assert [(q.query, q.edited) for q in reviewed] == [
        (EDITED, True),
        (before[2].query, False),
        (before[3].query, False),
    ]
    assert [question.sources for question in reviewed[1:]] == [before[n].sources for n in (2, 3)]
    assert before[1].query not in trial.queries and len(trial.questions) > 3
    snippets = {case.id: case.snippet for case in trial.cases}
    for was in before[0].sources:  # The rewritten question copies nothing, so its snippets are whole.
        assert was.withheld in snippets[was.id] and was.snippet in snippets[was.id]
    for source in (source for question in trial.questions[1:] for source in question.sources):
        assert source.id in snippets and not any(source.withheld in snippet for snippet in snippets.values())
    about = copied.metadata("retrieval_heatmaps")["about"]
    assert f"rewritten by {reviewed[0].reviewer}: 1), 3 reviewed by " in about and "a person" not in about

    copied("remove", review_state(copied.home).files[reviewed[0].sources[0].judgment])
    assert EDITED not in json.dumps(copied.lines("export", "testset")) + client.get("/review").text
    assert len(Reviews(copied.home).standing()) == 4


def test_a_sheet_goes_out_and_comes_back_and_the_sensor_then_updates_the_test_set(copied, tmp_path):
    def tick(cursor):
        project = ProjectResource(home=str(copied.root))
        with dg.build_sensor_context(cursor=cursor, resources={"project": project}) as context:
            return new_reviews(context), context.cursor

    sheet = tmp_path / "sheet.csv"
    copied("review", "export", sheet)
    _, cursor = tick(None)
    assert isinstance(tick(cursor)[0], dg.SkipReason)
    sheet.write_text(
        re.sub(r"(?m)^(q\w{12}),,", r"\1,accept,", sheet.read_text(encoding="utf-8"), count=2),
        encoding="utf-8",
    )
    assert "2 accepted" in copied("review", "import", sheet, "--reviewer", "First Reviewer").out
    assert sum(question["reviewed"] for question in copied.lines("export", "testset")) == 2
    waiting, cursor = tick(cursor)
    assert isinstance(waiting, dg.SkipReason)
    assert tick(cursor)[0].asset_selection == [dg.AssetKey("hybrid_qa_test_set")]


@pytest.mark.slow
def test_five_items_reviewed_from_the_keyboard_are_whole_after_a_re_run(copied):
    questions = review_state(copied.home).waiting

    with serving(copied, "serve") as address, chromium() as browser:
        page = new_page(browser, address)

        def press(key, totals):
            with page.expect_navigation():
                page.keyboard.press(key)
            expect(page.locator("#totals")).to_contain_text(totals)

        page.goto("/review")
        expect(page.locator("#reviewer")).to_be_focused()  # Autofocus comes after the page has loaded.
        page.keyboard.type("First Reviewer")
        press("Enter", "0 of 1000 accepted")
        expect(page.locator(".snippet")).to_have_text([source.snippet for source in questions[0].sources])
        press("a", "1 of 1000 accepted")
        page.keyboard.press("e")
        page.keyboard.press("Control+A")
        page.keyboard.type(EDITED)
        press("Control+Enter", "2 of 1000 accepted")
        press("a", "3 of 1000 accepted")
        press("u", "2 of 1000 accepted")
        press("r", "1 rejected")
        press("s", "1 rejected")
        press("a", "3 of 1000 accepted")
        press("r", "3 of 1000 accepted · 2 rejected")

        with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop.
            thread.submit(copied, "run", "--set", "chunks.tokens=160", "--retrain").result()

        page.set_viewport_size({"width": 375, "height": 700})
        page.goto("/review")
        expect(page.locator("#totals")).to_contain_text("3 of 1000 accepted · 2 rejected")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    final = stored_test_set(copied.project)
    reviewed = [(question.query, question.reviewer) for question in final.questions if question.reviewed]
    assert reviewed == [
        (query, "First Reviewer") for query in (questions[0].query, EDITED, questions[4].query)
    ]
    assert {questions[2].query, questions[5].query}.isdisjoint(final.queries)
