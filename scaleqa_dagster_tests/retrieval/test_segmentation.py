from scaleqa_dagster.retrieval.segmentation import find_segmentations, segmented_words


def test_glued_words_are_parted_and_real_ones_stay_whole():
    texts = ["The defendant did come in, and a mortgagee too. "] * 20 + [
        "Thedefendant had an income from amortgagee in Kandy."
    ]
    segmentations = find_segmentations(texts, dictionary={"income"})
    assert segmentations == {"thedefendant": "the defendant", "amortgagee": "a mortgagee"}
    assert segmented_words("Thedefendant's income", segmentations) == "the defendant s income"
