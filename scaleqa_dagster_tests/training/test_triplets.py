from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from scaleqa_dagster.training import bm25
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.models import Example
from scaleqa_dagster.training.triplets import mine_triplets, words
from scaleqa_dagster_tests.commands import SAMPLES

SENTENCES = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=8), min_size=1, max_size=15).filter(any)
REAL = list({words(s): s for s in SAMPLES[0].read_text(encoding="utf-8").split(". ") if words(s)}.values())


def scores(sentences):
    return np.vstack([block for _, block in bm25.all_pairs_scores(sentences)])


def reference(sentences):
    okapi = BM25Okapi(sentences, k1=1.5, b=0.75)
    return np.array([okapi.get_scores(sentence) for sentence in sentences])


@given(SENTENCES)
def test_scores_equal_rank_bm25(sentences):
    np.testing.assert_allclose(scores(sentences), reference(sentences), atol=1e-10)


@pytest.mark.parametrize("block", [bm25.BLOCK_SCORES, 100])
def test_the_positive_is_the_best_and_the_negative_among_the_five_worst(monkeypatch, block):
    monkeypatch.setattr(bm25, "BLOCK_SCORES", block)
    expected = reference([words(sentence) for sentence in REAL])
    triplets = mine_triplets(REAL, seed=0)
    assert len(triplets) > 20
    for triplet in triplets:
        anchor, positive, negative = map(REAL.index, (triplet.anchor, triplet.positive, triplet.negative))
        others = np.sort(np.delete(expected[anchor], anchor))
        assert len({anchor, positive, negative}) == 3
        assert expected[anchor, positive] == pytest.approx(others[-1])
        assert expected[anchor, negative] <= others[4] + 1e-9


@pytest.mark.parametrize(
    "sentences", [[], ["Appeal dismissed.", "No costs."], ["...", "?", "—", "!"], ["Same."] * 9]
)
def test_too_little_text_gives_no_triplets(sentences):
    assert mine_triplets(sentences, seed=0) == []


def test_ties_fall_at_random_under_the_seed():
    sentences = [f"topic{number // 2} word{number}" for number in range(200)]
    triplets = mine_triplets(sentences, seed=1)
    assert max(Counter(triplet.negative for triplet in triplets).values()) < 8
    assert triplets == mine_triplets(sentences, seed=1) != mine_triplets(sentences, seed=2)


@given(st.integers(2, 40), st.integers(0, 99))
def test_no_text_stands_twice_in_a_batch(size, seed):
    """Each of these sentences picks its twin, so every text is an anchor and a positive."""
    triplets = mine_triplets([f"topic{number // 2} word{number}" for number in range(60)], seed)
    batches = plan_batches(
        [Example((t.anchor, t.positive, t.negative)) for t in triplets], size, epochs=1, steps=0, seed=seed
    )
    for batch in batches:
        texts = [text for triplet in batch for text in triplet]
        assert len(set(texts)) == len(texts) and 1 < len(batch) <= size
    assert sum(map(len, batches)) > 50
