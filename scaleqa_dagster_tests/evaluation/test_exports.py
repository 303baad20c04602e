import re

import ir_measures
import pyarrow.parquet as pq
import pytest
import yaml

from scaleqa_dagster.assets.casebase.test_set import stored_test_set
from scaleqa_dagster.assets.evaluation.search import search_scores
from scaleqa_dagster.casebase.hybrid import Pair
from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.retrieval.manifest import read_manifest


def test_trec_files_give_ir_measures_the_exported_figures_for_each_question_and_in_the_mean(
    finished, tmp_path
):
    finished("export", "metrics", "--trec", tmp_path)
    metrics, scores = finished.lines("export", "metrics"), finished.lines("export", "scores")
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "qrels.txt")))
    files = {
        "BM25": ("BM25", None),
        "Search": ("Search", None),
        "Tuned_0.3_0.4_0.3_seed0": ("Tuned", [0.3, 0.4, 0.3]),
    }
    assert len(list(tmp_path.glob("runs/*.txt"))) == 2 + 2 * 6
    for name, row in files.items():
        run = list(ir_measures.read_trec_run(str(tmp_path / "runs" / f"{name}.txt")))
        cells = {ir_measures.R @ m["k"]: m["recall"] for m in metrics if (m["ranking"], m["weights"]) == row}
        assert len(cells) > 5 and ir_measures.calc_aggregate(cells, qrels, run) == pytest.approx(cells)
        ours = {
            each["id"]: each["ndcg_at_10"] for each in scores if (each["ranking"], each["weights"]) == row
        }
        theirs = {
            each.query_id: each.value for each in ir_measures.iter_calc([ir_measures.nDCG @ 10], qrels, run)
        }
        assert ours == pytest.approx(theirs)
    tuned = metrics[-1]
    assert tuned["questions"] == len(ours) and tuned["settings"]["training"]["max_steps"] == 3
    assert tuned["trainings"][0]["steps"] == 3 and re.match(r"\d", tuned["versions"]["torch"])


def test_the_search_row_is_the_order_that_users_get_for_the_same_passages(finished):
    home, cases = finished.home, [Case(**row) for row in finished.lines("export", "casebase")]
    query = "Can a co-owner prescribe without an ouster, and must an employer justify a dismissal?"
    test_set = HybridTestSet([Pair(cases[0], cases[1], 1, "test").question(query, None, "")], cases, seed=0)
    (scores,) = search_scores(finished.project, test_set, read_manifest(home).models)
    (found,) = finished.lines("search", query, "--passages", "-k", 4, "--json")
    # The index in service has captions too, which moves close scores past each other.
    assert {cases[place].snippet for place in scores.argsort()[-2:]} < {r["text"] for r in found["results"]}


def test_the_dataset_has_every_case_in_its_split_and_a_card_that_lists_its_files(finished, tmp_path):
    folder = tmp_path / "dataset"
    assert "names real people" in finished("export", "casebase", "--dataset", folder).err
    _, front, card = (folder / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    tables = {
        (config["config_name"], file["split"]): pq.read_table(folder / file["path"]).to_pylist()
        for config in yaml.safe_load(front)["configs"]
        for file in config["data_files"]
    }
    written = {
        (split, row["id"]) for (name, split), rows in tables.items() if name == "casebase" for row in rows
    }
    assert written == {(case["split"], case["id"]) for case in finished.lines("export", "casebase")}
    test_set = stored_test_set(finished.project)
    ranked = {row["id"]: row["snippet"] for row in tables["ranked_cases", "test"]}
    assert [[ranked[id] for id in row["sources"]] for row in tables["questions", "test"]] == [
        [source.snippet for source in question.sources] for question in test_set.questions
    ]
    assert "Nothing here is anonymised" in card and "Synthetic" in card
    assert "is not an empty folder" in finished("export", "casebase", "--dataset", folder, exit_code=1).err


def test_a_report_that_other_settings_would_change_is_listed_as_out_of_date(copied):
    assert not copied("export", "metrics").err
    said = copied("run", "--until", "judgment_listing", "--set", "chunks.tokens=100").out
    assert f"Out of date: {copied.home.report}" in said and "Report:" not in said and "Recall@" not in said
    assert "out of date" in copied("export", "metrics").err
