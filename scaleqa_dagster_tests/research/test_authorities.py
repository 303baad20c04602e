import random
import shutil

import pytest
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Library, UserError
from scaleqa_dagster.assets.serving.authorities import read_learnt_citations
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.people import removal_file
from scaleqa_dagster.law.field_corrections import RecordFields
from scaleqa_dagster.research.field_corrections import store_field_corrections
from scaleqa_dagster.web.app import create_app
from scaleqa_dagster_tests.commands import Scaleqa
from scaleqa_dagster_tests.fictional import SCRIPT
from scaleqa_dagster_tests.research.citing_home import citing_home

LAMP = "A keeper who leaves the lamp unlit must answer for every wreck that follows on the reef."
BUOY = "A harbour master who moves a buoy without notice to the pilots is liable for the loss."
BOAST = "no keeper of any lamp can ever be made to answer for any wreck at all"
OMEGA = "Omegasinghe v. Attorney General"
JUDGMENTS = {
    "held": ("Nimal Thoduwawa", 2011, "I hold that a pilot must sound the channel before he enters it."),
    "first": ("Amal Fictional", 2015, f"In {OMEGA} [2007] 1 Sri LR 218 it was held:", f"“{LAMP}”"),
    "second": (
        "Bimal Fictional",
        2015,
        "In Omegasinghe vs. AG (2007) 1 SLR 218 it was held that a keeper who leaves the lamp unlit must"
        " answer for the wreck.",
        "In Thoduwawa v. Attorney General CA/HCC/1/2010 [2011] 2 Sri LR 40 it was held that a pilot must"
        f" sound the channel before he takes a ship into it {SCRIPT}.",
    ),
    "third": ("Chamal Fictional", 2019, f"In {OMEGA} [2007] 1 Sri LR 216 it was held:", f"“{BUOY}”"),
    "argued": (
        "Dimal Fictional",
        2020,
        f"Counsel submitted that {OMEGA} [2007] 1 SLR 218 held that {BOAST}.",
    ),
    "namesake": (
        "Emal Fictional",
        2021,
        "See Sunil Omegasinghe v. Attorney General CA/77/2001 and Olegasinghe v. Attorney General 9 NLR 1.",
        "In Sigma v. Tau 20 NLR 5 it was held that a ferryman may charge what he likes by night.",
    ),
    "overruling": (
        "Gimal Fictional",
        2022,
        "Sigma v. Tau 20 NLR 5 is hereby overruled.",
        "In Kappa v. Lambda 70 NLR 9 it was held that a ferryman may never charge what he likes at all.",
    ),
}


@pytest.fixture(scope="module")
def citing(tmp_path_factory):
    return citing_home(tmp_path_factory.mktemp("citing"), JUDGMENTS)


@pytest.fixture
def library(citing):
    return Library(citing.root)


@pytest.fixture
def changed(citing, tmp_path):
    return Library(shutil.copytree(citing.root, tmp_path / "home"))


@pytest.fixture(scope="module")
def site(citing):
    return TestClient(create_app(Library(citing.root)), "http://127.0.0.1")


def test_a_report_gives_the_citation_that_most_use_and_keeps_namesakes_apart(library):
    report = library.authority(OMEGA)
    assert (report.name, report.citations, report.judgment) == (OMEGA, ["[2007] 1 Sri LR 218"], None)
    assert report.slips == {"[2007] 1 Sri LR 216": 1}
    assert [each.key for each in report.citing[:2]] == ["argued", "third"]
    assert report.by_year == {"2015": 2, "2019": 1, "2020": 1}
    assert {each.citations[0] for each in report.namesakes} == {"CA/77/2001", "9 NLR 1"}


def test_like_propositions_are_one_point_and_counsels_is_none(library):
    report = library.authority(OMEGA)
    assert [point.judgments for point in report.points] == [2, 1]
    assert BUOY in report.points[1].statement.text and report.points[1].statement.quoted
    assert BOAST not in str(report.points)
    assert [each.whose_words for each in report.citing[0].passages] == ["A party's case"]


@pytest.mark.parametrize(
    "typed",
    [
        "omegasinghe vs ag",
        "Omegasimghe v. The Attorney-General",
        "Attorney General v Omegasinghe",
        "(2007) 1 S.L.R. 218",
        "2007 1 slr 216",
        "Omegasinghe v AG [2007] 1 SLR 218",
    ],
)
def test_an_authority_is_found_however_it_is_typed(library, typed):
    assert library.authority(typed).id == library.authority(OMEGA).id


def test_any_slip_of_one_letter_still_finds_the_case(library):
    rng = random.Random(0)
    for _ in range(40):
        at, letter = rng.randrange(1, 9), rng.choice(["", *"bdgklmprstu"])
        typed = "Thoduwawa"[:at] + letter + "Thoduwawa"[at + rng.randrange(2) :]
        assert library.authority(f"{typed} v. Attorney General").id == "held", typed


def test_a_held_judgment_learns_its_report_from_those_that_cite_it(library):
    for name in ("[2011] 2 Sri LR 40", "held.txt", "ca hcc 1/10", "held"):
        assert library.authority(name).citations == ["[2011] 2 Sri LR 40", "CA/HCC/1/2010"]
    assert read_learnt_citations(library.home) == {"held": ["[2011] 2 Sri LR 40"]}


def test_a_name_with_another_citation_is_not_taken_for_the_case_that_is_known(library):
    with pytest.raises(UserError, match="does not show that there is no such case"):
        library.authority(f"{OMEGA} 44 NLR 100")


