from datetime import date

import pytest

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.sources import listing_cache
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.court import list_court, list_saved_page
from scaleqa_dagster.sources.mirror import list_mirror
from scaleqa_dagster.sources.models import Details
from scaleqa_dagster_tests.sites import LISTING, UPLOADS, Sites, court_page, court_row, token_pdf

PDF = token_pdf("a")
LISTERS = {"mirror": list_mirror, "court": list_court}
both = pytest.mark.parametrize("source", LISTERS)


@pytest.fixture
def sites():
    with Sites({"a.pdf": PDF, "තීන්දුව 2.pdf": PDF}) as sites:
        yield sites


@pytest.fixture
def scrape(sites, tmp_path):
    def scrape(source, **changes):
        with PoliteClient(sites.settings(**changes)) as client:
            return LISTERS[source](client, client.settings, tmp_path / "cache")

    return scrape


def test_the_mirror_and_the_court_agree(sites, scrape):
    parties = '1. "Star" Mills,\nKandy\nVs.\nAttorney General\'s Clerk,\n' + "and another, " * 20_000
    sites.add("c.pdf", PDF, case_number="SC/FR/9/2018", decided=date(2021, 3, 4), parties=parties)
    mirror, court = scrape("mirror"), scrape("court")
    assert [entry.file for entry in mirror] == ["c.pdf", "තීන්දුව 2.pdf", "a.pdf"]
    assert [entry.model_copy(update={"locations": entry.locations[1:]}) for entry in mirror] == court
    assert mirror[0].details == Details(
        case_number="SC/FR/9/2018",
        decided=date(2021, 3, 4),
        title='"Star" Mills v. Attorney General\'s Clerk',
    )
    assert mirror[0].locations == [
        f"{sites.mirror.url}/data/2020s/2021/2021-03-04-SC-FR-9-2018/doc.pdf",
        f"{sites.court.url}{UPLOADS}c.pdf",
        f"{sites.archive.url}/web/2id_/{sites.court.url}{UPLOADS}c.pdf",
    ]


@both
def test_an_unchanged_listing_is_not_sent_again(sites, scrape, source, tmp_path):
    first = scrape(source)
    assert scrape(source) == first
    next((tmp_path / "cache").iterdir()).write_text("damaged")
    assert scrape(source) == first
    sites.add("c.pdf", PDF)
    sites.remove("a.pdf")
    assert [entry.file for entry in scrape(source)] == ["c.pdf", "තීන්දුව 2.pdf"]
    assert [request.status for request in getattr(sites, source).requests] == [200, 304, 200, 200]


@both
@pytest.mark.parametrize(
    ("fault", "reason"),
    [("500", "HTTP 500"), ("challenge", "saved from a browser"), ("html", "no recognisable rows")],
)
def test_a_bad_listing_is_an_error_and_spares_the_kept_one(sites, scrape, source, fault, reason):
    site, first = getattr(sites, source), scrape(source)
    site.fail(LISTING, fault)
    with pytest.raises(UserError, match=reason):
        scrape(source)
    site.heal()
    assert (scrape(source), site.requests[-1].status) == (first, 304)


@both
@pytest.mark.parametrize("fault", ["cut", "cut-unannounced"])
def test_half_a_listing_is_not_a_listing(sites, scrape, source, fault):
    for number in range(8):
        sites.add(f"{number}.pdf", PDF)
    getattr(sites, source).fail(LISTING, fault)
    with pytest.raises(UserError, match="cut short"):
        scrape(source)


@both
def test_a_listing_that_is_off_oversize_or_empty(sites, scrape, source, monkeypatch):
    with pytest.raises(UserError, match=f"sources.{source}_url"):
        scrape(source, **{f"{source}_url": ""})
    sites.judgments = []
    with pytest.raises(UserError, match="no recognisable rows"):
        scrape(source)
    monkeypatch.setattr(listing_cache, "MAX_LISTING_BYTES", 10)
    with pytest.raises(UserError, match="larger than the limit"):
        scrape(source)


def test_one_file_under_two_dates_is_one_entry(sites, scrape):
    sites.add("a.pdf", PDF, case_number="SC/APPEAL/1/2019", decided=date(2022, 5, 6))
    entry, _ = scrape("mirror")
    assert [location.startswith(sites.mirror.url) for location in entry.locations] == [
        True,
        True,
        False,
        False,
    ]
    assert (entry.details.case_number, entry.details.decided) == ("SC/APPEAL/1/2019", None)


@pytest.mark.parametrize("linked", [True, False])
def test_two_judgments_in_one_case_stay_two(sites, scrape, linked):
    case = {"case_number": "SC/FR/9/2018", "parties": "A Vs. B", "linked": linked}
    sites.add("order.pdf", PDF, **case)
    before = {entry.identity for entry in scrape("mirror")}
    sites.add("judgment.pdf", PDF, **case)
    assert before < {entry.identity for entry in scrape("mirror")}


def test_a_row_without_a_link_survives_a_corrected_date(sites, scrape):
    judgment = sites.add("c.pdf", PDF, linked=False)
    before = scrape("mirror")[0]
    judgment.decided = date(2023, 1, 2)
    after = scrape("mirror")[0]
    assert (after.identity, after.file, len(after.locations)) == (before.identity, "sc_appeal_3_2019.pdf", 1)


def test_a_saved_page(sites, tmp_path):
    links = [
        f"https://web.archive.org/web/20250101000000/https://supremecourt.lk{UPLOADS}a.pdf",
        f"/web/20250101000000im_/http://www.supremecourt.lk{UPLOADS}b.pdf",
        f"{UPLOADS}c.pdf#page=2",
        f"..{UPLOADS}d.pdf",
        "#",
        "javascript:void(0)",
        "",
    ]
    page = tmp_path / "saved.html"
    page.write_text(court_page([court_row(date(2020, 1, 2), "SC/FR/9/2018", "A Vs. B", links)]), "utf-8")
    assert {
        entry.identity: entry.locations for entry in list_saved_page(page, sites.settings(archive_url=""))
    } == {f"supreme/{name}.pdf": [f"{sites.court.url}{UPLOADS}{name}.pdf"] for name in "abcd"}
    page.write_text("<html>Just a moment...</html>")
    for path, reason in [(page, "no recognisable rows"), (tmp_path / "absent.html", "No such file")]:
        with pytest.raises(UserError, match=reason):
            list_saved_page(path, sites.settings())
