"""static_model: token vectors that make a corpus searchable by meaning long before a transformer does."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.folders import published_model, untuned_folder
from scaleqa_dagster.assets.models.held_out import held_out_sentences, remove_sentences
from scaleqa_dagster.assets.models.trained import STATIC, Trained, TrainingRequest, keep_or_train
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.files import atomic_path
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.encoders.static import plain_tokenizer, token_ids
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.training.models import TrainingRecord

# Their values name a model's folder, so another list or order would have every home train again.
STATIC_SETTINGS = ("models.base", "static", "splits", "seed", "training.seed")
FEWEST_JUDGMENTS = 20
BODY = f"SELECT key, text FROM chunks JOIN {DISTINCT} USING (key) WHERE part = 'body' ORDER BY key, number"
METHOD = (
    "One vector a token, distilled from the base and tuned without labels on every judgment of a corpus, so "
    "that a span lies near other spans of its own judgment. It has seen the test judgments, so it has no "
    "row of its own in the heat maps, and counts only within Search."
)


def build_static(project: Project, request: TrainingRequest) -> Built:
    """Keep or train the token vectors."""
    return keep_or_train(project, STATIC, STATIC_SETTINGS, request, lambda folder: _train(project, folder))


def _train(project: Project, folder: Path) -> Trained:
    settings, started = project.settings, time.perf_counter()
    rows = list(query(project.home, BODY, "chunks", JUDGMENTS))
    if (count := len({row["key"] for row in rows})) < FEWEST_JUDGMENTS:
        raise TooLittleData(f"there are {count} judgments, and token vectors need {FEWEST_JUDGMENTS}")
    base, segmentations, held_out = (
        published_model(project),
        corpus_segmentations(project),
        held_out_sentences(project.home),
    )
    tokenizer = plain_tokenizer(base)
    texts = [
        segmented_words(remove_sentences(row["text"], held_out.get(row["key"], [])), segmentations)
        for row in rows
    ]
    passages = token_ids(tokenizer, texts)
    by_judgment = defaultdict(list)
    for row, tokens in zip(rows, passages, strict=True):
        by_judgment[row["key"]].append(tokens)
    judgments = [np.concatenate(parts, dtype=np.int64) for parts in by_judgment.values()]

    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    from scaleqa_dagster.retrieval.encoders.pretrained import load_model
    from scaleqa_dagster.training.static import distil, token_weights, train_static

    start = distil(load_model(base).eval()[0], np.unique(np.concatenate(judgments)))
    weights = token_weights(passages, len(start))
    vectors, losses = train_static(
        start, weights, list(filter(len, judgments)), settings.static, settings.training.seed
    )
    record = TrainingRecord(
        asset=STATIC,
        method=METHOD,
        base=settings.models.base,
        prompt="",
        settings=settings.static.model_dump(),
        seed=settings.training.seed,
        device="cpu, fp32",
        judgments=count,
        examples=len(losses) * min(settings.static.batch_size, count),
        seconds=round(time.perf_counter() - started, 1),
        losses=losses,
    )

    def as_model(weighted: np.ndarray) -> SentenceTransformer:
        return SentenceTransformer(modules=[StaticEmbedding(tokenizer, weighted)], device="cpu")

    with atomic_path(untuned_folder(folder)) as temporary:
        as_model((start * weights[:, None]).numpy()).save(str(temporary), create_model_card=False)
    return as_model(vectors), record
