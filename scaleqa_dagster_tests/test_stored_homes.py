"""A home of each format, as its release wrote it. These archives are never made again.

Each holds the fictional sample and a tiny random model, with a correction, a removal, two reviews, a kept
answer and a restored model.
"""

import tarfile
from pathlib import Path

import pytest

from scaleqa_dagster.home.store import FORMAT_VERSION
from scaleqa_dagster_tests.commands import Scaleqa

HOMES = Path(__file__).parent / "homes"


def assert_whole(scaleqa):
    status = scaleqa.status()
    assert (status["judgments"], status["corrected"], status["removed"], status["failed"]) == (23, 1, 1, [])
    assert "inter_model-93b02744" in status["model"]
    assert scaleqa.found('"placards were of papyrus"') == ["sc_fr_916_2022.txt"]
    (kept,) = scaleqa.lines("answers", "list", "--json")
    assert (kept["answer"], kept["sources"][0]["file"]) == ("A period of trial.", "sc_appeal_911_2020.txt")
    reviewed = [each for each in scaleqa.lines("export", "testset") if each["reviewed"]]
    assert [(each["query"], each["reviewer"]) for each in reviewed] == [
        ("Who must prove an ouster?", "A Reviewer")
    ]
    with scaleqa.instance() as instance:
        assert instance.get_runs()[-1].job_name == "refresh"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_home_opens_whole_and_stays_so_through_a_run(version, tmp_path, monkeypatch):
    with tarfile.open(HOMES / f"format_{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)  # Its settings name the model by a relative path.
    scaleqa = Scaleqa(tmp_path / "home")
    assert_whole(scaleqa)
    scaleqa("run", "--until", "search_index")
    assert_whole(scaleqa)
