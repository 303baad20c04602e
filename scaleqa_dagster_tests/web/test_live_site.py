"""What only a real browser or a real server shows: the Back button, fragments, and many asks at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from scaleqa_dagster.assets.casebase.test_set import review_state
from scaleqa_dagster_tests.running import chromium, new_page, serving, wait_for

pytestmark = pytest.mark.slow

TOKEN = "a token that is only for tests"
QUESTION = "Must an employer justify ending a probationer's services?"


def test_back_and_an_expired_log_in_lose_and_misplace_nothing(copied, monkeypatch):
    monkeypatch.setenv("SCALEQA_TOKEN", TOKEN)
    first, second, *_ = review_state(copied.home).waiting
    with serving(copied, "serve") as address, chromium() as browser:
        page = new_page(browser, address)

        def press(name, role="button"):
            with page.expect_navigation():
                page.get_by_role(role, name=name).first.click()

        def log_in(token=TOKEN):
            page.get_by_label("The token").fill(token)
            press("Enter")

        page.goto(f"/judgments/{first.sources[0].judgment}?start=1500&end=1600#passage")
        log_in("wrong")
        log_in()
        assert page.url.endswith("start=1500&end=1600#passage")
        expect(page.locator(".chosen").first).to_be_in_viewport()

        page.goto("/review")
        page.get_by_label("Your name").fill("First Reviewer")
        press("Start")
        page.locator("#query").fill("Edited?")
        press("Accept")
        page.go_back()
        expect(page.locator(".snippet")).to_have_text([source.snippet for source in first.sources])
        press("Accept")
        expect(page.locator("#query")).to_have_value(second.query)
        page.locator("#query").fill("Half\ndone?")
        press("Coverage", "link")
        page.go_back()
        page.context.clear_cookies(name="scaleqa_session")
        press("Accept")
        log_in()
        accepted = review_state(copied.home).accepted
        assert [(each.id, each.query) for each in accepted] == [
            (first.id, "Edited?"),
            (second.id, "Half done?"),
        ]

        page.goto(f"/ask?q={QUESTION}")
        page.get_by_text("and keep it").click()
        page.get_by_label("Your answer").fill("Only for bad faith.")
        press("Read in context", "link")
        page.go_back()
        expect(page.get_by_label("Your answer")).to_have_value("Only for bad faith.")
        press("Keep this answer")
        press("Withdraw")
        press("Restore")
        expect(page.locator(".card:not(.put-aside) .written")).to_have_text("Only for bad faith.")

        press("Log out")
        page.go_back()
        expect(page.get_by_label("The token")).to_be_visible()


def test_the_site_answers_while_the_language_model_hangs(copied, server, monkeypatch):
    monkeypatch.setenv("SCALEQA_LLM__MODEL", "scripted")
    monkeypatch.setenv("SCALEQA_LLM__BASE_URL", server.url)
    monkeypatch.setenv("SCALEQA_LLM__ANSWER_SECONDS", "300")
    released, asks, turns = threading.Event(), 45, 4
    server.script = lambda *_: released.wait(300) and (503, {}, {})
    with (
        serving(copied, "serve") as address,
        httpx.Client(base_url=address, timeout=120) as site,
        ThreadPoolExecutor(asks) as threads,
    ):
        try:
            replies = [threads.submit(site.get, "/ask", params={"q": QUESTION}) for _ in range(asks)]
            wait_for(lambda: sum(each.done() for each in replies) == asks - turns, 100)
            wait_for(lambda: len(server.requests) == turns)
            assert site.get("/search?q=land", timeout=20).status_code == 200
        finally:
            released.set()
        pages = [each.result().text for each in replies]
    assert sum("busy with other questions" in page for page in pages) == asks - turns
    assert all("<blockquote" in page and "Waiting for scripted" in page for page in pages)
