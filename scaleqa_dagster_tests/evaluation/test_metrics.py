import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.assets.casebase.test_set import stored_test_set
from scaleqa_dagster.configuration import Options, load_settings
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.metrics import (
    bootstrap_interval,
    f1_at,
    ndcg_at,
    pad_ranks,
    ranks_of,
    recall_at,
    reciprocal_rank,
)
from scaleqa_dagster.evaluation.scores import Score
from scaleqa_dagster.home.tables import read_rows


def test_measures_on_a_worked_example():
    ranks = ranks_of(np.array([[0.9, 0.1, 0.5, 0.7], [0.1, 0.2, 0.3, 0.4]]), [[0, 2], [0, 1]], seed=0)
    assert ranks.tolist() == [[1, 3], [3, 4]]
    assert recall_at(ranks, 3).tolist() == [1, 0.5]
    assert f1_at(ranks, 3).tolist() == [2 * 2 / 5, 2 * 1 / 5]
    assert ndcg_at(ranks, 3) == pytest.approx([1.5 / 1.63093, 0.5 / 1.63093])


@given(st.permutations(range(15)), st.sets(st.integers(0, 14), min_size=1), st.integers(1, 20))
def test_measures_equal_those_of_ir_measures(scores, relevant, k):
    ranks = ranks_of(np.array([scores]), [sorted(relevant)], seed=0)
    run = {"q": {str(item): float(score) for item, score in enumerate(scores)}}
    ours = {ir_measures.nDCG @ k: ndcg_at, ir_measures.R @ k: recall_at, ir_measures.RR @ k: reciprocal_rank}
    theirs = ir_measures.calc_aggregate(ours, {"q": {str(item): 1 for item in relevant}}, run)
    assert {name: measure(ranks, k)[0] for name, measure in ours.items()} == pytest.approx(theirs)


def test_a_system_that_scores_all_alike_does_no_better_than_chance():
    ranks = ranks_of(np.zeros((500, 20)), [[0, 1]] * 500, seed=0)
    assert recall_at(ranks, 2).mean() == pytest.approx(0.1, abs=0.03)


def test_the_interval_agrees_with_the_normal_approximation():
    assert bootstrap_interval(np.arange(400) % 2, seed=0) == pytest.approx((0.5, 0.451, 0.549), abs=0.01)


def test_questions_with_one_source_and_with_three_are_measured_together():
    ranks = pad_ranks([[2], [1, 3, 9]])
    assert recall_at(ranks, 3) == pytest.approx([1, 2 / 3]) and f1_at(ranks, 3) == pytest.approx(
        [2 / 4, 4 / 6]
    )
    assert ndcg_at(ranks, 3) == pytest.approx([0.63093, 1.5 / 2.13093], abs=1e-5)


def weights_set_to(text, folder):
    return load_settings(
        folder / "none.toml", Options(assignments=[f"evaluation.weights={text}"])
    ).evaluation.weights


@pytest.mark.parametrize("text", ["[[0, 1, 0], [.3, .4, .3]]", "[0,1,0],[0.3,0.4,0.3]", "0,1,0; .3,.4,.3"])
def test_weights_are_read_as_people_type_them(text, tmp_path):
    assert weights_set_to(text, tmp_path) == [(0, 1, 0), (0.3, 0.4, 0.3)]


@pytest.mark.parametrize("text", ["[[0, 1], [0, 1, 0, 0]]", "0,1,0,1,0,0", "0,0,0", "-1,1,1", ""])
def test_weights_that_are_not_sets_of_three_are_refused(text, tmp_path):
    with pytest.raises(UserError, match=r"evaluation\.weights"):
        weights_set_to(text, tmp_path)


def test_the_table_has_bm25_and_every_model_and_weight_with_k_capped(finished):
    scores = read_rows(finished.home.table("retrieval_metrics"), Score)
    cases = len(stored_test_set(finished.project).cases)
    assert {score.model for score in scores} == {"BM25", "Search", "tiny-bert", "Tuned"}
    assert len({score.label for score in scores}) == 2 + 2 * 6
    assert max(score.k for score in scores) == cases < 37
    assert {score.recall for score in scores if score.k == cases} == {1}
