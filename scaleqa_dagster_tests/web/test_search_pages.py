import csv
import io

from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Library, results_csv
from scaleqa_dagster.retrieval.search import BY_MEANING_ALONE
from scaleqa_dagster.web.search_page import year_bars
from scaleqa_dagster_tests.fictional import PDF

EXACT = 'appeal* NOT "bad faith"'


def page_of(site, address, **parameters):
    return LexborHTMLParser(site.get(address, params=parameters or None).text)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_the_command_and_the_api_give_the_same_exact_search_sheet_and_hits(published, site):
    asked = {"q": EXACT, "sort": "newest", "skip": 2, "counts": True}
    (expected,) = published.lines("search", EXACT, "--sort", "newest", "--skip", 2, "--counts", "--json")
    assert site.get("/api/search", params=asked).json() | {"id": None} == expected
    rows = rows_of(published("search", EXACT, "--sort", "newest", "--all", "--csv").out)
    assert len(rows) == expected["total"] > 10 and rows[2]["file"] == expected["results"][0]["file"]
    for path in ("/search.csv", "/api/search.csv"):
        assert rows_of(site.get(path, params={"q": EXACT, "sort": "newest"}).text) == rows
    hits = site.get("/api/find", params={"judgment": PDF, "q": "cannot be withdrawn"}).json()
    assert hits == published.lines("show", PDF, "--find", "cannot be withdrawn", "--json")
    assert [hit["page"] for hit in hits] == [3]
    shown = published("search", EXACT, "--counts").out
    assert f'{len(rows)} judgments match: appeal* AND NOT "bad faith"' in shown and "   Before " in shown


def test_the_page_ranks_passages_as_the_api_does_and_leads_back_to_judgments(site):
    page = page_of(site, "/search", q="ouster of a co-owner", sort="newest")
    page = page_of(site, page.css_first("nav a[href*='passages=true']").attributes["href"])
    found = site.get("/api/search", params={"q": "ouster of a co-owner", "passages": True}).json()["results"]
    assert len({each["key"] for each in found}) < len(found)
    for card, each in zip(page.css("ol.plain > li"), found, strict=True):
        assert card.css_first(f"a[href*='{each['key']}?start={each['start']}&']")
    rows = rows_of(site.get(page.css_first("a[href^='/search.csv']").attributes["href"]).text)
    assert [row["file"] for row in rows[:10]] == [each["file"] for each in found]
    assert "passages" not in page.css_first("nav[aria-label=Order] a").attributes["href"]


def test_a_query_whose_words_no_judgment_has_says_so(site):
    for query, notes in [("zeppelin hangars", [BY_MEANING_ALONE]), ("zeppelin land", []), ("of the", [])]:
        assert site.get("/api/search", params={"q": query}).json()["notes"] == notes


def test_the_command_and_the_api_rank_the_same_passages(published, site):
    (expected,) = published.lines("search", "ouster of a co-owner", "--passages", "--json")
    found = site.get("/api/search", params={"q": "ouster of a co-owner", "passages": True}).json()
    assert found | {"id": None} == expected
    assert len({each["file"] for each in found["results"]}) < len(found["results"])


def test_a_malformed_query_is_shown_with_its_place_everywhere(published, site):
    assert "land AND ▶(gift" in published("search", "land AND (gift", exit_code=1).err
    for path in ("/search", "/api/search", "/search.csv"):
        reply = site.get(path, params={"q": "land AND (gift"})
        assert reply.status_code == 400 and "land AND ▶(gift" in reply.text
    assert "▶(gift" in site.get(f"/judgments/{PDF}", params={"find": "land AND (gift"}).text


def test_each_count_leads_to_just_so_many_judgments(site):
    page = page_of(site, "/search", q=EXACT)
    counts = [(each.css_first("a"), each.css_first("span").text()) for each in page.css(".counts li")]
    counts += [(bar, bar.attributes["aria-label"].split()[-1]) for bar in page.css(".years a")]
    assert len(counts) > 20
    for link, count in counts:
        assert site.get(f"/api{link.attributes['href']}&k=1").json()["total"] == int(count), link.html


def test_years_are_grouped_into_a_few_bars_with_the_gaps_kept():
    assert year_bars({2019: 2, 2021: 1}) == [(2019, 2019, 2), (2020, 2020, 0), (2021, 2021, 1)]
    bars = year_bars({1895: 1, 1899: 2, 2024: 4})
    assert (len(bars), bars[0], bars[-1]) == (14, (1890, 1899, 3), (2020, 2029, 4))


def test_a_sheets_cells_are_never_formulas(published):
    (result,) = Library(published.root).search('"cannot be withdrawn"').results
    (row,) = rows_of(results_csv([result.model_copy(update={"title": "=1+1", "text": '\t@SUM(A1), "x"\n'})]))
    assert (row["title"], row["text"], row["page"]) == ("'=1+1", '\'@SUM(A1), "x"', "3")


def test_a_missing_case_is_said_to_be_missing_with_a_link_to_the_nearest(site):
    notice = page_of(site, "/search", q="SC FR 990/2023").css_first(".notice")
    assert "was not found in the collection" in notice.text() and "990/2023" in notice.css_first("a").text()


def test_a_judgments_page_keeps_the_page_in_its_citation_and_numbers_the_hits(site):
    link = page_of(site, "/search", q='"cannot be withdrawn"').css_first(".result a").attributes["href"]
    page = page_of(site, link)
    assert {"at page 3" in each.attributes["data-copy"] for each in page.css("[data-copy]")} == {True}
    assert page.css_first("#hit-1").text() == "cannot be withdrawn" and not page.css("#hit-2")


def test_links_from_a_section_and_from_a_citing_case_open_at_the_place(site):
    def chosen(link):
        return "".join(each.text() for each in page_of(site, link.attributes["href"]).css(".chosen"))

    under = page_of(site, "/statute", title="Penal Code", section="138").css("ol.links a")
    assert under and {chosen(link).lower() for link in under} == {"section 138"}
    whole = page_of(site, "/statute", title="Penal Code").css("ol.links a")
    assert {chosen(link) for link in whole} == {"Penal Code"}
    cards = page_of(site, "/judgments/sc_appeal_902_2012.txt").css("aside section")
    (citing,) = [card for card in cards if card.css_first("h2").text().startswith("Cited by")]
    assert "Kolambatenna" in chosen(citing.css_first("li a"))


def test_a_flag_links_to_its_passage_follows_the_citation_and_ranks_the_later_case_first(published, site):
    results = page_of(site, "/search", q="Kolambatenna AND ouster").css(".result")
    (place,) = [at for at, each in enumerate(results) if "902/2012" in each.css_first(".aside").text()]
    assert any("904/2017" in each.css_first(".aside").text() for each in results[:place])
    assert " [overruled by " in results[place].css_first("[data-copy]").attributes["data-copy"]
    passage = page_of(site, results[place].css_first(".caution a").attributes["href"]).css(".chosen")
    shown = page_of(site, "/judgments/sc_appeal_902_2012.txt").css_first(".flags blockquote").text()
    assert "overrule" in shown and shown.split() == "".join(each.text() for each in passage).split()
    assert "[overruled by " in rows_of(site.get("/search.csv?q=SC+Appeal+902/2012").text)[0]["citation"]
    assert " ".join(shown.split()) in " ".join(published("show", "SC Appeal 902/2012").out.split())
