"""Names and addresses are only computed here: no request is made."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.settings import Sources
from scaleqa_dagster.sources.rows import ListingRow, build_entries, file_name, short_title
from scaleqa_dagster.sources.urls import mirror_base, site_of

OLD = "http://www.supremecourt.lk/images/documents/a.pdf"
APPEAL = "https://courtofappeal.lk/?download=1&doc_id=7&filename=a.pdf"
ARCHIVE = "https://web.archive.org/web/2id_/"
STAND_IN = {"court_url": "http://127.0.0.1:9/judgements/", "archive_url": ""}


def entries(*links, court="supreme", **changes):
    return build_entries(
        [ListingRow("SC/FR/9/2018", None, "", link) for link in links], court, Sources(**changes)
    )


@pytest.mark.parametrize(
    ("link", "changes", "locations"),
    [
        (OLD, {}, ["https://supremecourt.lk/images/documents/a.pdf", ARCHIVE + OLD]),
        (APPEAL, {}, [APPEAL, ARCHIVE + APPEAL]),
        (OLD, {"court_url": ""}, [ARCHIVE + OLD]),
        (APPEAL, {"court_url": "", "archive_url": ""}, []),
        (OLD, STAND_IN, ["http://127.0.0.1:9/images/documents/a.pdf"]),
        (APPEAL, STAND_IN, ["http://127.0.0.1:9/?download=1&doc_id=7&filename=a.pdf"]),
        ("http://127.0.0.1:8/a.pdf", STAND_IN, []),
        ("https://supremecourt.lk.example/a.pdf", {}, []),
        ("https://supremecourt.lk@other.example/a.pdf", {}, []),
        ("file:///home/a.pdf", {}, []),
        ("/home/a.pdf", {}, []),
        ("http://[", {}, []),
    ],
)
def test_the_settings_choose_the_hosts(link, changes, locations):
    assert entries(link, **changes)[0].locations == locations


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("https://supremecourt.lk/x/SC%20FR%201,2.PDF?v=2", "SC FR 1,2.PDF"),
        ("https://supremecourt.lk/x/../../x.pdf", "x.pdf"),
        ("https://supremecourt.lk/x/..%2F..%5Cx.pdf", "x.pdf"),
        ("https://courtofappeal.lk/?doc_id=7&filename=WRT%209.pdf.pdf", "WRT 9.pdf.pdf"),
        ("https://supremecourt.lk/", ""),
    ],
)
def test_file_names(link, name):
    assert file_name(link) == name


def test_a_moved_file_keeps_its_identity_and_other_files_get_their_own():
    assert len(entries(OLD, "https://supremecourt.lk/wp-content/uploads/judgements/a.pdf")) == 1
    others = [OLD, OLD.replace("a.pdf", "A.pdf"), APPEAL, APPEAL.replace("=7", "=8")]
    found = entries(*others) + entries(OLD, court="appeal")
    assert len({entry.identity for entry in found}) == 5


@pytest.mark.parametrize(
    ("parties", "title"),
    [
        ("K. V. Silva, Kandy -Vs- 1. Mill Ltd, Galle AND NOW Mill Ltd Vs. Silva", "K. V. Silva v. Mill Ltd"),
        ("Silva\nVS\nAttorney General\\'s Clerk View More", "Silva v. Attorney General's Clerk"),
        ("In re a rule against an attorney", "In re a rule against an attorney"),
        ("word " * 100, "word " * 11 + "word…"),
        ("View More", None),
    ],
)
def test_short_titles(parties, title):
    assert short_title(parties) == title


def test_mirror_addresses():
    assert mirror_base(Sources(mirror_court="appeal")).endswith("/data/lk_appeal_court_judgements/")
    assert mirror_base(Sources(mirror_url="http://127.0.0.1:9/data")) == "http://127.0.0.1:9/data/"


PIECES = [
    "http://",
    "supremecourt.lk",
    "other.example",
    "/",
    "..",
    "%2F",
    "\\",
    "@",
    ":",
    "?f=",
    "#",
    "a.pdf",
    "[",
]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(lambda pieces: "http://" + "".join(pieces)), max_size=5)
)
def test_any_links_give_unique_entries_with_bare_names_at_our_own_host(links):
    found = entries(*links, **STAND_IN)
    assert len({entry.identity for entry in found}) == len(found)
    for entry in found:
        assert entry.file.endswith(".pdf") and not {"/", "\\"} & set(entry.file)
        assert {site_of(location) for location in entry.locations} <= {"127.0.0.1:9"}


def appeal_row(link, number="CA/WRIT/9/2018", day=1, parties="Silva Vs. Mill Ltd"):
    return ListingRow(number, date(2020, 1, day), parties, f"https://courtofappeal.lk/{link}")


def old_row(name, upload=7, **details):
    return appeal_row(f"?melsta_doc_download=1&doc_id={upload}&filename={name}", **details)


def new_row(name, **details):
    return appeal_row(f"wp-content/uploads/judgements/{name}", **details)


@pytest.mark.parametrize(
    ("name", "number"), [("WRT 9.pdf.pdf", "CA/WRIT/9/2018"), ("wrt-9.pdf", "WRT-0009-18")]
)
def test_the_court_of_appeals_two_rows_are_one_judgment_under_its_old_identity(name, number):
    old, new = old_row("WRT 9.pdf.pdf"), new_row(name, number=number, parties="Silva Vs. Mill Ltd " * 2)
    [alone], [newer] = (build_entries([row], "appeal", Sources()) for row in (old, new))
    [entry] = build_entries([new, old], "appeal", Sources())
    assert (entry.identity, entry.file) == ("appeal/7/WRT 9.pdf.pdf", alone.file)
    assert entry.other_identities == [newer.identity] == [f"appeal/{name}"]
    assert set(entry.locations) == {*alone.locations, *newer.locations}
    assert entry.details.title == "Silva v. Mill Ltd"


@pytest.mark.parametrize(
    "rows",
    [
        [old_row("judgment.pdf"), new_row("judgment.pdf", number="CA/WRIT/10/2018")],
        [old_row("wrt9.pdf"), new_row("wrt9.pdf", day=2)],
        [old_row("wrt9.pdf"), new_row("wrt9_dissent.pdf")],
        [old_row("wrt9.pdf"), old_row("wrt9.pdf", upload=8), new_row("wrt9.pdf")],
    ],
    ids=["another case", "another day", "another file", "which of two"],
)
def test_rows_that_may_be_two_judgments_stay_apart(rows):
    assert len(build_entries(rows, "appeal", Sources())) == len(rows)


@pytest.mark.parametrize(
    "first",
    ["Silva Vs. Mill Ltd", "Silva Vs. Mill Ltd\n", "Silva Vs. Mill Ltd View More ", "Silva Vs. Mi... "],
)
def test_parties_given_twice_are_read_once(first):
    assert short_title(f"{first}Silva Vs. Mill Ltd View More") == "Silva v. Mill Ltd"
