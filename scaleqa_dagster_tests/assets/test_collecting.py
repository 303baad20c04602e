"""The pipeline against loopback servers that play the mirror, the court and the archive."""

import tarfile
from datetime import date
from pathlib import Path

import pytest

from scaleqa_dagster.assets.listing.refresh import _merge_site
from scaleqa_dagster.assets.rows import Original
from scaleqa_dagster.home.kinds import JUDGMENT
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.sources.models import Entry
from scaleqa_dagster_tests.sites import LISTING, Sites, token_pdf

MODERN = Path(__file__).parents[3] / "shared" / "data" / "modern.tar.xz"


@pytest.fixture
def sites():
    with Sites({f"{name}.pdf": token_pdf(name) for name in "abcdefg"}) as sites:
        yield sites


@pytest.fixture
def fetch(scaleqa, sites):
    def run(source, *more, exit_code=0):
        overrides = [part for override in sites.overrides() for part in ("--set", override)]
        return scaleqa(
            "run", "--source", source, "--until", "raw_judgments", *overrides, *more, exit_code=exit_code
        )

    return run


def originals(scaleqa, file):
    return read_rows(scaleqa.home.table("raw_judgments", scaleqa.keys()[file]), Original)


def downloads(sites):
    return sorted(name for site in (sites.mirror, sites.court, sites.archive) for name in site.downloads())


@pytest.mark.parametrize("source", ["mirror", "court"])
def test_every_obtainable_file_is_stored_once_and_the_rest_have_reasons(scaleqa, sites, fetch, source):
    first = getattr(sites, source)
    first.fail("a.pdf", 404)
    first.fail("b.pdf", 429, times=1, headers={"Retry-After": "0"})
    first.fail("c.pdf", 500)
    first.fail("d.pdf", "slow", seconds=0.2)
    for site in (sites.mirror, sites.court, sites.archive):
        site.fail("e.pdf", "cut")
        site.fail("f.pdf", "html")
        site.fail("g.pdf", 404)

    fetch(source)

    assert scaleqa.failures().keys() == {"e.pdf", "f.pdf", "g.pdf"} and "404" in scaleqa.failures()["g.pdf"]
    stored = sorted(path.read_bytes() for path in (scaleqa.root / "originals").iterdir())
    assert stored == [token_pdf(name) for name in "abcd"]
    assert originals(scaleqa, "b.pdf")[0].location.startswith(first.url)
    assert not originals(scaleqa, "a.pdf")[0].location.startswith(first.url)
    assert scaleqa.partition_statuses("raw_judgments")["e.pdf"] == "FAILED"

    for site in (sites.mirror, sites.court, sites.archive):
        site.heal()
    with scaleqa.materialisations() as made:
        fetch(source)
    assert {key for _, key in made if key} == {scaleqa.keys()[f"{name}.pdf"] for name in "efg"}
    assert scaleqa.failures() == {}


@pytest.mark.slow
@pytest.mark.skipif(not MODERN.exists(), reason="the real judgments in ../shared are absent")
@pytest.mark.parametrize("source", ["mirror", "court"])
def test_real_pdfs_arrive_whole_through_every_kind_of_fault(scaleqa, sites, fetch, source):
    with tarfile.open(MODERN) as archive:
        pdfs = {Path(m.name).name: archive.extractfile(m).read() for m in archive if m.name.endswith(".pdf")}
    sites.judgments = []
    first, faults = getattr(sites, source), [404, 429, 500, "cut", "cut-unannounced", "html", "slow", None]
    for number, (name, content) in enumerate(pdfs.items()):
        sites.add(name, content)
        if fault := faults[number % len(faults)]:
            first.fail(name, fault, times=1 if fault == 429 else None, seconds=0.05)
    names = list(pdfs)
    lost = names[::40]
    for site in (sites.court, sites.archive):
        for name in lost:
            site.fail(name, 404)
    sites.court.fail(names[15 if source == "court" else 16], "challenge")

    fetch(source)

    failures = scaleqa.failures()
    assert failures.keys() == set(lost) and all("404" in reason for reason in failures.values())
    assert any("challenge" in reason for reason in failures.values())
    stored = sorted(path.read_bytes() for path in (scaleqa.root / "originals").iterdir())
    assert stored == sorted({content for name, content in pdfs.items() if name not in lost})