def test_the_leading_authority_comes_with_the_proposition_that_fits(library):
    (lamp, *_), (buoy, *_) = map(
        library.authorities, ["keeper leaves lamp unlit", "harbour master moves a buoy"]
    )
    assert lamp.name == buoy.name == OMEGA and lamp.cited_by == 4
    assert "lamp unlit" in lamp.proposition.text and BUOY in buoy.proposition.text
    assert library.authorities("stamp duty on mortgages") == library.authorities("the of and") == []


def test_an_overruled_case_ranks_below_what_replaced_it_and_says_so(library):
    results = {
        each.name: each for each in library.authorities("may a ferryman charge what he likes by night")
    }
    assert results["Kappa v. Lambda"].score > results["Sigma v. Tau"].score
    assert "overruled" in results["Sigma v. Tau"].cautions[0]
    assert "overruled" in results["Sigma v. Tau"].later_history


def test_a_removal_holds_at_once(changed):
    assert changed.authorities("harbour master moves a buoy") and changed.authority("Sigma v. Tau").cautions
    for key in ("third", "overruling", "held"):
        write_text(removal_file(changed.home, key), "{}")
    report = changed.authority(OMEGA)
    assert (report.cited_by, report.slips, len(report.points)) == (3, {}, 1)
    assert changed.authorities("harbour master moves a buoy") == []
    assert changed.authority("Sigma v. Tau").cautions == []
    for name in ("Kappa v. Lambda", "70 NLR 9", "[2007] 1 Sri LR 216", "CA/HCC/1/2010"):
        with pytest.raises(UserError):
            changed.authority(name)


def test_a_corrected_title_shows_at_once(changed):
    store_field_corrections(
        changed.home, "third", {"title": RecordFields(title="C. v. The State")}, "A clerk"
    )
    assert "Chamal" not in changed.authority(OMEGA).model_dump_json()


def test_a_home_whose_run_stopped_at_the_graph_gives_the_same_report(library, changed):
    changed.home.table("authorities").unlink()
    changed.home.result("authority_index").unlink()
    assert changed.authority(OMEGA) == library.authority(OMEGA)
    assert "scaleqa run" in Scaleqa(changed.home.root)("authorities", "lamp", exit_code=1).err


def test_the_passage_that_gives_the_treatment_comes_first_and_none_shows_twice(tmp_path):
    paragraphs = (
        "The point arose in Sigma v. Tau 20 NLR 5.",
        "The ferry in this appeal ran by night and by day.",
        "I return to Sigma v. Tau (supra). In that case the ferry was free.",
        "That case is clearly distinguishable.",
    )
    citing_home(tmp_path, {"only": ("Amal Fictional", 2015, *paragraphs)})
    (citing,) = Library(tmp_path).authority("20 NLR 5").citing
    assert "distinguishable" in citing.passages[0].text and citing.treatment == "distinguished"
    assert " ".join(each.text for each in citing.passages).count("the ferry was free") == 1


def test_a_corpus_that_cites_nothing_has_no_leading_authorities(tmp_path):
    scaleqa = citing_home(tmp_path, {"held": JUDGMENTS["held"]})
    assert scaleqa.lines("authorities", "pilot", "--json") == [{"id": None, "results": []}]
    assert "No judgment here cites it" in scaleqa("cited-by", "held.txt").out


def test_the_commands_and_the_api_agree(citing, site, tmp_path):
    (tmp_path / "queries.jsonl").write_text('{"id": 7, "query": "keeper leaves lamp unlit"}')
    (line,) = citing.lines("authorities", "--queries", tmp_path / "queries.jsonl", "-k", 1, "--json")
    assert line["id"] == 7 and line["results"][0]["citations"] == ["[2007] 1 Sri LR 218"]
    assert (
        site.get("/api/authorities", params={"q": "keeper leaves lamp unlit", "k": 1}).json()
        == line["results"]
    )
    edges, report = citing.lines("cited-by", OMEGA, "--json"), site.get(f"/api/authorities/{OMEGA}").json()
    assert [edge["file"] for edge in edges] == [each["file"] for each in report.pop("citing")]
    assert edges[0]["authority"] == report
    shown = " ".join(citing("cited-by", OMEGA).out.split())
    assert "1. In 2 judgments" in shown and "By year: 2015 (2)" in shown and "Other authorities" in shown
    assert "! Flagged as overruled" in citing("cites", "namesake.txt").out
    assert "None found" in citing("cited-by", "Upsilon v. Phi").out


def test_the_pages_show_a_judgments_words_as_text(site):
    for address in (
        "/authorities/held",
        "/authorities?q=pilot+sounds+channel",
        "/authorities-panel?q=pilot+channel",
    ):
        page = LexborHTMLParser(site.get(address).text)
        assert SCRIPT in page.text() and not page.css("script:not([src])")


def test_a_name_or_citation_leads_to_the_authoritys_page(site):
    page = LexborHTMLParser(site.get("/authorities", params={"q": "20 NLR 5"}).text)
    assert page.css_first("h1").text() == "Sigma v. Tau"
    assert "is hereby overruled" in page.css_first("section").text()
    assert "overruled" in page.css_first("[data-copy]").attributes["data-copy"]
    assert "What courts say" in site.get("/authorities-panel", params={"q": "sigma v tau"}).text


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/authorities", 200),
        ("/authorities?q=%3F", 400),
        ("/authorities/outside:nothing", 404),
        ("/api/authorities/99 NLR", 404),
        ("/api/authorities/" + "a" * 600, 400),
        ("/api/authorities?q=lamp&k=0", 422),
        ("/api/authorities?q=" + "lamp+" * 5000, 400),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_its_reason(site, address, status):
    assert site.get(address).status_code == status
