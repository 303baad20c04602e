"""`scaleqa run`, from a folder to the heat maps, with real Dagster and a tiny real model."""

import json
import shutil
from pathlib import Path

import dagster as dg
import pytest

from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import FORMAT_VERSION
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.training import checkpoints
from scaleqa_dagster.training.checkpoints import Checkpoint
from scaleqa_dagster_tests.commands import SAMPLES, Scaleqa, folder_of
from scaleqa_dagster_tests.pdfs import write_pdf

TIKTOKEN_CACHE = Path(__file__).parents[2] / "shared" / "data" / "tiktoken-cache"
# citation_model is not asked for, and the tests name no multilingual model.
LEFT_EMPTY = {"citation_model", "translation_lexicon"}
NEW_JUDGMENT = """IN THE SUPREME COURT OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA
SC Appeal No. 990/2023
Decided on: 05.06.2024

This fictional appeal concerns a lighthouse keeper who was denied his pension for no stated reason.
The keeper had tended the lighthouse for thirty years and the pension had been promised in writing.
A promise made in writing by a public authority cannot be withdrawn without a hearing.
The appeal is allowed."""


def test_every_asset_is_made_with_metadata_and_figures_show_in_dagster(finished):
    with finished.instance() as instance:
        made = {
            name: instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization.metadata
            for name in set(GRAPH) - LEFT_EMPTY
        }
    assert all(len(metadata) > 2 for metadata in made.values())
    for asset, figure in [
        ("retrieval_heatmaps", "recall heat map"),
        ("retrieval_heatmaps", "f1 heat map"),
        ("similarity_distributions", "similarity distributions"),
        ("corpus_statistics", "corpus statistics"),
    ]:
        assert "data:image/png;base64,iVBOR" in made[asset][figure].md_str


def test_the_corpus_is_searchable_before_training_and_indexed_again_after(finished):
    with finished.instance() as instance:
        jobs = [run.job_name for run in reversed(instance.get_runs())]
    assert (
        " ".join(jobs) == "refresh documents failed_document additions statutes corpus cases static serving"
        " questions models serving report translation"
    )


def test_running_again_redoes_nothing(copied):
    with copied.materialisations() as made:
        copied("run")
    assert made == [("judgment_listing", None), ("statute_listing", None)]
    assert copied.stale() == set()


