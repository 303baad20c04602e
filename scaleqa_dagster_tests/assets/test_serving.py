import json
import shutil

import numpy as np
import pytest

from scaleqa_dagster.assets.evaluation.systems import measured_tunings
from scaleqa_dagster.assets.models import static
from scaleqa_dagster.assets.serving import index, selection
from scaleqa_dagster.assets.serving.validation import validation_set
from scaleqa_dagster.evaluation.validation import ValidationQuery, ValidationSet
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.encoders.transformer import CachedEncoder
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster_tests.commands import SAMPLES

CHECK = "serving_models", "tuned_models_earn_their_place"


def test_a_build_that_fails_half_way_leaves_the_last_index_serving_with_its_model(copied, monkeypatch):
    before = read_manifest(copied.home), copied("search", "prescription").out

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(CachedEncoder, "encode", full_disk)
    with pytest.raises(OSError, match="No space"):
        index.build_search_index(copied.project)
    assert (read_manifest(copied.home), copied("search", "prescription").out) == before
    assert not list(copied.home.index.glob("*.partial"))


@pytest.mark.parametrize(
    ("judgment", "passage", "serves"),
    [
        ([0.1], [0.1], "folder"),
        ([0.5, -0.45], [0.1], "folder"),
        ([0.1], [0.5, -0.45], "folder"),
        ([0.5, -0.45], [0.5, -0.45], "base_folder"),
        ([0.3], [-0.01], "base_folder"),
        ([-0.01], [0.3], "base_folder"),
    ],
)
def test_a_tuned_model_serves_only_if_it_is_better_at_both_levels_and_beyond_doubt_at_one(
    copied, monkeypatch, judgment, passage, serves
):
    tuned = {copied.model(asset).folder for asset in selection.KINDS.values()}
    gains = {"judgment": judgment, "passage": passage}
    monkeypatch.setattr(selection, "FEWEST_GENERATED", 1)
    monkeypatch.setattr(
        ValidationSet,
        "ndcg",
        lambda own, model: np.resize(gains[own.level], 40) * (model.folder.name in tuned),
    )
    selection.select_models(copied.project)
    by_judgments_alone, *transformers = selection.read_selection(copied.home).decisions
    assert by_judgments_alone.lost == (min(judgment) < 0)
    for decision in transformers:
        assert decision.folder == getattr(copied.model(decision.model), serves)
        assert decision.lost == (serves == "base_folder")


def test_a_model_that_knows_only_the_judgment_does_not_seem_to_find_the_passage():
    class ByFirstLetters:
        def __init__(self, count):
            self.count = count

        def encode(self, texts, _):
            letters = [[letter in text[: self.count] for letter in "abxy"] for text in texts]
            return l2_normalize(np.array(letters, float))

    passages = {key: {3: f"{key}x", 7: f"{key}y"} for key in "ab"}
    queries = [ValidationQuery(text, {key: n}) for key in passages for n, text in passages[key].items()] * 10
    judgment, passage = (
        ValidationSet("", level, queries, passages, {}, 0) for level in ("judgment", "passage")
    )
    assert judgment.ndcg(ByFirstLetters(1)).mean() == passage.ndcg(ByFirstLetters(2)).mean() == 1
    assert passage.ndcg(ByFirstLetters(1)).mean() < 0.9


def test_a_measured_verdict_stands_until_a_person_asks_for_another(copied, monkeypatch):
    measured = []
    monkeypatch.setattr(selection, "FEWEST_GENERATED", 1)
    monkeypatch.setattr(ValidationSet, "ndcg", lambda _, model: measured.append(model) or np.zeros(40))
    counts = [
        selection.select_models(copied.project, redo) and len(measured) for redo in (False, False, True)
    ]
    assert counts == [10, 10, 20]


def test_too_few_validation_queries_keep_the_base_and_the_check_says_so(finished):
    base = finished.model("inter_model").base_folder
    assert read_manifest(finished.home).models.model == base
    assert "too few" in finished.status()["model_reason"]
    assert "too few" in finished.check(*CHECK).metadata["inter_model"].value


def test_no_model_trains_on_a_validation_sentence_and_none_is_left_in_what_is_ranked(
    finished, monkeypatch, tmp_path
):
    trained_on = []

    def spy(_, texts):
        trained_on.extend(texts)
        raise KeyboardInterrupt

    monkeypatch.setattr(static, "token_ids", spy)
    with pytest.raises(KeyboardInterrupt):
        static._train(finished.project, tmp_path)
    validation = validation_set(finished.project, "judgment")
    ranked = [text for own in validation.passages.values() for text in own.values()]
    seen = " ".join(words(" ".join(trained_on + ranked)))
    assert len(validation.queries) >= 5 and len(trained_on) > 50
    assert not [each for each in validation.queries if " ".join(words(each.text)) in seen]


def test_the_users_own_queries_decide_and_a_change_in_them_decides_again(copied):
    def write(names):
        lines = [{"id": name, "query": f"the appeal of {name}", "relevant": [name]} for name in names]
        (copied.root / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))

    setting = "--set", "serving.validation_queries=mine.jsonl"
    assert "mine.jsonl" in copied("run", *setting, exit_code=1).err
    write([sample.name for sample in SAMPLES[:12]] + ["absent.pdf"])
    copied("run", *setting)
    assert "on 12 queries of your own (1 more" in copied.status()["model_reason"]
    lost = [each for each in selection.read_selection(copied.home).decisions if each.lost]
    assert copied.check(*CHECK).passed == (not lost)
    write([sample.name for sample in SAMPLES[:3]])
    copied("run", *setting)
    assert copied.status()["model_reason"].startswith("3 queries of your own are too few")


def test_a_restored_model_stays_in_service_through_retraining_until_that_is_undone(copied):
    def in_service():
        return read_manifest(copied.home).models.model

    base, tuned = copied.model("inter_model").base_folder, copied.model("inter_model").folder
    assert "No other model has served" in copied("restore", exit_code=1).err
    assert tuned in copied("restore", "../people", exit_code=1).err
    copied("restore", tuned)
    for _ in range(2):
        copied("run", "--retrain", "--until", "inter_model")
    assert in_service() == tuned and copied.found("placards")
    copied("restore", "--undo")
    assert in_service() == base and tuned in copied.status()["restorable"]
    copied("restore")
    assert in_service() == tuned


def test_a_reranker_that_cannot_be_had_leaves_search_working_and_is_reported(copied, tmp_path):
    (tmp_path / "no model").mkdir()
    assert (
        "without the cross-encoder" in copied("run", "--set", f"serving.reranker={tmp_path / 'no model'}").out
    )
    assert not copied.check(*CHECK).passed and copied.found("placards")


def test_intra_model_is_trained_only_if_asked_for_but_one_that_the_home_has_is_kept(copied):
    kept, off = copied.model("intra_model"), ("--set", "training.intra=false")
    copied("run", *off, "--until", "intra_model")
    assert copied.model("intra_model").folder == kept.folder
    shutil.rmtree(copied.home.models / kept.folder)
    assert "training.intra is off" in copied("run", *off).out
    assert not list(copied.home.models.glob("intra_model-*"))
    assert copied.check("intra_model", "has_enough_data").passed
    assert read_manifest(copied.home).models.intra == kept.base_folder
    (tuned,) = measured_tunings(copied.home)
    assert tuned.intra == tuned.inter == copied.model("inter_model").folder


def test_a_deleted_models_folder_is_made_again(copied):
    shutil.rmtree(copied.home.models)
    copied("run")
    assert read_manifest(copied.home).models.model and copied.found("placards")
