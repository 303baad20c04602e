import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Library
from scaleqa_dagster.assets.serving.index import build_search_index
from scaleqa_dagster.web import slow_work
from scaleqa_dagster.web.app import create_app
from scaleqa_dagster_tests.fictional import HOLDING, MARKUP, PDF, QUESTION, SCRIPT
from scaleqa_dagster_tests.running import wait_for
from scaleqa_dagster_tests.web.visiting import visit

TOKEN = "a token that is only for tests"
ELSEWHERE = {"Sec-Fetch-Site": "cross-site"}
FOLLOWING_A_LINK = ELSEWHERE | {"Sec-Fetch-Dest": "document"}


def test_the_api_gives_what_the_commands_do(published, site):
    for command, path in [("search", "/api/search"), ("ask", "/api/ask")]:
        (expected,) = published.lines(command, QUESTION, "--court", "supreme", "--json")
        assert site.get(path, params={"q": QUESTION, "court": "supreme"}).json() | {"id": None} == expected
    assert [site.get("/api/judgments/SC/Appeal/990/2023").json()] == published.lines("show", PDF, "--json")
    *claims, whole = map(json.loads, site.get("/api/ask/stream", params={"q": QUESTION}).iter_lines())
    assert [line["claim"] for line in claims] == whole["answer"]["claims"] != []


@pytest.mark.parametrize("path", ["/ask", "/api/ask", "/api/ask/stream"])
def test_more_stalled_answers_than_the_site_has_threads_hold_up_no_search(site, monkeypatch, path):
    released, asks = threading.Event(), 45
    monkeypatch.setattr(
        "scaleqa_dagster.answering.answer.retrieve_cases", lambda *_: released.wait(120) and []
    )
    with site, ThreadPoolExecutor(asks + 1) as threads:
        try:
            replies = [threads.submit(site.get, path, params={"q": QUESTION}) for _ in range(asks)]
            wait_for(
                lambda: slow_work._threads.statistics().tasks_waiting == asks - slow_work.MOST_AT_ONCE, 60
            )
            for other in (f"/search?q={QUESTION}", "/api/search?q=land", f"/judgments/{PDF}"):
                assert threads.submit(site.get, other).result(60).status_code == 200
            assert not any(each.done() for each in replies)
        finally:
            released.set()
        assert {each.result().status_code for each in replies} == {200}


def test_every_page_and_link_works_and_nothing_comes_from_another_host(site):
    waiting = ["/", "/search?q=ouster+co-owner&k=3", f"/ask?q={QUESTION}"]
    seen, kinds = set(waiting), set()
    while waiting:
        reply = site.get(address := waiting.pop())
        assert reply.status_code == 200, address
        assert "default-src 'self'" in reply.headers["content-security-policy"]
        page = LexborHTMLParser(reply.text if "html" in reply.headers["content-type"] else "")
        for node in page.css("[href], [src], [action]"):
            link = next(filter(None, map(node.attributes.get, ("href", "src", "action")))).partition("#")[0]
            assert link[:1] in ("/", "") and link[:2] != "//"
            kind = link.split("?")[0], "section=" in link
            if link and node.tag != "form" and link not in seen and kind not in kinds:
                seen.add(link)
                kinds.add(kind)
                waiting.append(link)
    assert {"/statute", "/statutes", "/coverage", "/docs", "/openapi.json", "/retained"} < {
        path for path, _ in kinds
    }
    assert len(seen) > 50


def test_a_result_opens_its_judgment_at_the_passage_with_the_pdf_at_that_page(published, site):
    hit = LexborHTMLParser(site.get("/search", params={"q": '"cannot be withdrawn"'}).text).css_first(
        ".result"
    )
    assert [mark.text() for mark in hit.css("mark")] == ["cannot be withdrawn"]
    assert (
        "990/2023 (Supreme Court, 5 June 2024) at page 3"
        in hit.css_first("[data-copy]").attributes["data-copy"]
    )
    page = LexborHTMLParser(site.get(hit.css_first("a").attributes["href"]).text)
    assert HOLDING in "".join(node.text() for node in page.css(".chosen"))
    assert page.css_first(".text").text() == site.get(f"/api/judgments/{PDF}").json()["text"]
    original = site.get(page.css_first("#passage a").attributes["href"])
    assert original.content == (published.root.parent / "judgments" / PDF).read_bytes()
    assert original.headers["content-type"] == "application/pdf"


def test_text_from_judgments_queries_and_people_stays_text(own):
    site, hostile = visit(own), f'beacon keeper dismissed for writing in its log "><img src=x>{SCRIPT}'
    key = own.keys()[MARKUP]
    typed = {"question": hostile, "answer": hostile, "author": SCRIPT, "judgment": key, "quote": SCRIPT}
    replies = [
        site.post("/retained", data=typed),
        site.post("/retained", data=typed | {"quote": f"{SCRIPT} and more"}),
        *(site.get(path, params={"q": hostile}) for path in ("/search", "/ask", f"/judgments/{key}")),
        site.get("/ask", params={"q": "May the keeper of a beacon be dismissed for writing in its log?"}),
        site.get("/search", params={"q": "beacon", "judge": hostile, "court": hostile}),
        site.get("/statute", params={"title": hostile}),
    ]
    assert [reply.status_code for reply in replies] == [200, 400, 200, 200, 200, 200, 200, 404]
    for reply in replies:
        assert "&lt;img src=x&gt;" in reply.text and not LexborHTMLParser(reply.text).css(
            "img, script:not([src])"
        )
    assert site.get(f"/judgments/{key}/original").headers["content-type"].startswith("text/plain")


