import os
import shutil

import pypdfium2

from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster_tests.commands import SAMPLES, folder_of
from scaleqa_dagster_tests.pdfs import Scan, write_pdf

RAW = ("--until", "raw_judgments")


def test_two_folders_may_each_hold_their_own_file_of_one_name(scaleqa, tmp_path):
    for name, sample in zip("ab", SAMPLES, strict=False):
        shutil.copy(sample, folder_of(tmp_path / name, []) / "judgment.txt")
        scaleqa("run", "--source", tmp_path / name, *RAW)
    with scaleqa.materialisations() as made:
        scaleqa("run", *RAW)
    assert len(set(scaleqa.project.ledger.versions("raw_judgments").values())) == 2
    assert dict(made).keys() == {"judgment_listing", "statute_listing"}


def test_a_moved_folder_keeps_its_keys(scaleqa, tmp_path):
    scaleqa("run", "--source", folder_of(tmp_path / "old", SAMPLES[:2]), *RAW)
    keys = scaleqa.keys()
    (tmp_path / "old").rename(tmp_path / "new")
    scaleqa("run", "--source", tmp_path / "new", *RAW)
    assert list(read_listing(scaleqa.home)) == list(keys.values())
    assert [source["source"] for source in scaleqa.status()["sources"]] == [str(tmp_path / "new")]


def test_a_replacement_of_the_same_size_and_time_is_noticed(scaleqa, tmp_path):
    file = folder_of(tmp_path / "judgments", []) / "a.txt"
    for text in ("allowed", "refused"):
        file.write_text(text)
        os.utime(file, (1, 1))
        scaleqa("run", "--source", file.parent, *RAW)
    assert sorted(path.read_text() for path in (scaleqa.root / "originals").iterdir()) == [
        "allowed",
        "refused",
    ]


def test_a_replacement_that_cannot_be_taken_leaves_the_earlier_text_serving_and_green(scaleqa, tmp_path):
    file = folder_of(tmp_path / "judgments", SAMPLES[:1]) / SAMPLES[0].name
    arguments = ("--until", "judgment_text", "--set", "limits.file_megabytes=0.1")
    scaleqa("run", "--source", file.parent, *arguments)
    file.write_text("word " * 50_000)
    scaleqa("run", *arguments)
    assert list(scaleqa.failures()) == [file.name]
    assert [scaleqa.partition_statuses(a)[file.name] for a in ("raw_judgments", "judgment_text")] == [
        "FAILED",
        "MATERIALIZED",
    ]
    assert "COURT OF APPEAL" in scaleqa("text", file.name).out


def test_pdfium_which_is_not_thread_safe_runs_only_in_worker_processes(scaleqa, tmp_path, monkeypatch):
    folder = folder_of(tmp_path / "judgments", [])
    for name in "ab":
        write_pdf(folder / f"{name}.pdf", f"Fictional order {name}.")
    monkeypatch.setattr(pypdfium2.PdfDocument, "__init__", None)
    scaleqa("run", "--source", folder, "--until", "judgment_text", "--set", "workers.processes=2")
    assert scaleqa.status()["judgments"] == 2


def test_a_home_inside_the_source_is_not_a_source(scaleqa, tmp_path):
    folder_of(tmp_path, SAMPLES[:1])
    for _ in range(2):
        scaleqa("run", "--source", tmp_path, *RAW)
    assert list(scaleqa.keys()) == [SAMPLES[0].name]


def test_files_past_a_limit_fail_alone_until_it_is_raised(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", SAMPLES[:1])
    write_pdf(folder / "long.pdf", *[f"The word {word}." for word in ("one", "two", "three", "four")])
    (folder / "large.txt").write_text("word " * 500_000)
    write_pdf(folder / "scan.pdf", Scan("A scanned fictional order. The appeal is dismissed with costs."))
    text = ("--until", "judgment_text")

    scaleqa("run", "--source", folder, *text, "--set", "limits.pages=3", "--set", "limits.file_megabytes=2")
    failures = scaleqa.failures()
    assert "limits.file_megabytes" in failures["large.txt"] and "pages" in failures["long.pdf"]
    assert SAMPLES[0].name not in failures

    scaleqa("run", *text)
    assert scaleqa.failures() == {}
    assert "dismissed with costs" in scaleqa("text", "scan.pdf").out
    check = scaleqa.check("judgment_text", "text_is_readable")
    assert not check.passed and any("long.pdf" in problem for problem in check.metadata["examples"].data)
