import re
from collections import Counter

import pytest

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.models.citation_pairs import pairs_within
from scaleqa_dagster.assets.models.recipes import plan_training
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.citation_pairs import PAIRS_AN_AUTHORITY, CitingPassage, citation_pairs, masked
from scaleqa_dagster.training.passage_pairs import JudgmentMaterial, passage_batches


def judgment(number, subject="law", written=()):
    return JudgmentMaterial(
        [f"Sentence s{place} of j{number} concerns {subject}." for place in range(12)], list(written)
    )


def owners(text):
    return set(re.findall(r"j(\d+)", text))


@pytest.mark.parametrize("like_with_like", [False, True])
def test_a_pair_is_of_one_judgment_which_stands_once_in_its_batch(like_with_like):
    judgments = [judgment(number) for number in range(30)]
    batches = passage_batches(judgments, like_with_like, size=8, epochs=2, steps=0, seed=0)
    assert len(batches) == 16 and batches == passage_batches(judgments, like_with_like, 8, 2, 0, 0)
    for batch in batches:
        assert len({owner for anchor, _ in batch for owner in owners(anchor)}) == len(batch) == 8
        for anchor, positive in batch:
            assert owners(anchor) == owners(positive) and anchor not in positive
            assert (positive.count("Sentence") == 1) == like_with_like


def test_a_batch_holds_judgments_on_one_subject_as_hard_negatives():
    judgments = [judgment(number, f"subject{number // 11} " * 3) for number in range(440)]
    for batch in passage_batches(judgments, False, size=4, epochs=1, steps=20, seed=0):
        assert max(Counter(anchor.split()[-2] for anchor, _ in batch).values()) > 1


def test_a_language_models_questions_make_about_half_the_pairs():
    judgments = [
        judgment(n, written=[(f"Why {i} j{n}?", f"Because {i} j{n}.") for i in "ab"]) for n in range(20)
    ]
    pairs = [pair for batch in passage_batches(judgments, False, 10, 5, 0, 0) for pair in batch]
    written = [(question, snippet) for question, snippet in pairs if question.startswith("Why")]
    assert 0.4 < len(written) / len(pairs) < 0.6
    assert all(question[4:-1] == snippet[8:-1] for question, snippet in written)


def test_only_train_judgments_are_learnt_from(finished):
    splits = {row.key: row.split for row in read_judgments(finished.home)}
    rows = query(finished.home, "SELECT key, text FROM judgment_text", "judgment_text")
    allowed = " ".join(" ".join(row["text"].split()) for row in rows if splits[row["key"]] == "train")
    anchors = [
        anchor for batch in plan_training(finished.project, "inter_model", 0).batches for anchor, _ in batch
    ]
    assert len(anchors) > 50 and all(anchor in allowed for anchor in anchors)
    train, test = (
        {text for pair in pairs_within(finished.project, s)[0] for text in pair.texts}
        for s in ("train", "test")
    )
    assert train and train.isdisjoint(test)


def test_masking_takes_out_citations_and_names_and_keeps_the_law():
    text = (
        "In Kolambatenna v. Ranthilake [1987] 1 Sri L.R. 155, Marasena J. read the Penal Code narrowly. "
        "Kolambatenna was followed in SC Appeal No. 5/2010 too. The rule stands."
    )
    assert masked(text) == "In read the Penal Code narrowly. was followed in too. The rule stands."


def test_citation_pairs_skip_copies_and_keep_one_authority_out_of_a_batch_twice():
    def passage(authority, number):
        return CitingPassage(
            authority, f"j{number}", " ".join(f"{authority}{number}w{word}" for word in range(25))
        )

    leading = [passage("leading", number) for number in range(100)]
    copied = [passage("stock", 0)._replace(judgment=name) for name in "ab"]
    others = [passage(f"other{name}", number) for name in "abcdef" for number in range(2)]
    examples = citation_pairs([*leading, *copied, *others, passage("direct", 0)], {"direct": "its text"}, 0)
    counts = Counter(example.topic for example in examples)
    assert (counts["leading"], counts["stock"], counts["direct"]) == (PAIRS_AN_AUTHORITY, 0, 1)
    for batch in plan_batches(examples, 4, epochs=1, steps=0, seed=0):
        assert sum(first.startswith("leading") for first, _ in batch) <= 1
