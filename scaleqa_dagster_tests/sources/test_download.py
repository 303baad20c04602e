import pytest

from scaleqa_dagster.errors import DocumentError, Unavailable
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.download import download, has_changed
from scaleqa_dagster.sources.mirror import list_mirror
from scaleqa_dagster.sources.models import Provenance
from scaleqa_dagster_tests.sites import Sites, token_pdf

NAME = "SC FR 1,2 of 2020.pdf"
PDF = token_pdf("first")


@pytest.fixture
def sites():
    with Sites({NAME: PDF}) as sites:
        yield sites


@pytest.fixture
def client(sites):
    with PoliteClient(sites.settings()) as client:
        yield client


@pytest.fixture
def locations(client, tmp_path):
    return list_mirror(client, client.settings, tmp_path / "cache")[0].locations


@pytest.fixture
def target(tmp_path):
    return tmp_path / "download"


@pytest.mark.parametrize("fault", ["404", "500", "challenge", "html", "cut", "cut-unannounced"])
def test_a_fault_at_the_mirror_leads_to_the_court(sites, client, locations, target, fault):
    sites.mirror.fail(NAME, fault)
    assert download(client, locations, target, 10_000).location == locations[1]
    assert target.read_bytes() == PDF
    assert (sites.mirror.downloads(), sites.court.downloads(), sites.archive.requests) == ([], [NAME], [])


def test_the_archive_comes_last_and_is_never_rechecked(sites, client, locations, target):
    sites.mirror.fail(NAME, "404")
    sites.court.fail("*", "challenge")
    provenance = download(client, locations, target, 10_000)
    assert (provenance.location, target.read_bytes()) == (locations[2], PDF)
    sites.replace(NAME, token_pdf("second"))
    assert not has_changed(client, provenance)
    assert [request.status for request in sites.archive.requests] == [302, 200]


def test_every_reason_is_given_and_nothing_is_kept(sites, client, locations, target):
    sites.mirror.fail(NAME, "404")
    sites.court.fail(NAME, "html")
    sites.archive.fail(NAME, "cut-unannounced")
    with pytest.raises(Unavailable, match=r"HTTP 404.*web page.*cut short"):
        download(client, locations, target, 10_000)
    assert not target.exists()


def test_local_files_are_not_locations(client, tmp_path, target):
    (tmp_path / "own.pdf").write_bytes(PDF)
    with pytest.raises(Unavailable, match="not an http"):
        download(client, [(tmp_path / "own.pdf").as_uri()], target, 10_000)
    with pytest.raises(Unavailable, match="turned off"):
        download(client, [], target, 10_000)


@pytest.mark.parametrize(
    ("content", "whole"),
    [
        (b"\r\n" + PDF + b"\0" * 5000, True),
        (PDF + b"2 0 obj\n(signature)\nendobj\n%%EOF", True),
        (PDF + b"2 0 obj\n(signa", False),
        (PDF[:-8], False),
        (b"", False),
    ],
    ids=["padded", "signed", "cut in its update", "no end", "empty"],
)
def test_what_counts_as_whole(sites, client, locations, target, content, whole):
    sites.replace(NAME, content)
    if whole:
        download(client, locations[:1], target, 10_000)
        assert target.read_bytes() == content
    else:
        with pytest.raises(Unavailable):
            download(client, locations[:1], target, 10_000)


@pytest.mark.parametrize("announced", [True, False])
def test_an_oversize_file_fails_for_good(sites, client, locations, target, announced):
    if not announced:
        sites.mirror.fail(NAME, "cut-unannounced")
    with pytest.raises(DocumentError, match="larger than the limit") as raised:
        download(client, locations, target, 500)
    assert not isinstance(raised.value, Unavailable)
    assert not target.exists() and sites.court.requests == []


@pytest.mark.parametrize("honours_conditions", [True, False])
def test_a_replaced_file_is_noticed(sites, client, locations, target, honours_conditions):
    sites.mirror.honours_conditions = honours_conditions
    provenance = download(client, locations, target, 10_000)
    assert not has_changed(client, provenance)
    assert sites.mirror.requests[-1].status == (304 if honours_conditions else 200)
    sites.replace(NAME, token_pdf("second"))
    assert has_changed(client, provenance)


@pytest.mark.parametrize("fault", ["404", "500", "html", "challenge", "hang-up"])
def test_a_failed_check_is_one_request_and_no_change(sites, client, locations, fault):
    sites.court.fail(NAME, fault)
    assert not has_changed(client, Provenance(location=locations[1], etag='"old"'))
    assert len(sites.court.requests) == 1


def test_no_check_without_validators_or_at_a_service_turned_off(sites, client, locations):
    assert not has_changed(client, Provenance(location=locations[1]))
    with PoliteClient(sites.settings(court_url="")) as without_court:
        assert not has_changed(without_court, Provenance(location=locations[1], etag='"old"'))
    assert sites.court.requests == []
