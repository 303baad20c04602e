from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import pairwise
from time import monotonic

import pytest

from scaleqa_dagster.sources.client import MAX_UNANSWERED, FetchError, PoliteClient, parse_retry_after
from scaleqa_dagster_tests.sites import Sites, token_pdf

PDF = token_pdf("a")


@pytest.fixture
def sites():
    with Sites({"a.pdf": PDF, "b.pdf": PDF}) as sites:
        yield sites


def fetch(client, sites, index=0):
    return client.get(sites.link(sites.judgments[index]), lambda response: b"".join(client.body(response)))


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


def test_it_says_who_it_is_and_keeps_to_the_rate(sites):
    with PoliteClient(sites.settings(requests_per_second=20)) as client:
        start = monotonic()
        assert [fetch(client, sites) for _ in range(4)] == [PDF] * 4
        assert monotonic() - start >= 0.15
    assert sites.court.requests[0].headers["User-Agent"].startswith("SCaLe-QA")


def test_threads_take_turns(sites):
    sites.court.fail("a.pdf", "slow", seconds=0.05)
    with PoliteClient(sites.settings()) as client, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: fetch(client, sites), range(3))) == [PDF] * 3
    assert min(gaps(sites.court)) >= 0.05


@pytest.mark.parametrize("fault", ["500", "503", "408", "cut", "hang-up"])
def test_a_passing_fault_is_retried_with_growing_waits(sites, fault):
    sites.court.fail("a.pdf", fault, times=2)
    with PoliteClient(sites.settings(backoff_seconds=0.03)) as client:
        assert fetch(client, sites) == PDF
    first, second = gaps(sites.court)
    assert first >= 0.03 and second >= 0.06


@pytest.mark.parametrize(("fault", "tries"), [("404", 1), ("403", 1), ("304", 1), ("500", 3)])
def test_a_lasting_fault_ends_and_spares_other_files(sites, fault, tries):
    sites.court.fail("a.pdf", fault)
    with PoliteClient(sites.settings()) as client:
        with pytest.raises(FetchError, match=f"HTTP {fault}"):
            fetch(client, sites)
        assert len(sites.court.requests) == tries
        assert fetch(client, sites, 1) == PDF


@pytest.mark.parametrize("fault", ["slow", "drip"])
def test_a_silent_or_dripping_reply_times_out(sites, fault):
    sites.court.fail("a.pdf", fault, seconds=60)
    client = PoliteClient(sites.settings(timeout_seconds=0.2, retries=0))
    with client, pytest.raises(FetchError, match="timed out"):
        fetch(client, sites)


def test_retry_after_holds_back_the_next_file_too(sites):
    sites.court.fail("a.pdf", "429")
    with PoliteClient(sites.settings(retries=0)) as client:
        with pytest.raises(FetchError, match="429"):
            fetch(client, sites)
        assert fetch(client, sites, 1) == PDF
    assert gaps(sites.court)[0] >= 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("Mon, 01 Jan 2024 00:00:30 GMT", 30),
        ("Mon Jan  1 00:01:00 2024", 60),
        ("Sun, 31 Dec 2023 00:00:00 GMT", 0),
        ("-5", 0),
        ("nan", 0),
        ("soon", 0),
        ("", 0),
    ],
)
def test_retry_after_spellings(header, seconds):
    assert parse_retry_after(header, datetime(2024, 1, 1, tzinfo=UTC)) == seconds


@pytest.mark.parametrize(
    ("fault", "headers", "reason"),
    [
        ("challenge", None, "bot challenge.*mirror.*saved from a browser.*folder"),
        ("429", {"Retry-After": "86400"}, "86,400 s; given up"),
    ],
)
def test_a_host_that_says_no_is_asked_once(sites, fault, headers, reason):
    sites.court.fail("a.pdf", fault, headers=headers)
    with PoliteClient(sites.settings()) as client:
        for index in (0, 1):
            with pytest.raises(FetchError, match=reason):
                fetch(client, sites, index)
        assert client.get(f"{sites.mirror.url}/data/docs_all.tsv", lambda reply: reply.status_code) == 200
    assert len(sites.court.requests) == 1


def test_a_host_that_is_down_is_given_up(sites):
    sites.court.stop()
    with PoliteClient(sites.settings()) as client:
        for reason in ("^could not connect", "^could not connect", "^given up.*could not connect"):
            with pytest.raises(FetchError, match=reason):
                fetch(client, sites)


def test_a_host_that_only_gives_errors_is_given_up(sites):
    sites.court.fail("*", "503")
    with PoliteClient(sites.settings(retries=0)) as client:
        for _ in range(MAX_UNANSWERED + 5):
            with pytest.raises(FetchError, match="503"):
                fetch(client, sites)
    assert len(sites.court.requests) == MAX_UNANSWERED


def test_redirects_stay_on_the_site_and_end(sites):
    sites.court.fail("a.pdf", "302", headers={"Location": f"{sites.mirror.url}/data/docs_all.tsv"})
    sites.court.fail("b.pdf", "302", headers={"Location": "b.pdf"})
    with PoliteClient(sites.settings()) as client:
        for index, reason in enumerate(["another site", "too many redirects"]):
            with pytest.raises(FetchError, match=reason):
                fetch(client, sites, index)
    assert sites.mirror.requests == []


@pytest.mark.parametrize("status", ["429", "403"])
def test_a_mirror_that_throttles_is_soon_left_alone(sites, status):
    sites.mirror.fail("*", status, headers={})
    with PoliteClient(sites.settings(retries=1)) as client:
        for _ in range(10):
            with pytest.raises(FetchError, match=r"throttling.*half an hour"):
                client.get(f"{sites.mirror.url}/data/docs_all.tsv", lambda reply: reply)
        assert fetch(client, sites) == PDF
    assert len(sites.mirror.requests) == 4


def test_throttling_that_passes_is_forgotten(sites):
    with PoliteClient(sites.settings(retries=0)) as client:
        for _ in range(3):
            sites.court.fail("a.pdf", "429", times=1, headers={})
            with pytest.raises(FetchError, match="throttling"):
                fetch(client, sites)
            assert fetch(client, sites) == PDF
