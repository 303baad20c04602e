"""An index with a few judgments added to it answers as one that was built with them."""

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.exact.concordance import Concordance
from scaleqa_dagster.retrieval.lexical import Bm25
from scaleqa_dagster_tests.retrieval.indexes import passage_rows

WORDS = st.sampled_from(["a", "ab", "abc", "b.", "land", "theland", "the", "z", "නඩු", "7", "é", "\n\n"])
JUDGMENTS = st.lists(st.lists(st.lists(WORDS, max_size=6).map(" ".join), min_size=1, max_size=3), min_size=1)


def concordance_of(judgments):
    rows = pa.Table.from_pylist([row for own in judgments for row in passage_rows(own)])
    return Concordance.build(rows, np.cumsum([0, *map(len, judgments)]), {"theland": "the land"}, None)


@given(JUDGMENTS, JUDGMENTS)
def test_joined_concordances_are_the_concordance_of_both(earlier, later):
    joined, whole = concordance_of(earlier).joined(concordance_of(later)), concordance_of(earlier + later)
    for name in vars(whole).keys() - {"postings"}:
        assert getattr(joined, name).tolist() == getattr(whole, name).tolist(), name
    for number in range(len(whole.letter_bounds) - 1):
        word = range(number, number + 1)
        assert joined.positions(word).tolist() == whole.positions(word).tolist()


def test_an_added_document_has_the_bm25_score_of_a_whole_build(tmp_path):
    chance = np.random.default_rng(0)
    documents = [[f"w{n}" for n in chance.zipf(1.5, 40)] for _ in range(300)]
    documents[-1][0] = "unseen"
    Bm25.build(documents[:-2]).save(tmp_path)
    extended, query = Bm25.load(tmp_path), ["unseen", "w1", "w3", "w3", "absent"]
    extended.extend(documents[-2:])
    scores, expected = extended.scores(query), Bm25.build(documents).scores(query)
    assert np.allclose(scores[-2:], expected[-2:], rtol=1e-4) and scores.argmax() == 299
    assert np.allclose(scores, expected, atol=0.02)


def test_added_vectors_are_whitened_and_given_their_hubness():
    chance = np.random.default_rng(0)
    passages = chance.normal(0.3, 1, (900, 16)) + np.repeat(chance.normal(size=(300, 16)), 3, axis=0)
    passages = (passages / np.linalg.norm(passages, axis=1, keepdims=True)).astype(np.float32)
    bounds = np.arange(0, 901, 3)
    whole = Vectors.from_passages(passages, range(900), bounds)
    extended = Vectors.from_passages(passages[:885], range(885), bounds[:-5]).extended(
        passages[885:], range(15), bounds[:6]
    )
    assert np.array_equal(extended.passages, whole.passages)
    assert np.allclose(extended.judgments, whole.judgments)
    cosines = [each.whitened.judgments @ each.whitened.judgments[-1] for each in (extended, whole)]
    assert np.allclose(*cosines, atol=0.03)
    assert np.allclose(extended.hubness[-5:], whole.hubness[-5:], atol=0.03) and whole.hubness.std() > 0.05
