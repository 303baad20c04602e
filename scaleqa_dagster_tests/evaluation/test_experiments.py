import json
import statistics

import pytest

from scaleqa_dagster.retrieval.manifest import read_manifest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up"], "letters, digits"),
        (["bm25"], "already has a row"),
        (["a", "--seeds", "1-3"], "whole numbers"),
        (["a", "--recipe", "guess"], "training.recipe"),
        (["a", "--set", "splits.test=0.5"], "share one test set"),
    ],
)
def test_a_bad_experiment_is_refused_and_not_kept(finished, arguments, cause):
    assert cause in finished("experiments", "add", *arguments, exit_code=1).err
    assert finished.lines("experiments", "list", "--json") == []


def test_named_runs_stand_side_by_side_on_own_questions_with_their_spread_and_a_control(copied):
    cases = [case for case in copied.lines("export", "casebase") if case["split"] == "test"]
    questions = [
        {"query": case["question"], "sources": [{"file": case["file"], "quote": case["question"]}]}
        for case in cases
    ]
    unplaced = {"query": "Who?", "sources": [{"file": "absent.pdf", "quote": "Nobody"}]}
    (copied.root / "mine.json").write_text(json.dumps([*questions, unplaced]))
    with (copied.root / "scaleqa.toml").open("a") as settings:
        settings.write("evaluation = {own_questions = 'mine.json', weights = [[0, 1, 0]], k = [3, 1]}\n")
    index, tuned = read_manifest(copied.home), copied.model("inter_model")

    fast = ["--recipe", "triplets", "--set", "training.learning_rate=0.01"]
    copied("experiments", "add", "fast", *fast, "--seeds", "1", "--later")
    said = copied("experiments", "add", "FAST", "--seeds", "0").out

    assert "over 2 seeds" in said and "'absent.pdf' is not among" in said and "Report: " in said
    assert (read_manifest(copied.home), copied.model("inter_model")) == (index, tuned)
    assert not copied.check("hybrid_qa_test_set", "own_questions_are_placed").passed
    rows = {row["ranking"]: row for row in copied.lines("export", "metrics") if row["k"] == 3}
    assert list(rows) == ["BM25", "Search", "tiny-bert", "Tuned", "tiny-bert + prompt", "fast"]
    fast = rows["fast"]
    assert (fast["seeds"], fast["questions"], rows["BM25"]["recall"]) == ([0, 1], len(cases), 1)
    assert fast["recall"] == pytest.approx(statistics.mean(fast["recall_by_seed"]))
    assert fast["recall_sd"] == pytest.approx(statistics.stdev(fast["recall_by_seed"]))
    ranks = {}
    for score in copied.lines("export", "scores"):
        ranks.setdefault((score["ranking"], score["seed"]), []).append(score["ranks"])
    assert (
        ranks["fast", 0] != ranks["fast", 1] and ranks["tiny-bert", None] != ranks["tiny-bert + prompt", None]
    )
    assert "tiny-bert + prompt is the control of fast," in copied.home.report.read_text(encoding="utf-8")

    assert (
        "has other settings" in copied("experiments", "add", "fast", "--recipe", "triplets", exit_code=1).err
    )
    copied("experiments", "remove", "fast", "--later")
    assert [folder.name for folder in copied.home.models.glob("inter_model-*")] == [tuned.folder]
