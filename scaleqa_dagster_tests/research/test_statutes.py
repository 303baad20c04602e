"""The sample's Act and its amendment, through the command, the site and the Python API."""

import json
from dataclasses import replace

import pytest

from scaleqa_dagster.api import UserError
from scaleqa_dagster.retrieval.search import rank, top_results
from scaleqa_dagster_tests.web.test_search_pages import page_of

ACT, AMENDMENT = "Passenger Lifts Act, No. 91 of 2009", "Passenger Lifts (Amendment) Act, No. 92 of 2019"
BEFORE, AFTER = "sc_appeal_922_2015.txt", "sc_appeal_923_2019.txt"
UNSAFE = "What must an inspector do with a lift that is unsafe?"


def test_a_section_is_the_same_everywhere(published, library, site):
    (view,) = published.lines("statute", "passenger lifts act", 4, "--json")
    assert view == site.get("/api/statute", params={"title": ACT, "section": "4"}).json()
    assert view == library.statute("Act No. 91 of 2009", "s. 4").model_dump(mode="json")
    assert "within two years" in view["text"]["latest"]["text"]
    assert "within five years" in view["text"]["amendments"][0]["words"]["text"]
    assert {each["file"]: each["predates"] for each in view["judgments"]} == {BEFORE: [AMENDMENT], AFTER: []}
    for shown in (published("statute", ACT, 4).out, page_of(site, "/statute", title=ACT, section=4).text()):
        shown = " ".join(shown.replace("|", "").split())
        assert "wording before it was amended" in shown and "within five years" in shown
        assert "there may be other amendments" in shown


def test_a_statutes_page_lists_its_sections_and_leads_to_its_file(published, library, site):
    changed = {each.number: each.status for each in library.statute(ACT).contents if each.status}
    assert changed == {"4": "amended", "4A": "inserted", "6": "repealed"}
    assert [each["name"] for each in published.lines("statute", "--json")] == [AMENDMENT, ACT]
    page = page_of(site, "/statute", title=ACT)
    assert all(site.get(each.attributes["href"]).status_code == 200 for each in page.css("main a[href^='/']"))
    assert "PASSENGER LIFTS ACT" in site.get(page.css_first("a[href$='/original']").attributes["href"]).text
    assert site.get("/statutes/none/original").status_code == 404
    assert library.statute(AMENDMENT, "2").changes == [(ACT, "4")]
    assert page_of(site, "/statute", title=AMENDMENT, section=2).css_first(".state a").text() == f"{ACT} 4"
    assert f"It changes {ACT} 4" in published("statute", AMENDMENT, 2).out
    with pytest.raises(UserError, match="is no section"):
        library.statute(ACT, "preamble")


def test_search_shows_sections_apart_and_leaves_the_judgments_alone(library, site):
    named = page_of(site, "/search", q="passenger lifts act s.4a").css_first("#sections").text()
    assert "within seven days of the notice" in named and "As inserted by section 3" in named
    found = library.search(UNSAFE)
    assert [each.section for each in found.sections] == ["2"]
    bare = replace(library.index, statutes=None)
    without = top_results(bare, rank(bare, UNSAFE), 10).results
    assert [(each.key, each.score) for each in found.results] == [(each.key, each.score) for each in without]
    assert not library.search("Passenger Lifts Act").sections
    assert not library.search("Can one co-owner acquire the whole land by prescription?").sections
    assert library.search("Passenger Lifts Act 40").notes == [
        f"No section 40 was found in the copy held of the {ACT}."
    ]


def test_an_answer_quotes_a_section_as_a_statute_with_its_edition(published, library, site):
    answer = library.ask(UNSAFE)
    assert answer.answer.startswith(f"Statute: {ACT}, section 2 (as enacted, certified on 14 September 2009)")
    assert "shall seal it" in answer.statutes[0].quote
    first = json.loads(site.get("/api/ask/stream", params={"q": UNSAFE}).text.splitlines()[0])
    assert first == {"statute": answer.statutes[0].model_dump(mode="json")}
    assert "[S1] Statute:" in published("ask", UNSAFE).out
    assert "shall seal it" in page_of(site, "/ask", q=UNSAFE).css_first("#answer-card .statute").text()


def test_an_amended_text_comes_with_its_amendment_and_a_repealed_one_is_not_quoted(library):
    amended = library.ask("What does section 4(2) of the Passenger Lifts Act say?").answer
    assert (
        amended.index("within two years")
        < amended.index("before it was amended")
        < amended.index("five years")
    )
    for question in (
        "Does section 2 apply to a lift used while a building is under construction?",
        f"{ACT} s. 6",
    ):
        assert "used only while" not in (library.ask(question).answer or "")
    assert library.search(f"{ACT} s. 6").sections[0].cautions[0].startswith("Repealed by section 4 of")


def test_only_the_earlier_judgment_is_said_to_predate_the_amendment(library, site):
    results = {each.file: each for each in library.search('"Passenger Lifts Act"').results}
    assert results[BEFORE].cautions == [
        f"Decided before section 4 of the {ACT} was amended by the {AMENDMENT}."
    ]
    assert not any("Decided before" in each for each in results[AFTER].cautions)
    page = page_of(site, f"/judgments/{BEFORE}")
    assert AMENDMENT in page.css_first("#amended").text() and not library.judgment(AFTER).amended_since
    link = page.css_first("#text a.to-section")
    assert link.text() == "Section 4(2)" and "within two years" in site.get(link.attributes["href"]).text


@pytest.mark.parametrize(
    ("section", "words", "status", "warning"),
    [
        ("2(2)", "An inspector who finds a lift to be unsafe shall seal it", "exact", None),
        ("2(2)", "An inspector who finds a lift to be unsafe may seal it", "altered", None),
        ("2", "Every hotel shall keep a register of the guests who ride upward", "not found", None),
        (
            "4(2)",
            "the owner from proving a defect which appears within two years",
            "exact",
            "before it was amended",
        ),
        ("6", "Nothing in section 2 shall apply to a lift which is used only while", "exact", "Repealed by"),
        ("4A", "4A. An installer who is given notice of a defect in a lift shall examine", "exact", None),
    ],
)
def test_a_drafts_quotation_of_a_section(library, section, words, status, warning):
    report = library.check(f"Section {section} of the Passenger Lifts Act provides: “{words}”.".encode())
    (quotation,) = report.quotations
    assert (quotation.status, quotation.authority) == (status, report.sections[0].label)
    assert warning in quotation.cautions[0] if warning else not quotation.cautions


def test_a_checked_draft_links_to_its_sections(site):
    draft = "We rely on section 6 of the Passenger Lifts Act, and on section 3 of the Prescription Ordinance."
    page = site.post("/check", files={"draft": ("draft.txt", draft)}).text
    assert "section=6" in page and "Repealed by section 4" in page and "section=3" not in page
