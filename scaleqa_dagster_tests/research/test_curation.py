"""Duplicates, known details, corrections and removals."""

import resource
import shutil
import textwrap

import pytest

from scaleqa_dagster.home import people
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster_tests.commands import SAMPLES, folder_of
from scaleqa_dagster_tests.pdfs import write_pdf

PLACARDS = next(sample for sample in SAMPLES if "916" in sample.name)
INDEX = ("--until", "search_index")


def as_pdf(path, sample):
    return write_pdf(path, *map(textwrap.dedent, sample.read_text(encoding="utf-8").split("\f")))


def test_one_judgment_under_two_names_is_searched_once_and_two_under_one_number_stay_two(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", [PLACARDS])
    text = PLACARDS.read_text(encoding="utf-8")
    as_pdf(folder / "uploaded again.pdf", PLACARDS)
    (folder / "connected.txt").write_text(text.replace("916/2022", "917/2022"), encoding="utf-8")
    caption = text.partition("On a morning")[0]
    (folder / "costs.txt").write_text(
        f"{caption}The costs of the placards case are now taxed.", encoding="utf-8"
    )
    (folder / "Judgments.CSV").write_text("Our list\n\nFile;Title;Date\nCOSTS;Ruling on costs;2.5.2024\n")

    scaleqa("run", "--source", folder, *INDEX)

    assert sorted(scaleqa.found("placards")) == ["connected.txt", "costs.txt", PLACARDS.name]
    cases = {case["file"]: case for case in scaleqa.lines("export", "cases")}
    assert cases["uploaded again.pdf"]["duplicate_of"] == PLACARDS.name
    assert (cases["costs.txt"]["title"], cases["costs.txt"]["decided"]) == ("Ruling on costs", "2024-05-02")
    rows = query(scaleqa.home, "FROM distinct_judgments WHERE file <> 'costs.txt'", "distinct_judgments")
    assert len({row["split"] for row in rows}) == 1


def test_a_correction_wins_until_it_is_undone(copied, tmp_path):
    key = copied.keys()[PLACARDS.name]
    corrected = tmp_path / "corrected.txt"
    corrected.write_text(
        copied("text", PLACARDS.name).out.replace("a pram", "a velocipede"), encoding="utf-16"
    )

    with copied.materialisations() as made:
        copied("correct", PLACARDS.name, corrected)
    assert {partition for _, partition in made} == {key, None}
    copied("run")
    (best,) = copied.lines("search", "velocipede", "-k", 1, "--json")[0]["results"]
    assert best["file"] == PLACARDS.name and "velocipede" in best["text"]
    assert copied.status()["corrected"] == 1

    copied("correct", PLACARDS.name, "--undo")
    assert "velocipede" not in copied("text", PLACARDS.name).out
    (kept,) = (copied.home.people / "corrections" / "earlier").iterdir()
    assert kept.read_bytes() == corrected.read_bytes()


def test_a_correction_rescues_a_corrupt_file_but_an_empty_one_is_refused(copied, tmp_path):
    corrected = tmp_path / "typed.txt"
    corrected.touch()
    assert "typed.txt" in copied("correct", "corrupt.pdf", corrected, exit_code=1).err
    corrected.write_text("A clerk typed out this fictional judgment about a velocipede.")
    copied("correct", "corrupt.pdf", corrected)
    assert copied.failures() == {} and "corrupt.pdf" in copied.found("velocipede", k=3)


def test_a_removed_judgment_leaves_everything_and_stays_out(copied, tmp_path):
    def traces():
        exported = [
            copied("export", table).out for table in ("cases", "casebase", "triplets", "testset", "citations")
        ]
        index = [path.read_bytes().decode(errors="ignore") for path in copied.home.index.rglob("*.arrow")]
        stored = [path.name for path in copied.home.tables.rglob("*")]
        return [text[:40] for text in exported + index + stored if "pram" in text or key in text]

    key = copied.keys()[PLACARDS.name]
    assert traces()
    copied("remove", PLACARDS.name)
    assert not traces() and PLACARDS.name not in copied.found("placards", k=99)

    (tmp_path / "more").mkdir()
    as_pdf(tmp_path / "more" / "under another name.pdf", PLACARDS)
    decided = {path: path.read_bytes() for path in copied.home.people.rglob("*.*")}
    copied("run", "--source", tmp_path / "more", *INDEX)
    assert not traces() and copied.status()["removed"] == 2 and list(copied.failures()) == ["corrupt.pdf"]
    assert copied.keys()["under another name.pdf"] not in copied.home.stored_keys("judgment_text")
    assert {path: path.read_bytes() for path in copied.home.people.rglob("*.*")} == decided
    with copied.instance() as instance:
        assert set(instance.get_dynamic_partitions("judgments")) == set(copied.keys().values())

    copied("remove", PLACARDS.name, "--undo")
    assert copied.found("placards")[0] == PLACARDS.name and copied.status()["removed"] == 0


def test_a_judgment_whose_file_has_gone_from_its_folder_stays_and_can_come_back(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", [SAMPLES[0], PLACARDS])
    scaleqa("run", "--source", folder, "--until", "raw_judgments")
    (folder / PLACARDS.name).unlink()
    scaleqa("run", *INDEX)
    scaleqa("remove", PLACARDS.name)
    assert PLACARDS.name not in scaleqa.found("placards")
    scaleqa("remove", PLACARDS.name, "--undo")
    assert scaleqa.found("placards") == [PLACARDS.name] and scaleqa.failures() == {}
    assert set(scaleqa.partition_statuses("raw_judgments").values()) == {"MATERIALIZED"}


def test_an_unknown_or_ambiguous_name_removes_nothing(scaleqa, tmp_path):
    for part, sample in zip("ab", SAMPLES, strict=False):
        shutil.copy(sample, folder_of(tmp_path / "judgments" / part, []) / "judgment.txt")
    scaleqa("run", "--source", tmp_path / "judgments", "--until", "judgment_listing")
    assert "fits several" in scaleqa("remove", "judgment.txt", exit_code=1).err
    assert "No judgment named" in scaleqa("remove", "other.txt", exit_code=1).err
    assert scaleqa.status()["listed"] == 2


def test_a_correction_stands_if_the_next_cannot_be_written(tmp_path):
    home = Home(tmp_path)
    people.store_correction(home, "key", b"As typed.")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            people.store_correction(home, "key", b"Longer. " * 200_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert people.correction_file(home, "key").read_bytes() == b"As typed."
