import numpy as np
import pytest

from scaleqa_dagster.retrieval.encoders.pretrained import load_published
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.retrieval.encoders.transformer import Encoder
from scaleqa_dagster.retrieval.evidence.dense import TransformerVectors
from scaleqa_dagster.retrieval.evidence.protocol import IndexContext
from scaleqa_dagster.retrieval.evidence.scores import cosine_scores, z_scores
from scaleqa_dagster.retrieval.evidence.vectors import Vectors
from scaleqa_dagster.settings import Models

JUDGMENTS, PASSAGES = 100, 8
PREAMBLE = "My client came to see me on a Monday and told me this. " * 30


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
    np.testing.assert_allclose(passages, z_scores(vectors.passages @ queries[0]), atol=0.03)


def test_the_whitened_cosines_are_those_of_whitened_vectors(corpus):
    vectors, _, queries = corpus
    own = vectors.whitened
    passages, (query,) = (
        l2_normalize((each - own.mean) @ own.matrix) for each in (vectors.passages, queries[:1])
    )
    passages[::PASSAGES] = 0
    whole, parts, plain = vectors.cosines(queries[0])
    np.testing.assert_allclose(whole, own.judgments @ query, atol=0.01)
    np.testing.assert_allclose(parts, passages @ query, atol=0.02)
    np.testing.assert_allclose(plain, vectors.passages @ queries[0], atol=0.01)
    assert not np.concatenate(vectors.cosines(0 * query)).any()


def test_the_end_of_a_query_past_the_encoders_limit_counts(tiny_model, tmp_path):
    load_published(Models(base=str(tiny_model))).save(str(tmp_path), create_model_card=False)
    encoder, ends = Encoder(tmp_path), ["The police seized the placards. " * 24, "A deed of land. " * 30]
    Vectors.from_passages(encoder.encode(ends, "document"), [0, 1], np.arange(3)).save(tmp_path / "model")
    evidence = TransformerVectors(IndexContext(tmp_path, np.arange(3), {}, None, encoder), encoder)
    first, second = (evidence.score(PREAMBLE + end).passages for end in ends)
    assert first[0] > second[0] and second[1] > first[1]