@pytest.mark.parametrize("path", ["/search", "/ask", "/api/search", "/api/ask", "/api/ask/stream"])
@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ({"q": ""}, "no words"),
        ({"q": '"?" \0'}, "no words"),
        ({"q": "land " * 4001}, "over the limit"),
        ({"q": "land", "from_year": "last"}, "from_year"),
        ({"q": "land", "section": "12"}, "needs its statute"),
    ],
)
def test_a_bad_query_gets_a_4xx_with_its_reason(site, path, parameters, reason):
    reply = site.get(path, params=parameters)
    assert reply.status_code in (400, 422) and reason in reply.text


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/api/search", 422),
        ("/api/search?q=land&k=0", 422),
        ("/api/search?q=land&corut=supreme", 422),
        ("/search?q=land&utm_source=mail", 200),
        ("/search?q=%ff%fe+land", 200),
        ("/judgments/absent", 404),
        ("/judgments/%00", 404),
        ("/judgments/~nobody-at-all", 404),
        ("/api/judgments/..%2Fledger.sqlite", 404),
        (f"/judgments/{PDF}?start=99999999&end=5", 200),
        ("/absent", 404),
    ],
)
def test_odd_addresses(site, address, status):
    assert site.get(address).status_code == status


def test_another_sites_page_can_link_here_and_do_nothing_else(own, server, monkeypatch):
    site, draft = visit(own), {"question": "Why?", "answer": "Because.", "author": "A Reviewer"}
    assert site.get("/search?q=land", headers=FOLLOWING_A_LINK).status_code == 200
    for headers in (
        ELSEWHERE,
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
    ):
        assert site.get("/api/search?q=land", headers=headers).status_code == 403
        assert site.post("/api/retained", json=draft, headers=headers).status_code == 403
    assert site.post("/retained", data=draft, headers=FOLLOWING_A_LINK).status_code == 403
    assert site.get("/api/coverage", headers={"Host": "127.0.0.1.rebound.example"}).status_code == 400
    assert site.get("/api/retained").json() == []
    monkeypatch.setenv("SCALEQA_LLM__MODEL", "scripted")
    monkeypatch.setenv("SCALEQA_LLM__BASE_URL", server.url)
    assert QUESTION in site.get("/ask", params={"q": QUESTION}, headers=FOLLOWING_A_LINK).text
    assert not server.requests

    kept = site.post("/api/retained", json=draft, headers={"Origin": "http://127.0.0.1"})
    assert (kept.status_code, site.delete(f"/api/retained/{kept.json()['id']}").status_code) == (201, 204)


def test_with_a_token_nothing_is_given_without_it(published):
    site = visit(published, TOKEN, "http://chambers.example")
    for path in ("/", "/api/search?q=land", f"/judgments/{PDF}/original", "/review", "/openapi.json"):
        assert site.get(path).status_code == 401
        assert site.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert site.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    form = LexborHTMLParser(site.get("/search?q=co%26owner", headers={"Accept": "text/html"}).text)
    wanted = form.css_first("[name=next]").attributes["value"]
    assert site.post("/login", data={"token": "වැරදි", "next": wanted}).status_code == 401
    assert site.post("/login", data={"token": TOKEN, "next": wanted}).url.params["q"] == "co&owner"
    assert TOKEN not in str(site.cookies) and site.get("/api/search?q=land").status_code == 200
    away = site.post("/login", data={"token": TOKEN, "next": "//elsewhere.example"}, follow_redirects=False)
    assert away.headers["location"] == "/"


def test_serve_refuses_an_open_address_with_no_token_a_weak_token_and_a_busy_port(published, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "set SCALEQA_TOKEN" in published("serve", "--host", "0.0.0.0", "--port", port, exit_code=1).err
        assert "Cannot listen" in published("serve", "--port", port, exit_code=1).err
        monkeypatch.setenv("SCALEQA_TOKEN", "short")
        assert "at least 16" in published("serve", "--port", port, exit_code=1).err


def test_a_home_with_no_index_says_so(scaleqa):
    scaleqa.home.create()
    site = visit(scaleqa)
    for path in ("/", "/search?q=land", "/api/search?q=land"):
        assert (reply := site.get(path)).status_code == 503 and "no search index yet" in reply.text
    assert site.get("/coverage").status_code == 200


def test_a_rebuilt_index_is_picked_up_with_no_failed_request(own):
    library, done = Library(own.root), threading.Event()
    site = TestClient(create_app(library), "http://127.0.0.1")

    def keep_searching():
        statuses = set()
        while not done.is_set():
            statuses.add(site.get("/api/search?q=pension&rerank=false").status_code)
        return statuses

    with ThreadPoolExecutor() as threads:
        clients = [threads.submit(keep_searching) for _ in range(2)]
        try:
            versions = [build_search_index(own.project).version for _ in range(2)]
        finally:
            done.set()
    assert [client.result() for client in clients] == [{200}, {200}]
    assert library.index.manifest.folder == versions[-1]
