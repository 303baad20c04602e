"""What an operator does by hand, and what Dagster then shows, read through its own API."""

import shutil

import dagster as dg
import pytest

from scaleqa_dagster.assets.models import transformer
from scaleqa_dagster.configuration import START_VARIABLE
from scaleqa_dagster.defs.automation import fail_dead_runs, first_partition
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster.training import loop
from scaleqa_dagster_tests.commands import SAMPLES, folder_of
from scaleqa_dagster_tests.pdfs import write_pdf

pytestmark = pytest.mark.slow

MODELS = {"static_model", "intra_model", "inter_model"}
ORDER = "SC Appeal No. 990/2023\n\nThis fictional order is of a lighthouse keeper. The appeal is allowed."


def redo(step):
    return {"ops": {step: {"config": {"redo": True}}}}


@pytest.fixture
def grown(copied, tmp_path):
    """The finished home after one more judgment, which leaves its models stale."""
    (folder_of(tmp_path / "more", []) / "new.txt").write_text(ORDER)
    copied("run", "--source", tmp_path / "more")
    return copied


def test_materialising_unchanged_partitions_and_assets_leaves_nothing_stale(copied):
    key = copied.keys()[SAMPLES[0].name]
    for asset in ("raw_judgments", "chunks"):
        result = copied.by_hand(asset, partition_key=key)
        assert copied.metadata(asset)["redone"] is False
    assert isinstance(copied.follow_up(result), dg.SkipReason)
    for asset in ("distinct_judgments", "inter_model"):
        copied.by_hand(asset)
        assert copied.metadata(asset)["redone"] is False
    assert copied.stale() == set()


def test_any_asset_can_be_made_again(copied):
    copied.by_hand("chunks", partition_key=copied.keys()[SAMPLES[0].name], config=redo("judgment_documents"))
    for asset in ("casebase", "search_index"):
        copied.by_hand(asset, config=redo(asset))
    assert [copied.metadata(asset)["redone"] for asset in ("chunks", "casebase", "search_index")] == [
        True
    ] * 3
    assert copied.stale() == set()


