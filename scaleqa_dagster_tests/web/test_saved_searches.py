from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Filters, Library, UserError
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.people import removal_file, saved_searches_folder
from scaleqa_dagster_tests.fictional import MARKUP, PDF, SCRIPT
from scaleqa_dagster_tests.web.test_site import FOLLOWING_A_LINK, TOKEN
from scaleqa_dagster_tests.web.visiting import visit

ATOM = {"": "http://www.w3.org/2005/Atom"}


@contextmanager
def before_the_arrival_of(scaleqa, name):
    """Hide a judgment for a while, which to a search is as if a later run had brought it."""
    write_text(file := removal_file(scaleqa.home, scaleqa.keys()[name]), "{}")
    yield
    file.unlink()


def test_a_search_tells_once_of_each_judgment_that_came_to_match_it(own):
    library = Library(own.root)
    with before_the_arrival_of(own, PDF):
        own("search", "pension* OR ouster", "--save", "Pensions")
        ranked = library.save_search("withdrawing a promised pension")
        filtered = library.save_search("pension*", filters=Filters(court="Court of Appeal"))
        assert [each.new_count for each in library.saved_searches()] == [0, 0, 0]
    again = library.save_search("pension*  OR ouster")
    assert (again.name, again.new_count, len(library.saved_searches())) == ("Pensions", 1, 3)
    assert "990/2023" in own("searches", "open", again.id, "--peek").out
    (news,) = own.lines("searches", "open", again.id, "--json")
    assert [each["file"] for each in news["new"]] == [PDF]
    later = library.open_search(again.id)
    assert (later.new, [each.file for each in later.earlier]) == ([], [PDF])
    counts = {each["id"]: each["new_count"] for each in own.lines("searches", "list", "--json")}
    assert counts == {again.id: 0, ranked.id: 1, filtered.id: 0}
    own("searches", "delete", again.id)
    assert "No saved search" in own("searches", "open", again.id, exit_code=1).err


def test_a_malformed_search_is_not_saved_and_a_damaged_one_spoils_no_other(own):
    library = Library(own.root)
    with pytest.raises(UserError, match="never closed"):
        library.save_search("gift AND (deed")
    with pytest.raises(UserError, match="No saved search"):
        library.open_search("../../sources")
    sound, damaged = library.save_search("gift*"), library.save_search("deed*")
    (saved_searches_folder(own.home) / f"{damaged.id}.json").write_text("{")
    faults = {each.id: each.fault for each in library.saved_searches()}
    assert faults[sound.id] is None and f"{damaged.id}.json is damaged" in faults[damaged.id]
    assert visit(own).post(f"/searches/{damaged.id}/delete").text.count('class="card saved"') == 1


def test_only_a_visitors_own_opening_uses_up_the_news(own):
    site = visit(own)
    with before_the_arrival_of(own, PDF):
        listed = site.post("/searches", data={"q": "pension*", "court": "Supreme Court", "name": SCRIPT})
    link = LexborHTMLParser(listed.text).css_first(".saved h2 a")
    assert link.text() == SCRIPT
    new = [
        len(LexborHTMLParser(site.get(link.attributes["href"], headers=headers).text).css("#new .result"))
        for headers in (FOLLOWING_A_LINK, {"Sec-Purpose": "prefetch"}, {}, {})
    ]
    assert new == [1, 1, 1, 0]


def test_a_feed_needs_no_token_gives_none_away_and_ends_with_the_token_or_the_search(own):
    site, member = visit(own, TOKEN), {"Authorization": f"Bearer {TOKEN}"}
    with before_the_arrival_of(own, MARKUP):
        saved, other = (
            site.post("/api/searches", json={"query": query, "name": "<Beacons>\b"}, headers=member).json()
            for query in ("beacon*", "gift*")
        )
    assert site.post(f"/api/searches/{saved['id']}/open", headers=member).json()["new"]
    reply = site.get(saved["feed"])
    (entry,) = (feed := ElementTree.fromstring(reply.content)).findall("entry", ATOM)
    assert "<Beacons>" in feed.find("title", ATOM).text and "beacon" in entry.find("summary", ATOM).text
    assert reply.content == site.get(saved["feed"]).content and TOKEN not in reply.text + saved["feed"]
    link, key = entry.find("link", ATOM).get("href"), saved["feed"].split("/")[-1].removesuffix(".atom")
    assert site.get(link, headers=member).status_code == 200
    assert site.get(link, headers={"Authorization": f"Bearer {key}"}).status_code == 401
    assert site.get("/api/searches").status_code == 401
    assert site.get(saved["feed"].replace(saved["id"], other["id"])).status_code == 404
    assert visit(own, f"another {TOKEN}").get(saved["feed"]).status_code == 404
    assert site.delete(f"/api/searches/{saved['id']}", headers=member).status_code == 204
    assert site.get(saved["feed"]).status_code == 404