def test_without_its_ledger_a_home_keeps_its_sources_judgments_and_models(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", SAMPLES[:10])
    scaleqa("run", "--source", folder, "--set", "splits.test=0.01")
    (folder / SAMPLES[0].name).unlink()
    before = scaleqa.status(), sorted(scaleqa.home.models.iterdir()), scaleqa("export", "cases").out
    assert scaleqa.model("inter_model")

    scaleqa.home.ledger.unlink()
    assert (scaleqa.status()["searchable"], scaleqa("export", "cases").out) == (10, before[2])
    scaleqa("run", "--set", "splits.test=0.01")

    status = scaleqa.status()
    assert [source["source"] for source in status["sources"]] == [str(folder)]
    assert (status["judgments"], status["failed"], status["model"]) == (10, [], before[0]["model"])
    assert (sorted(scaleqa.home.models.iterdir()), scaleqa("export", "cases").out) == before[1:]
    assert scaleqa.stale() == set()


def test_one_added_file_is_the_only_document_processed_and_nothing_trains(copied, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "new.txt").write_text(NEW_JUDGMENT)
    models = sorted(copied.home.models.iterdir())
    with copied.materialisations() as made:
        copied("run", "--source", tmp_path / "more")
    assert {key for _, key in made} == {None, copied.keys()["new.txt"]}
    assert {asset for asset, key in made if key} == {name for name in GRAPH if GRAPH[name].job == "documents"}
    assert not {"static_model", "intra_model", "inter_model"} & {asset for asset, _ in made}
    assert sorted(copied.home.models.iterdir()) == models
    assert copied.found("lighthouse keeper pension")[0] == "new.txt"
    assert copied.stale() == {"static_model", "intra_model", "inter_model"}


def test_new_settings_train_and_going_back_finds_the_old_models(copied):
    def serving_models():
        return [copied.model(name).folder for name in ("intra_model", "inter_model")]

    first = serving_models()
    copied("run", "--set", "training.learning_rate=1e-3")
    assert set(serving_models()).isdisjoint(first)
    said = copied("run").err.splitlines()
    assert said[1] == "  training.learning_rate: 0.001, now 0.0001"
    assert said[3].startswith("That trains, unless") and "inter_model" in said[3] and "static" not in said[3]
    assert serving_models() == first
    copied("run", "--retrain")
    assert set(serving_models()).isdisjoint(first)


@pytest.mark.skipif(not TIKTOKEN_CACHE.exists(), reason="tiktoken's vocabulary in ../shared is absent")
def test_the_paper_preset_runs_with_another_base_model(copied, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(TIKTOKEN_CACHE))
    baseline = shutil.copytree(tiny_model, tmp_path / "plain-bert")
    copied("run", "--preset", "paper", "--set", f"evaluation.baselines={baseline}")
    longest = max(row["tokens"] for row in query(copied.home, "SELECT tokens FROM chunks", "chunks"))
    rows = query(copied.home, "SELECT DISTINCT model FROM retrieval_metrics", "retrieval_metrics")
    assert 240 < longest <= 384
    assert {row["model"] for row in rows} == {
        *("BM25", "Search", "plain-bert", "tiny-bert", "tiny-bert + prompt", "Tuned")
    }
    assert (
        copied.training("inter_model").prompt == "Represent this sentence for searching relevant passages: "
    )
    assert len(copied.lines("export", "testset")) >= 5 and copied.home.figure("f1_heat_map").exists()
    assert "AngleLoss" in copied.home.report.read_text(encoding="utf-8")


def test_a_retraining_that_was_cut_short_is_taken_up_by_a_plain_run(copied, monkeypatch):
    def dying(checkpoint, optimiser, scaler, history):
        save(checkpoint, optimiser, scaler, history)
        if len(history.losses) == 2:
            raise UserError("Cut short.")

    save, before = Checkpoint.save_if_due, copied.project.ledger.versions("inter_model")
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Checkpoint, "save_if_due", dying)
        copied("run", "--retrain", "--until", "inter_model", exit_code=1)
    assert "going on from step 2 of 3" in copied("run", "--until", "inter_model").err
    assert copied.project.ledger.versions("inter_model") != before
    assert not list((copied.home.cache / "checkpoints").iterdir())


def test_a_deleted_output_is_made_again(copied):
    figure = copied.home.figure("recall_heat_map")
    figure.unlink()
    with copied.materialisations() as made:
        copied("run")
    assert [asset for asset, _ in made] == [
        "judgment_listing",
        "statute_listing",
        "retrieval_heatmaps",
        "evaluation_report",
    ]
    assert figure.exists()


