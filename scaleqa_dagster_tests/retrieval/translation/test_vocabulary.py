from scaleqa_dagster.retrieval.translation.vocabulary import choose_terms

DICTIONARY = {"stamp", "duty", "paid", "land", "rare", "ab"}
PADDING = " the" * 200


def test_terms_are_english_words_and_the_pairs_that_recur():
    judgments = [f"stamp duty paid rare eius ab 12 ඇප fidei{PADDING}"]
    judgments += [f"the stamp duty of land fidei{PADDING}"] * 2
    assert choose_terms(judgments, DICTIONARY) == {
        **{"stamp": 3, "duty": 3, "fidei": 3, "the": 3, "of": 2, "land": 2, "paid": 1, "rare": 1},
        **{"stamp duty": 3, "land fidei": 2},
    }


def test_judgments_without_english_give_no_terms():
    assert choose_terms([], DICTIONARY) == choose_terms(["", "ඇප 12"], DICTIONARY) == {}