def test_a_changed_text_marks_what_lies_below_it_until_that_follows(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", SAMPLES[:1])
    (folder / "a.txt").write_text(ORDER)
    scaleqa("run", "--source", folder, "--until", "distinct_judgments")
    (folder / "a.txt").write_text(f"{ORDER} No costs.")
    result = scaleqa.by_hand("raw_judgments", partition_key=scaleqa.keys()["a.txt"])
    assert scaleqa.stale() == {("judgment_text", "a.txt")}
    scaleqa.follow_through(result)
    assert scaleqa.stale() == set() and scaleqa.found("lighthouse") == ["a.txt"]


@pytest.mark.parametrize("asset", ["raw_judgments", "judgment_text"])
def test_a_mended_file_turns_green_from_its_partition(scaleqa, tmp_path, asset):
    folder = folder_of(tmp_path / "judgments", [])
    (folder / "a.pdf").write_bytes(b"not a PDF")
    scaleqa("run", "--source", folder, "--until", "case_records", exit_code=1)
    write_pdf(folder / "a.pdf", ORDER)
    asked = scaleqa.follow_up(scaleqa.by_hand(asset, partition_key=scaleqa.keys()["a.pdf"]))
    scaleqa.launch(asked.job_name, asset_selection=asked.asset_selection)
    assert scaleqa.partition_statuses("case_records") == {"a.pdf": "MATERIALIZED"} and not scaleqa.failures()


def test_a_stale_model_trains_when_materialised_and_no_other_does(grown):
    before = {name: grown.model(name).folder for name in MODELS}
    assert "other code than today's: Tuned." in grown.metadata("retrieval_metrics")["about"]
    grown.follow_through(grown.by_hand("inter_model"))
    assert "than today's" not in grown.metadata("retrieval_metrics")["about"]
    assert {name for name in MODELS if grown.model(name).folder != before[name]} == {"inter_model"}
    assert grown.stale() == MODELS - {"inter_model"}


def test_a_cancelled_retraining_leaves_the_old_model_stale_and_not_redone(grown, monkeypatch):
    def cancelled(*_):
        raise dg.DagsterExecutionInterruptedError

    before = grown.model("inter_model").folder
    with monkeypatch.context() as patch:
        patch.setattr(loop, "train", cancelled)
        assert not grown.by_hand("inter_model", config=redo("inter_model")).success
    grown("run")
    metadata = grown.metadata("inter_model")
    assert (grown.model("inter_model").folder, metadata["redone"]) == (before, False)
    assert "judgments have changed" in metadata["stale because"] and grown.stale() == MODELS


def test_what_follows_a_run_by_hand_trains_nothing_and_what_follows_a_refresh_does(scaleqa):
    scaleqa("run", "--source", "sample", "--limit", 10, "--until", "judgment_text")
    with scaleqa.materialisations() as made:
        scaleqa.follow_through(scaleqa.by_hand("chunks", partition_key=scaleqa.keys()[SAMPLES[0].name]))
    assert "search_index" in dict(made) and not MODELS & set(dict(made))

    scaleqa.follow_through(
        scaleqa.launch("refresh", {"ops": {"judgment_listing": {"config": {"limit": 10}}}})
    )
    reason = scaleqa.metadata("retrieval_heatmaps")["empty because"]
    assert {each["name"]: each["skipped"] for each in scaleqa.status()["assets"]}[
        "retrieval_heatmaps"
    ] == reason
    assert scaleqa.check("retrieval_heatmaps", "has_enough_data").metadata["examples"].data == [reason]
    assert "token vectors need 20" in scaleqa.metadata("static_model")["empty because"]
    assert scaleqa.stale() == set()


def test_a_refresh_mends_what_a_killed_run_left_red(copied):
    file = SAMPLES[0].name
    with copied.instance() as instance:
        for job, tags in [("documents", {"dagster/partition": copied.keys()[file]}), ("corpus", {})]:
            run = instance.create_run_for_job(copied.job(job), tags=tags, status=dg.DagsterRunStatus.STARTED)
            copied.home.root.joinpath(copied.home.run_lock(run.run_id).lock_file).touch()
        assert fail_dead_runs(instance, copied.home) == 2
    assert copied.partition_statuses("chunks")[file] == "FAILED"
    with copied.materialisations() as made:
        copied.follow_through(copied.launch("refresh"))
    statuses = copied.partition_statuses("chunks")
    assert [name for name in statuses if statuses[name] != "MATERIALIZED"] == ["corrupt.pdf"]
    assert "citation_graph" in dict(made) and copied.stale() == set()


def test_a_lost_history_is_told_again_and_nothing_is_made_again(copied):
    shutil.rmtree(copied.home.dagster / "history")
    index = read_manifest(copied.home)
    copied("run")
    assert copied.partition_statuses("chunks")["corrupt.pdf"] == "FAILED"
    assert copied.metadata("search_index")["redone"] is False and read_manifest(copied.home) == index
    assert copied.stale() == set()


def test_a_relative_source_starts_where_the_ui_was_started(scaleqa, tmp_path, monkeypatch):
    folder_of(tmp_path / "started" / "judgments", SAMPLES[:1])
    monkeypatch.chdir(scaleqa.root)
    monkeypatch.setenv(START_VARIABLE, str(tmp_path / "started"))
    scaleqa.launch("refresh", {"ops": {"judgment_listing": {"config": {"source": "judgments"}}}})
    assert list(scaleqa.keys()) == [SAMPLES[0].name]


def test_an_empty_home_has_a_partition_to_launch_and_says_where_to_start(scaleqa):
    with scaleqa.instance() as instance:
        resources = {"project": ProjectResource(home=str(scaleqa.root))}
        with dg.build_sensor_context(instance=instance, resources=resources) as context:
            first_partition(context)
        (key,) = instance.get_dynamic_partitions("judgments")
    for step, result in {
        "judgment_listing": scaleqa.by_hand("judgment_listing"),
        "judgment_documents": scaleqa.by_hand("chunks", partition_key=key),
    }.items():
        assert "`refresh`" in result.failure_data_for_node(step).error.message


def test_the_index_follows_the_precision(copied):
    copied("run", "--until", "search_index", "--set", "compute.precision=bf16")
    assert read_manifest(copied.home).precision == "bf16"


def test_a_model_cut_short_for_a_cpu_is_stale_where_there_is_a_gpu(copied, monkeypatch):
    arguments = "run", "--until", "inter_model", "--set", "training.cpu_steps=2"
    copied(*arguments)
    folder = copied.model("inter_model").folder
    assert "inter_model" not in copied.stale()
    monkeypatch.setattr(transformer, "uses_gpu", lambda _: True)
    assert "inter_model is stale: training.cpu_steps stopped it after 2 steps" in copied(*arguments).out
    assert "inter_model" in copied.stale() and copied.model("inter_model").folder == folder
