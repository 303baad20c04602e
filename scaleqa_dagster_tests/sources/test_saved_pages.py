from datetime import date

import pytest

from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.court import list_saved_page
from scaleqa_dagster.sources.saved_pages import is_saved_listing, partial_listing_warning
from scaleqa_dagster_tests.sites import UPLOADS, court_page, court_row

LISTING = court_page(
    court_row(date(2020, 1, 2), "SC/FR/9/2018", "A Vs. B", [f"{UPLOADS}{n}.pdf"]) for n in "ab"
)
JUDGMENT = "<p>The appellant let a shop to the respondent, who paid no rent." * 8


@pytest.mark.parametrize(
    ("content", "is_listing"),
    [
        (LISTING, True),
        ("<html>Just a moment...</html>", True),
        (JUDGMENT + "<table>" + '<tr><td><a href="a.PDF">Download</a>' * 10, True),
        (JUDGMENT, False),
        (JUDGMENT + '<a href="a.pdf">78 NLR 231</a>' * 30, False),
    ],
    ids=["listing", "challenge", "new layout", "judgment", "judgment with links"],
)
def test_a_page_given_as_a_source(tmp_path, content, is_listing):
    (tmp_path / "a.html").write_text(content, "utf-8")
    assert is_saved_listing(tmp_path / "a.html") is is_listing


@pytest.mark.parametrize(
    ("controls", "share"),
    [
        ('<div class="dataTables_info">Showing 1 to 2 of 2,600 entries</div>', "2 of the table's 2,600 rows"),
        (
            '<div class="dt-info">Showing 1 to 2 of 2 entries (filtered from 90 total entries)</div>',
            "90 rows",
        ),
        ('<a class="paginate_button">1</a><a class="paginate_button">2</a>', "one page of 2 rows"),
        ('<div class="dt-info">Showing 1 to 2 of 2 entries</div><a class="paginate_button">1</a>', None),
        ("", None),
    ],
)
def test_one_page_of_rows_is_listed_and_said_to_be_so(tmp_path, controls, share):
    page = tmp_path / "a.html"
    page.write_text(LISTING.replace("</table>", f"</table>{controls}"), "utf-8")
    assert len(list_saved_page(page, Sources())) == 2
    warning = partial_listing_warning(page)
    assert (share in warning and "HTML only" in warning) if share else warning is None
