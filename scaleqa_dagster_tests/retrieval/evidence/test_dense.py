import numpy as np
import pytest

from scaleqa_dagster.retrieval import reranking
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.evidence.scores import cosine_scores, z_scores
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.search import rank

JUDGMENTS, PASSAGES = 100, 8


@pytest.fixture
def corpus():
    """Judgments that each have a faint subject, under a style that varies from passage to passage."""
    random = np.random.default_rng(0)
    subjects = random.normal(size=(JUDGMENTS, 32))

    def texts(of):
        style = np.pad(random.normal(scale=6, size=(len(of), 3)), [(0, 0), (0, 29)])
        return l2_normalize(of + style + 1).astype(np.float32)

    bounds = np.arange(JUDGMENTS + 1) * PASSAGES
    places = [place for place in range(bounds[-1]) if place % PASSAGES]  # The first is a caption.
    encoded = texts(subjects.repeat(PASSAGES - 1, axis=0))
    return Vectors.from_passages(encoded, places, bounds), bounds, texts(subjects)


def test_whitening_finds_a_judgment_by_what_its_passages_share_and_leaves_their_own_scores(corpus, tmp_path):
    vectors, bounds, queries = corpus
    vectors.save(tmp_path)
    plain = Vectors(vectors.passages, vectors.judgments, vectors.hubness, None)
    found = [
        np.mean(
            [cosine_scores(bounds, each, query).judgments.argmax() == at for at, query in enumerate(queries)]
        )
        for each in (plain, Vectors.load(tmp_path))
    ]
    assert found[0] < 0.7 and found[1] > 0.95
    passages = cosine_scores(bounds, vectors, queries[0]).passages
    np.testing.assert_allclose(passages, z_scores(vectors.passages @ queries[0]))


def test_the_whitened_cosines_are_those_of_whitened_vectors(corpus):
    vectors, _, queries = corpus
    own = vectors.whitened
    passages, (query,) = (
        l2_normalize((each - own.mean) @ own.matrix) for each in (vectors.passages, queries[:1])
    )
    passages[::PASSAGES] = 0
    np.testing.assert_allclose(own.cosines(vectors.passages, queries[0])[1], passages @ query, atol=1e-5)
    assert not np.concatenate(own.cosines(vectors.passages, 0 * query)).any()


def test_the_end_of_a_long_query_counts_and_the_cross_encoder_is_not_given_a_part_of_it(
    published, monkeypatch
):
    index, preamble = (
        Index.open(published.home),
        "My client came to see me on a Monday and told me this. " * 30,
    )
    ends = ["The police seized the placards at the protest. " * 12, "The co-owner possessed the land. " * 16]
    first, second = (index.score(preamble + end, Mode.dense)["model"] for end in ends)
    assert first.query @ second.query < 0.95 and first.judgments.argmax() != second.judgments.argmax()

    read = []
    monkeypatch.setattr(
        reranking, "reranker_logits", lambda _, query, texts: read.append(query) or np.zeros(len(texts))
    )
    for query in (preamble + ends[0], ends[0]):
        rank(index, query)
    assert [query.split() for query in read] == [ends[0].split()]
