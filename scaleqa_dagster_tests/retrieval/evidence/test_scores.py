import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.evidence.quantized import QuantizedVectors
from scaleqa_dagster.retrieval.evidence.scores import best_first


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-np.inf, -1.0, 0.0, 0.5, 2.0]), max_size=12), st.integers(0, 14))
def test_the_best_are_those_that_a_whole_stable_sort_gives(scores, count):
    order = sorted(range(len(scores)), key=lambda place: -scores[place])
    assert (
        best_first(np.array(scores), count).tolist() == [at for at in order if scores[at] > -np.inf][:count]
    )


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 1100), st.sampled_from([255, 384, 768]), st.integers(1, 9))
def test_eight_bit_cosines_are_within_the_stated_bound(rows, width, queries):
    random = np.random.default_rng(rows)
    vectors, asked = (l2_normalize(random.standard_normal((n, width), np.float32)) for n in (rows, queries))
    vectors[0] = 0  # As a caption's is.
    products = QuantizedVectors(vectors).products(asked)
    np.testing.assert_allclose(products, asked @ vectors.T, atol=0.004)
    assert not products[:, 0].any()
