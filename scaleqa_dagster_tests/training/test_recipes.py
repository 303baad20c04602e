import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.models.citation_pairs import pairs_within
from scaleqa_dagster.assets.models.recipes import plan_training
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.citation_pairs import PAIRS_AN_AUTHORITY, CitingPassage, citation_pairs, masked
from scaleqa_dagster.training.passage_pairs import Passage, passage_batches


def judgment(number, passages=8, written=False):
    return [
        Passage(
            [" ".join(f"j{number}p{place}s{sentence}w{word}" for word in range(20)) for sentence in range(6)],
            f"Why j{number}p{place}?" if written else None,
        )
        for place in range(passages)
    ]


def owners(text):
    return set(re.findall(r"(j\d+)(p\d+)", text))


@pytest.mark.parametrize(("like_with_like", "longest"), [(False, 60), (True, 32)])
def test_queries_come_from_their_passage_and_others_of_its_judgment_are_its_negatives(
    like_with_like, longest
):
    judgments = [judgment(number) for number in range(30)]
    batches = passage_batches(judgments, like_with_like, tokens=80, size=8, epochs=2, steps=0, seed=0)
    assert len(batches) == 60 and batches == passage_batches(judgments, like_with_like, 80, 8, 2, 0, 0)
    for batch in batches:
        sources = [source for example in batch for source in owners(" ".join(example))]
        assert len(set(sources)) == len(sources) == 8
        assert min(Counter(name for name, _ in sources).values()) >= 4
    examples = [example for batch in batches for example in batch]
    assert max(len(passage.split()) for *_, passage in examples) == longest
    kept = [set(query.split()) <= set(passage.split()) for query, _, passage in examples]
    assert 0.4 < sum(kept) / len(kept) < 0.6


@given(
    st.lists(
        st.lists(st.lists(st.text("ab ", max_size=90).map("c".__add__), min_size=1), min_size=1), max_size=4
    ),
    st.booleans(),
    st.integers(16, 99),
)
def test_no_text_is_empty_or_stands_in_two_examples_of_a_batch(texts, like_with_like, tokens):
    judgments = [list(map(Passage, passages)) for passages in texts]
    for batch in passage_batches(judgments, like_with_like, tokens, size=4, epochs=2, steps=0, seed=0):
        texts = [text for example in batch for text in set(example)]
        assert 2 <= len(batch) <= 4 and all(texts) and len(set(texts)) == len(texts)


def test_a_language_models_question_seeks_its_passage_or_is_sought_by_its_words():
    judgments = [judgment(number, written=True) for number in range(4)]
    (inter,), (intra,) = (passage_batches(judgments, like, 80, 32, 1, 1, 0) for like in (False, True))
    assert all(first.startswith("Why") and owners(first) == owners(last) for first, _, last in inter)
    assert all(last.startswith("Why") and owners(first) == owners(last) for first, _, last in intra)


def test_only_train_judgments_are_learnt_from(finished):
    splits = {row.key: row.split for row in read_judgments(finished.home)}
    rows = list(query(finished.home, "SELECT key, text FROM sentences", "sentences"))
    plan = plan_training(finished.project, "inter_model", 0)
    for split, batches in [("train", plan.batches), ("validation", plan.validation)]:
        allowed = {word for row in rows if splits[row["key"]] == split for word in row["text"].split()}
        seen = {word for batch in batches for example in batch for word in " ".join(example).split()}
        assert len(seen) > 50 and seen <= allowed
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
