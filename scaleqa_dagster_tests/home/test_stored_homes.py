"""A home of each format, as its release wrote it. These archives are never made again.

Each holds the fictional sample and a tiny random model, with a correction, a removal, two reviews, a kept
answer and a restored model. From format 2 on, there is also a corrected date and a saved search.
"""

import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from scaleqa_dagster.home.store import FORMAT_FILE, FORMAT_VERSION
from scaleqa_dagster_tests.commands import Scaleqa

HOMES = Path(__file__).parent / "archives"


@dataclass
class StoredHome(Scaleqa):
    format: int


def assert_whole(scaleqa):
    status = scaleqa.status()
    assert (status["judgments"], status["corrected"], status["removed"], status["failed"]) == (23, 1, 1, [])
    assert "inter_model-93b02744" in status["model"] and status["searchable"] == 23
    assert [source["source"] for source in status["sources"]] == ["sample"]
    assert scaleqa.found('"placards were of papyrus"') == ["sc_fr_916_2022.txt"]
    (kept,) = scaleqa.lines("answers", "list", "--json")
    assert (kept["answer"], kept["sources"][0]["file"]) == ("A period of trial.", "sc_appeal_911_2020.txt")
    reviewed = [each for each in scaleqa.lines("export", "testset") if each["reviewed"]]
    assert [(each["query"], each["reviewer"]) for each in reviewed] == [
        ("Who must prove an ouster?", "A Reviewer")
    ]
    with scaleqa.instance() as instance:
        assert instance.get_runs()[-1].job_name == "refresh"
    if scaleqa.format >= 2:
        dates = {case["file"]: case["decided"] for case in scaleqa.lines("export", "cases")}
        assert dates["sc_fr_916_2022.txt"] == "2024-03-25"
        assert [each["name"] for each in scaleqa.lines("searches", "list", "--json")] == ["Ouster"]


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(HOMES / f"format_{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)  # Its settings name the model by a relative path.
    monkeypatch.setenv("SCALEQA_TRANSLATION__MODEL", "")
    return StoredHome(tmp_path / "home", request.param)


def test_a_stored_home_opens_whole(stored):
    assert_whole(stored)


@pytest.mark.slow
def test_a_stored_home_stays_whole_through_a_run_that_trains_nothing(stored):
    models = sorted((stored.root / "models").iterdir())
    stored("run")
    assert_whole(stored)
    assert sorted(stored.home.models.iterdir()) == models
    assert stored.stale() <= {"static_model", "intra_model", "inter_model"}
    assert stored.status()["statutes"]["read"] == 2


@pytest.mark.parametrize("stored", range(1, FORMAT_VERSION), indirect=True)
def test_a_migration_that_was_cut_short_is_taken_again(stored):
    mark = (stored.root / FORMAT_FILE).read_bytes()
    stored.status()
    (stored.root / FORMAT_FILE).write_bytes(mark)
    assert_whole(stored)


def test_a_stored_home_without_its_ledger_still_knows_its_sources(stored):
    (stored.root / "ledger.sqlite").unlink()
    assert [source["source"] for source in stored.status()["sources"]] == ["sample"]
