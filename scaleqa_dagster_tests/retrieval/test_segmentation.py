from scaleqa_dagster.retrieval.evidence.character_ngrams import CharacterNgrams
from scaleqa_dagster.retrieval.segmentation import find_segmentations, segmented_words


def test_glued_words_are_parted_and_real_ones_stay_whole():
    texts = ["The defendant did come in, and a mortgagee too. "] * 20 + [
        "Thedefendant had an income from amortgagee in Kandy."
    ]
    segmentations = find_segmentations(texts, dictionary={"income"})
    assert segmentations == {"thedefendant": "the defendant", "amortgagee": "a mortgagee"}
    assert segmented_words("Thedefendant's income", segmentations) == "the defendant s income"


def test_letter_runs_match_through_lost_spaces_and_a_misread_letter(tmp_path):
    CharacterNgrams.build(["a plea of resjudicata was taken", "the prescripiion ordinance", "", "land"]).save(
        tmp_path / "runs"
    )
    runs = CharacterNgrams.load(tmp_path / "runs", documents=4)
    assert (runs.scores("res judicata") > 0).tolist() == [True, False, False, False]
    assert (runs.scores("prescription") > 0).tolist() == [False, True, False, False]
    assert runs.scores("land").tolist() == [0] * 4
    assert CharacterNgrams.build([""]).scores("prescription").tolist() == [0]
