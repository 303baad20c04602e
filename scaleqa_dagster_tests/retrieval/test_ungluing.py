from scaleqa_dagster.retrieval.letter_runs import LetterRuns
from scaleqa_dagster.retrieval.ungluing import find_splits, unglue


def test_glued_words_are_parted_and_real_ones_stay_whole():
    texts = ["The defendant did come in, and a mortgagee too. "] * 20 + [
        "Thedefendant had an income from amortgagee in Kandy."
    ]
    splits = find_splits(texts, dictionary={"income"})
    assert splits == {"thedefendant": "the defendant", "amortgagee": "a mortgagee"}
    assert unglue("Thedefendant's income", splits) == "the defendant s income"


def test_letter_runs_match_through_lost_spaces_and_a_misread_letter(tmp_path):
    LetterRuns.build(["a plea of resjudicata was taken", "the prescripiion ordinance", "", "land"]).save(
        tmp_path / "runs"
    )
    runs = LetterRuns.load(tmp_path / "runs", documents=4)
    assert (runs.scores("res judicata") > 0).tolist() == [True, False, False, False]
    assert (runs.scores("prescription") > 0).tolist() == [False, True, False, False]
    assert runs.scores("land").tolist() == [0] * 4
    assert LetterRuns.build([""]).scores("prescription").tolist() == [0]
