"""Acts are collected as judgments are, and neither kind disturbs the other."""

import os
import re
from datetime import date

import dagster as dg
import pytest

from scaleqa_dagster import api
from scaleqa_dagster.defs.automation import watched_folders
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster_tests.commands import ACT, AMENDMENT, SAMPLES, folder_of
from scaleqa_dagster_tests.pdfs import printed
from scaleqa_dagster_tests.sites import LISTING, Act, Sites

READ, LISTED = ("--until", "statute_sections"), ("--until", "statute_listing")
WORDS = ACT.read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path / "acts", [ACT, AMENDMENT])


def sections(scaleqa):
    return {(row["file"], row["section"]): row for row in scaleqa.lines("export", "sections")}


def files(scaleqa):
    return sorted({file for file, _ in sections(scaleqa)})


def sources(scaleqa):
    status = scaleqa.status()
    return [[each["source"] for each in part["sources"]] for part in (status, status["statutes"])]


def test_acts_alone_are_read_from_python_and_a_bad_file_fails_alone(scaleqa, folder):
    (folder / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    environment = dict(os.environ)

    status = api.run(scaleqa.root, acts=folder, until="statute_sections")

    assert (status.listed, status.sources, status.statutes.read, status.statutes.listed) == (0, [], 2, 3)
    assert [(each.file, each.kind) for each in status.failed] == [("corrupt.pdf", "statute")]
    assert os.environ == environment
    assert scaleqa.partition_statuses("statute_sections", STATUTE) == {
        "corrupt.pdf": "FAILED",
        ACT.name: "MATERIALIZED",
        AMENDMENT.name: "MATERIALIZED",
    }
    said = scaleqa("status").out
    assert "Statutes: 2 read of 3 listed, 1 failed." in said and "corrupt.pdf: the file is corrupt" in said
    found = sections(scaleqa)
    assert [number for file, number in found if file == ACT.name] == list("1234567")
    fourth = found[ACT.name, "4"]
    assert fourth["act"] == "Passenger Lifts Act" and "within two years" in fourth["text"]
    assert [(each["action"], each["target"]) for each in found[AMENDMENT.name, "2"]["amends"]] == [
        ("amends", "4")
    ]


def test_the_sample_brings_its_acts_and_real_law_replaces_them(scaleqa, folder, tmp_path):
    scaleqa("run", "--source", "sample", *LISTED)
    assert list(scaleqa.keys(STATUTE)) == [ACT.name, AMENDMENT.name]
    assert scaleqa.status()["statutes"]["fictional"]

    scaleqa("run", "--source", folder_of(tmp_path / "judgments", SAMPLES[:1]), *LISTED)
    assert scaleqa.keys(STATUTE) == {} and sources(scaleqa) == [[str(tmp_path / "judgments")], []]
    assert "fictional Acts" in scaleqa("run", "--acts", "sample", exit_code=1).err
    assert "--acts PATH" in scaleqa("export", "sections", exit_code=1).err


def test_every_source_that_is_given_is_listed(scaleqa, tmp_path):
    a, b, c, d = (folder_of(tmp_path / each.stem, [each]) for each in [*SAMPLES[:2], ACT, AMENDMENT])
    scaleqa("run", "--source", a, "--source", b, "--source", f"{a}/", "--acts", c, "--acts", d, *LISTED)
    assert sources(scaleqa) == [[str(a), str(b)], [str(c), str(d)]]
    assert (len(scaleqa.keys()), len(scaleqa.keys(STATUTE))) == (2, 2)
    assert "together" in scaleqa("run", "--source", a, "--source", "sample", exit_code=1).err


def test_a_folder_of_acts_may_lie_inside_that_of_judgments_but_cannot_be_it(scaleqa, folder, tmp_path):
    inner = folder_of(folder / "cases", SAMPLES[:1])
    assert "of both" in scaleqa("run", "--source", folder, "--acts", folder, exit_code=1).err
    scaleqa("run", "--source", inner, "--acts", folder, *LISTED)
    assert (list(scaleqa.keys()), len(scaleqa.keys(STATUTE))) == ([SAMPLES[0].name], 2)

    cursor = None
    for _ in range(2):
        resources = {"project": ProjectResource(home=str(scaleqa.root))}
        with dg.build_sensor_context(cursor=cursor, resources=resources) as context:
            cursor = (tick := watched_folders(context)).cursor
    asked = [request.run_config["ops"]["judgment_listing"]["config"] for request in tick.run_requests]
    assert asked == [{"source": str(inner)}, {"acts": str(folder)}]


@pytest.mark.slow
def test_real_acts_outlast_the_sample_even_when_their_files_are_gone(scaleqa, folder, tmp_path):
    scaleqa("run", "--source", "sample", *LISTED)
    scaleqa("run", "--acts", folder, *READ)
    (folder / ACT.name).unlink()
    scaleqa("run", *READ)
    assert sources(scaleqa) == [["sample"], [str(folder)]] and len(scaleqa.keys()) == len(SAMPLES)

    scaleqa("run", "--source", folder_of(tmp_path / "judgments", SAMPLES[:1]), *READ)
    assert files(scaleqa) == [ACT.name, AMENDMENT.name] and not sections(scaleqa)[ACT.name, "1"]["fictional"]


@pytest.mark.slow
def test_a_statute_follows_its_content_through_renaming_changing_and_deleting(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "acts", [])

    def save(**texts):
        for name, text in texts.items():
            path = folder / f"{name}.txt"
            path.unlink() if text is None else path.write_text(text, encoding="utf-8")
        return scaleqa("run", "--acts", folder, *READ)

    save(a=WORDS, list="Rice, dhal and three coconuts.")
    key = scaleqa.keys(STATUTE)["a.txt"]
    assert list(scaleqa.failures()) == ["list.txt"]

    assert "statute_text: 1 unchanged" in save(a=None, b=WORDS, list=None).err
    assert scaleqa.keys(STATUTE) == {"b.txt": key} and not scaleqa.failures()

    save(b=WORDS.replace("fifty thousand", "sixty thousand"))
    assert scaleqa.keys(STATUTE) == {"b.txt": key}
    for broken in ("", "Rice, dhal and three coconuts."):
        assert re.search("b.txt.* version .*serve", save(b=broken).out)
        assert "sixty thousand" in sections(scaleqa)["b.txt", "5"]["text"]

    save(b=AMENDMENT.read_text(encoding="utf-8"))
    held = {row["number"]: row["key"] for row in scaleqa.lines("export", "sections")}
    assert held.keys() == {91, 92} and held[91] == key


@pytest.mark.slow
def test_a_statute_can_be_removed_and_its_source_forgotten(scaleqa, folder):
    scaleqa("run", "--acts", folder, *READ)
    assert scaleqa("remove", ACT.name).out == f"Removed: {ACT.name}\n"
    (folder / "copy.txt").write_bytes(ACT.read_bytes())
    scaleqa("run", *READ)
    assert files(scaleqa) == [AMENDMENT.name] and scaleqa.status()["statutes"]["removed"] == 2
    scaleqa("remove", ACT.name, "--undo")
    assert files(scaleqa) == ["copy.txt", ACT.name, AMENDMENT.name]

    assert "3 statutes stay" in scaleqa("forget", folder).out and sources(scaleqa) == [[], []]
    scaleqa("forget", folder, "--with-statutes")
    assert not scaleqa.home.stored_keys("statute_sections") and scaleqa.stale() == set()
    assert scaleqa.check("statute_listing", "acts_are_all_listed").passed


@pytest.mark.slow
def test_the_mirror_gives_english_acts_once_and_its_outage_does_not_stop_judgments(scaleqa, tmp_path):
    with Sites() as sites:
        certified = date(2009, 9, 14)
        sites.acts = [
            *(Act(91, certified, printed(ACT), language) for language in ("en", "si", "ta")),
            Act(90, certified, None),
        ]
        settings = [part for setting in sites.overrides() for part in ("--set", setting)]
        judgments = folder_of(tmp_path / "judgments", SAMPLES[:1])
        scaleqa("run", "--source", judgments, "--acts", "mirror", *READ, *settings)
        assert files(scaleqa) == ["91-2009_E.pdf"] and "404" in scaleqa.failures()["90-2009_E.pdf"]

        sites.acts[0].certified = date(2009, 9, 15)  # The mirror's dates get corrected.
        sites.acts.append(Act(92, date(2019, 3, 5), printed(AMENDMENT)))
        scaleqa("run", *READ, *settings)
        assert sites.mirror.downloads() == files(scaleqa) == ["91-2009_E.pdf", "92-2019_E.pdf"]
        assert sites.court.requests == sites.archive.requests == []

        sites.mirror.fail(LISTING, 500)
        folder_of(judgments, SAMPLES[1:2])
        assert "Cannot read the listing" in scaleqa("run", *LISTED, *settings).out
        assert len(scaleqa.keys()) == 2 and not scaleqa.check("statute_listing", "acts_are_all_listed").passed
        scaleqa("run", "--acts", "mirror", *settings, exit_code=1)
    scaleqa("forget", "mirror", "--acts")
    assert sources(scaleqa) == [[str(judgments)], []]


@pytest.mark.slow
def test_with_no_acts_nothing_is_missing_and_adding_some_redoes_nothing_of_the_judgments(copied, folder):
    (source,) = sources(copied)[1]
    copied("forget", source, "--with-statutes")
    assert "tatute" not in copied("run").out and copied.stale() == set()
    with copied.instance() as instance:
        assert instance.get_dynamic_partitions("statutes") == ["all-statutes"]
        assert "all-statutes" in instance.get_materialized_partitions(dg.AssetKey("statute_sections"))
    index, before = read_manifest(copied.home), copied.project.ledger.records("search_index")

    with copied.materialisations() as made:
        copied("run", "--acts", folder)

    assert {key for _, key in made if key} == set(copied.keys(STATUTE).values())
    assert not [asset for asset, _ in made if asset.endswith("_model")] and copied.stale() == set()
    assert (read_manifest(copied.home), copied.project.ledger.records("search_index")) == (index, before)
