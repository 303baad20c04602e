import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from scaleqa_dagster.retrieval.encoders.static import StaticEncoder, l2_normalize
from scaleqa_dagster.settings import Static
from scaleqa_dagster.training.static import train_static


def test_tokens_that_share_judgments_are_drawn_together():
    """Each of 20 topics has two tokens of its own."""
    random = np.random.default_rng(0)
    judgments = [np.repeat([2 * topic, 2 * topic + 1], 600) for topic in range(20)]
    start = torch.tensor(l2_normalize(random.normal(size=(40, 16))), dtype=torch.float32)

    def tuned():
        return train_static(start, torch.ones(40), judgments, Static(learning_rate=0.05), seed=0)[0]

    vectors = l2_normalize(tuned())
    nearest = (vectors @ vectors.T - 2 * np.eye(40)).argmax(axis=1)
    assert (nearest == np.arange(40) ^ 1).all()
    np.testing.assert_array_equal(tuned(), tuned())


def test_the_static_model_gives_the_same_vectors_in_plain_sentence_transformers(finished):
    folder = finished.home.models / finished.model("static_model").folder
    texts = ["ouster of a co owner", "arrest"]
    expected = SentenceTransformer(str(folder)).encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(StaticEncoder(folder).encode(texts), expected, atol=1e-5)