def test_bad_files_fail_alone_and_a_tiny_corpus_is_still_searchable(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", SAMPLES[:1])
    write_pdf(folder / "good.PDF", NEW_JUDGMENT)
    write_pdf(folder / "locked.pdf", NEW_JUDGMENT, password="secret")
    (folder / "empty.pdf").touch()
    (folder / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    (folder / "draft.doc").write_bytes(b"PK")

    summary = scaleqa("run", "--source", folder).out

    causes = {
        "locked.pdf": "password",
        "empty.pdf": "empty",
        "corrupt.pdf": "corrupt",
        "draft.doc": "save it as",
    }
    failures = scaleqa.failures()
    assert failures.keys() == causes.keys()
    assert all(causes[file] in reason and f"{file}: {reason}" in summary for file, reason in failures.items())
    assert scaleqa.partition_statuses("judgment_text") == dict.fromkeys(causes, "FAILED") | dict.fromkeys(
        ["good.PDF", SAMPLES[0].name], "MATERIALIZED"
    )
    assert "intra_model" in summary.partition("Skipped")[2] and "8 are needed" in summary
    (best, *_) = scaleqa.lines("search", "lighthouse keeper", "--json")[0]["results"]
    assert (best["file"], best["page"]) == ("good.PDF", 1)

    with scaleqa.materialisations() as made:
        scaleqa("run")
    assert made == [("judgment_listing", None), ("statute_listing", None)]

    # Mending or deleting a file clears its failure, and a grown corpus gets what was skipped.
    write_pdf(folder / "locked.pdf", NEW_JUDGMENT.replace("990", "991"))
    for name in ("empty.pdf", "corrupt.pdf", "draft.doc"):
        (folder / name).unlink()
    folder_of(folder, SAMPLES[1:])
    assert "inter_model" not in scaleqa("run").out.partition("Skipped")[2].partition("Home")[0]
    assert scaleqa.failures() == {}
    assert set(scaleqa.partition_statuses("case_records").values()) == {"MATERIALIZED"}


def test_a_folder_of_nothing_readable_is_an_error(scaleqa, tmp_path):
    (tmp_path / "judgments").mkdir()
    (tmp_path / "judgments" / "empty.txt").touch()
    output = scaleqa("run", "--source", tmp_path / "judgments", exit_code=1)
    assert "empty.txt" in output.out and output.err.endswith("Error: No judgment could be read.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--source", "{empty}"], "holds no judgments"),
        (["--source", "{empty}/absent"], "does not exist"),
        (["--set", "chunks.token=100"], "Did you mean 'chunks.tokens'?"),
        (["--set", "chunks.tokens=0"], "chunks.tokens = '0'"),
        (["--preset", "papr"], "Unknown preset"),
        (["--until", "index"], "no asset 'index'"),
        (["--source", "mirror"], "mirror"),
    ],
)
def test_mistakes_get_one_line(scaleqa, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    output = scaleqa(
        "run", *(argument.format(empty=tmp_path / "empty") for argument in arguments), exit_code=1
    )
    assert output.err.count("\n") == 1, output.err
    assert message in output.err and not output.out


def test_until_makes_only_what_that_asset_needs(scaleqa):
    with scaleqa.materialisations() as made:
        scaleqa("run", "--source", "sample", "--limit", 2, "--until", "citation_graph")
    assert set(dict(made)) == {
        *("judgment_listing", "raw_judgments", "judgment_text", "chunks", "sentences", "case_records"),
        *("sentence_voices", "case_mentions", "distinct_judgments", "citation_graph", "statute_listing"),
    }
    said = scaleqa("run", "--limit", 2, "--until", "sentences", "--set", "chunks.tokens=99").err
    assert said.splitlines()[1:4] == [
        "  chunks.tokens: 240, now 99",
        "That redoes: chunks.",
        "These may follow: sentences.",
    ]


def test_until_and_limit_stop_early_and_real_judgments_replace_the_sample(scaleqa, tmp_path):
    with scaleqa.materialisations() as made:
        scaleqa("run", "--source", "sample", "--limit", 2, "--until", "search_index")
    assert sum(asset == "chunks" for asset, _ in made) == 2
    assert "inter_model" not in dict(made)
    assert "fictional" in scaleqa("search", "appeal").out

    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "real.txt").write_text(NEW_JUDGMENT)
    scaleqa("run", "--source", tmp_path / "real", "--until", "search_index")
    assert scaleqa.found("appeal") == ["real.txt"]
    assert "holds real judgments" in scaleqa("run", "--source", "sample", exit_code=1).err
    assert list(scaleqa.keys()) == ["real.txt"]


def test_telemetry_is_off_and_a_path_that_would_turn_it_on_is_refused(scaleqa, tmp_path):
    with scaleqa.instance() as instance:
        assert not instance.telemetry_enabled
    assert "without [" in Scaleqa(tmp_path / "home [1]")("run", "--source", "sample", exit_code=1).err


def test_a_home_of_a_later_format_is_refused_untouched(scaleqa):
    (scaleqa.root / "scaleqa-format.json").write_text(json.dumps({"format": FORMAT_VERSION + 1}))
    before = sorted(scaleqa.root.rglob("*"))
    assert "Upgrade" in scaleqa("run", "--source", "sample", exit_code=1).err
    assert sorted(scaleqa.root.rglob("*")) == before