def test_changing_from_the_mirror_to_the_court_fetches_nothing_twice(scaleqa, sites, fetch):
    fetch("mirror")
    before = downloads(sites)
    fetch("court")
    assert downloads(sites) == before and scaleqa.status()["listed"] == 7


def test_a_lost_ledger_downloads_nothing_again(scaleqa, sites, fetch):
    fetch("mirror")
    before = downloads(sites)
    scaleqa.home.ledger.unlink()
    fetch("mirror", "--set", "sources.recheck_files=0")
    assert downloads(sites) == before and len(scaleqa.project.ledger.versions("raw_judgments")) == 7


def test_a_judgment_keeps_its_key_when_the_mirror_adds_its_other_row():
    rows, newer = {}, Entry(identity="appeal/wrt-9.pdf", file="wrt-9.pdf", locations=[])
    merged = Entry(
        identity="appeal/7/WRT 9.pdf", file="WRT 9.pdf", locations=[], other_identities=[newer.identity]
    )
    for entry in (newer, merged, merged):
        _merge_site(JUDGMENT, rows, "mirror", [entry], arrival=1)
    assert len(rows) == 1


def test_a_forgotten_site_is_asked_for_nothing_more(scaleqa, sites, fetch):
    for site in (sites.mirror, sites.court, sites.archive):
        site.fail("g.pdf", 404)
    fetch("mirror")
    scaleqa("forget", "mirror")
    before = len(sites.mirror.requests)
    fetch("")
    assert len(sites.mirror.requests) == before and len(scaleqa.keys()) == 6


def test_a_replaced_pdf_is_fetched_again_and_its_earlier_bytes_are_kept(scaleqa, sites, fetch):
    fetch("mirror")
    sites.replace("c.pdf", token_pdf("c, amended"))
    with scaleqa.materialisations() as made:
        for _ in range(3):  # Three files a turn reach all seven in three refreshes.
            fetch("mirror", "--set", "sources.recheck_files=3")
    assert [key for _, key in made if key] == [scaleqa.keys()["c.pdf"]]
    versions = [scaleqa.home.original(row.name).read_bytes() for row in originals(scaleqa, "c.pdf")]
    assert versions == [token_pdf("c"), token_pdf("c, amended")]


def test_a_vanished_row_deletes_nothing_and_the_checks_say_so(scaleqa, sites, fetch):
    fetch("mirror")
    assert scaleqa.check("judgment_listing", "listing_is_whole").passed
    assert not scaleqa.check("judgment_listing", "listing_is_fresh").passed

    sites.remove("a.pdf")
    sites.remove("b.pdf")
    sites.add("today.pdf", token_pdf("today"), decided=date.today())
    fetch("mirror")
    assert len(scaleqa.keys()) == 8 and originals(scaleqa, "a.pdf")
    assert not scaleqa.check("judgment_listing", "listing_is_whole").passed
    assert scaleqa.check("judgment_listing", "listing_is_fresh").passed
    assert "down from 7" in scaleqa("status").out


def test_a_challenge_is_reported_and_a_saved_page_is_a_way_in(scaleqa, sites, fetch, tmp_path):
    sites.court.fail("*", "challenge")
    (line,) = fetch("court", exit_code=1).err.splitlines()
    assert "challenge" in line and "mirror" in line

    (tmp_path / "saved.html").write_text(sites.court_page(), encoding="utf-8")
    fetch(tmp_path / "saved.html")
    assert scaleqa.failures() == {}
    assert originals(scaleqa, "a.pdf")[0].location.startswith(sites.archive.url)

    paged = sites.court_page().replace(
        "</table>", '</table><div class="dt-info">1 to 7 of 2,600 entries</div>'
    )
    (tmp_path / "saved.html").write_text(paged, encoding="utf-8")
    assert "7 of the table's 2,600 rows" in fetch(tmp_path / "saved.html").out


def test_a_listing_of_nothing_is_an_error_and_changes_nothing(scaleqa, sites, fetch):
    fetch("court")
    sites.court.fail(LISTING, "html")
    fetch("court", exit_code=1)
    assert len(scaleqa.keys()) == 7
    assert not scaleqa.check("judgment_listing", "listing_is_whole").passed
