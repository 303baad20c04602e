import pytest
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster_tests.fictional import HOLDING, PDF, QUESTION
from scaleqa_dagster_tests.web.test_site import TOKEN
from scaleqa_dagster_tests.web.visiting import visit

PROBATION = "sc_appeal_911_2020.txt"
TYPED = {
    "question": QUESTION,
    "answer": "A hearing. [1] A trial. [2]",
    "author": "A Reviewer",
    "judgment": [PDF, PROBATION, ""],
    "quote": [HOLDING, "Probation is a period of trial.", ""],
}
CLEARED = TYPED | {"quote": [" ", *TYPED["quote"][1:]]}
BROWSER = {"Accept": "text/html"}


@pytest.fixture
def site(own):
    return visit(own)


def fields(reply, form="form[data-draft]"):
    found = {}
    for node in LexborHTMLParser(reply.text).css_first(form).css("input, textarea"):
        value = node.text() if node.tag == "textarea" else node.attributes.get("value") or ""
        found.setdefault(node.attributes["name"], []).append(value)
    return found


def standing(site):
    return [
        (each["answer"], [one["file"] for one in each["sources"]])
        for each in site.get("/api/retained").json()
    ]


def test_a_cleared_source_takes_its_marks_with_it_even_after_a_refusal(site):
    refused = site.post("/retained", data=CLEARED | {"author": " "})
    assert refused.status_code == 400 and fields(refused)["judgment"] == TYPED["judgment"]
    site.post("/retained", data=fields(refused) | {"author": "A Reviewer"})
    assert standing(site) == [("A hearing. A trial. [1]", [PROBATION])]
    by_hand = site.post("/retained", data=CLEARED | {"answer": "A trial. [1]"})
    assert by_hand.status_code == 400 and "cites [1], which you cleared" in by_hand.text


def test_a_correction_replaces_the_answer_and_a_withdrawal_can_be_taken_back(site):
    site.post("/retained", data=TYPED)
    form = fields(site.get("/ask", params={"q": QUESTION}))
    site.post(
        "/retained", data=form | {"question": f"{QUESTION} Ever?", "answer": "Never. [1]", "author": "B"}
    )
    (kept,) = site.get("/api/retained").json()
    for _ in range(2):
        listed = site.post(f"/retained/{kept['id']}/withdraw")
    assert standing(site) == [] and site.get("/api/ask", params={"q": QUESTION}).json()["retained"] == []
    site.post(LexborHTMLParser(listed.text).css_first(".put-aside form").attributes["action"])
    assert site.get("/api/retained").json() == [kept]
    (replaced,) = site.get("/api/retained?aside=true").json()
    assert site.post(f"/api/retained/{replaced['id']}/restore").status_code == 204


def test_nobody_replaces_anothers_answer_unawares(site):
    site.post("/retained", data=TYPED)
    warned = site.post("/retained", data=TYPED | {"answer": "Mine.", "author": "B"})
    assert warned.status_code == 409 and TYPED["answer"] in warned.text and standing(site)[0][0] != "Mine."
    site.post("/retained", data=fields(warned))
    assert standing(site) == [("Mine.", [PDF, PROBATION])]


def test_what_was_typed_outlasts_an_expired_log_in_and_a_wrong_token(own):
    site = visit(own, TOKEN)
    asked = site.post("/retained", data=TYPED | {"answer": '"><b>නඩුව\r\n[2]'}, headers=BROWSER)
    again = site.post("/login", data=fields(asked, "main form") | {"token": "wrong"}, headers=BROWSER)
    assert (asked.status_code, again.status_code) == (401, 401) and "Log out" not in again.text
    assert not (own.home.people / "answers").exists()
    listed = site.post("/login", data=fields(again, "main form") | {"token": TOKEN}, headers=BROWSER)
    assert standing(site) == [('"><b>නඩුව\n[2]', [PDF, PROBATION])] and "Log out" in listed.text

    away = {"token": TOKEN, "resend": "1", "next": "//elsewhere.example"}
    reply = site.post("/login", data=away, follow_redirects=False)
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert site.post("/logout", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    site.post("/logout")
    assert site.get("/api/retained").status_code == 401 and not site.cookies
    assert "Log out" not in visit(own).get("/").text
