"""Correcting a record's fields, from the command line and from the judgment's page."""

import pytest
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Filters, Library, UserError
from scaleqa_dagster.research.field_corrections import parse_field
from scaleqa_dagster.web.app import create_app

FILE = "sc_fr_916_2022.txt"
TITLE = "<b>Walker</b> v. Warden"


def form_of(page):
    form = {"shown": []}
    for field in LexborHTMLParser(page.text).css("form.card input, form.card option[selected]"):
        name, value = field.attributes.get("name", "outcome"), field.attributes["value"] or ""
        form[name] = [*form[name], value] if name == "shown" else value
    return form


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ("date", "4th November, 2010", "2010-11-04"),
        ("Date", " 04/11/2010", "2010-11-04"),
        ("outcome", "Partly  Allowed", "partly allowed"),
        ("report", "(1999) 3 s.l.r. 137; 15 N.L.R. 65", ["[1999] 3 Sri LR 137", "15 NLR 65"]),
        ("title", "", None),
    ],
)
def test_a_value_is_read_as_people_type_it(field, typed, value):
    assert list(parse_field(field, typed).model_dump(mode="json", exclude_defaults=True).values()) == [
        value
    ] * bool(value)


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("date", "3/25/2011"),
        ("date", "2010"),
        ("date", "2999-01-01"),
        ("outcome", "won"),
        ("report", "page 5"),
        ("judge", "X"),
        ("title", "x" * 501),
        ("title", "A\x1b[2J"),
    ],
)
def test_a_value_that_cannot_be_right_is_refused(field, typed):
    with pytest.raises(UserError):
        parse_field(field, typed)


def test_a_correction_on_the_page_shows_at_once_outlasts_a_run_and_can_be_taken_back(copied):
    library = Library(copied.root)
    site, before = TestClient(create_app(library), base_url="http://127.0.0.1"), library.judgment(FILE)
    address = (
        LexborHTMLParser(site.get(f"/judgments/{FILE}").text)
        .css_first("a[href$='/record']")
        .attributes["href"]
    )
    opened = form_of(site.get(address)) | {"by": "A Reviewer"}

    refused = site.post(address, data=opened | {"title": TITLE, "date": "soon"})
    assert (
        refused.status_code == 400 and form_of(refused)["title"] == TITLE and library.judgment(FILE) == before
    )
    site.post(address, data=opened | {"title": TITLE, "outcome": "other"})
    page = site.post(address, data=opened | {"date": "1.2.1999", "report": "[1999] 3 SLR 937"})

    assert (
        LexborHTMLParser(page.text).css_first("h1").text() == TITLE
        and "A Reviewer corrected the date" in page.text
    )
    for _ in range(2):
        (found,) = library.search("placards", filters=Filters(to_year=1999, outcome="other")).results
        assert found.citation == f"{TITLE}, [1999] 3 Sri LR 937 (Supreme Court, 1 February 1999)"
        assert library.search("[1999] 3 Sri LR 937").results[0].file == FILE
        copied("run", "--until", "search_index")
    site.post(address, data=form_of(site.get(address)) | {"undo": "title"})
    assert (library.judgment(FILE).title, library.judgment(FILE).outcome) == (before.title, "other")

    copied("correct-field", "SC FR 916/2022", "date", "--undo")
    (case,) = (each for each in copied.lines("export", "cases") if each["file"] == FILE)
    assert (case["decided"], sorted(case["corrected_fields"])) == (
        str(before.decided),
        ["outcome", "reported_as"],
    )
    assert "has no correction" in copied("correct-field", FILE, "date", "--undo", exit_code=1).err
