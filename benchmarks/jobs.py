"""The jobs that speed.py runs, each in a process of its own. A job gets ready, and returns what is timed."""

import json
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import Bench, judgment_files, plain_text

from scaleqa_dagster.assets.listing.asking import ask_sources
from scaleqa_dagster.home.kinds import JUDGMENT
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.settings import Compute, Models, Training
from scaleqa_dagster.training.triplets import words

Timed = Callable[[], object]

MINED_JUDGMENTS = 60
EMBEDDED_CHUNKS = 400
ASKED = 40
AS_THE_PAPER = Training(recipe="triplets", layers=0, dropout=True, learning_rate=2e-5, max_tokens=512)


def plain_script(bench: Bench) -> Timed:
    import semchunk
    import spacy
    from rank_bm25 import BM25Okapi
    from transformers import AutoTokenizer

    chunker = semchunk.chunkerify(AutoTokenizer.from_pretrained(Models().base), 240)
    language = spacy.blank("en")
    language.add_pipe("sentencizer")

    def mine(file: Path) -> list[tuple[str, str, str]]:
        sentences = [each.text for chunk in language.pipe(chunker(plain_text(file))) for each in chunk.sents]
        tokens = [sentence.lower().split() for sentence in sentences]
        if len(tokens) < 3:
            return []
        engine, triplets = BM25Okapi(tokens), []
        for place, own in enumerate(tokens):
            order = [other for other in np.argsort(engine.get_scores(own)) if other != place]
            triplets.append((sentences[place], sentences[order[-1]], sentences[random.choice(order[:5])]))
        return triplets

    files = judgment_files(bench.folder)
    return lambda: list({word for file in files for anchor, *_ in mine(file) for word in words(anchor)})


def our_triplets(bench: Bench) -> Timed:
    """The functions that the assets call. Starting the workers, and their imports, are timed too."""

    from scaleqa_dagster.assets.documents.batches import update_in_workers
    from scaleqa_dagster.assets.listing.refresh import refresh_listing
    from scaleqa_dagster.assets.listing.table import read_listing
    from scaleqa_dagster.defs.documents import DOCUMENT_ASSETS, bm25_triplets
    from scaleqa_dagster.engine.project import Project
    from scaleqa_dagster.engine.workers import Workers

    home = Home(bench.home)
    home.create()
    project = Project(home, home.settings())
    assets = DOCUMENT_ASSETS[: DOCUMENT_ASSETS.index(bm25_triplets) + 1]

    def make() -> list[int]:
        refresh_listing(project, JUDGMENT, ask_sources(project, {JUDGMENT: [str(bench.folder)]})[JUDGMENT])
        rows = read_listing(home)
        with Workers(project.settings, len(rows)) as workers:
            return [len(list(update_in_workers(project, asset, rows, workers))) for asset in assets]

    return make


def stock_search(bench: Bench) -> Timed:
    import semchunk
    from sentence_transformers import SentenceTransformer

    model, asked = SentenceTransformer(Models().base), _asked(bench)
    chunker = semchunk.chunkerify(model.tokenizer, 240)

    def search() -> list[bool]:
        chunks = [
            (file.name, text) for file in judgment_files(bench.folder) for text in chunker(plain_text(file))
        ]
        scores = model.encode(list(asked)) @ model.encode([text for _, text in chunks]).T
        rankings = (dict.fromkeys(chunks[place][0] for place in np.argsort(-row)[:500]) for row in scores)
        return [file in list(ranking)[:10] for file, ranking in zip(asked.values(), rankings, strict=True)]

    return search


def our_search(bench: Bench) -> Timed:
    from scaleqa_dagster.api import Library

    def finds(sentence: str, file: str) -> bool:
        return file in [result.file for result in library.search(sentence).results]

    library = Library(bench.home)
    return lambda: [finds(*each) for each in _asked(bench).items()]


def rank_bm25_scores(bench: Bench) -> Timed:
    from rank_bm25 import BM25Okapi

    def row_sums(sentences: list[tuple[str, ...]]) -> list[float]:
        engine = BM25Okapi(sentences)
        return [engine.get_scores(sentence).sum() for sentence in sentences]

    judgments = _sentences(bench)
    return lambda: [total for sentences in judgments for total in row_sums(sentences)]


def our_scores(bench: Bench) -> Timed:
    from scaleqa_dagster.training.bm25 import all_pairs_scores

    judgments = _sentences(bench)
    return lambda: np.concatenate(
        [rows.sum(axis=1) for each in judgments for _, rows in all_pairs_scores(each)]
    )


def stock_vectors(bench: Bench) -> Timed:
    from sentence_transformers import SentenceTransformer

    model, chunks = SentenceTransformer(bench.model), _chunks(bench)
    return lambda: model.encode(chunks, normalize_embeddings=True)


def our_vectors(bench: Bench) -> Timed:
    from scaleqa_dagster.assets.models.folders import published_model
    from scaleqa_dagster.engine.project import Project
    from scaleqa_dagster.retrieval.encoders.transformer import Encoder

    home, chunks = Home(bench.home), _chunks(bench)
    encoder = Encoder(published_model(Project(home, home.settings()), Models(base=bench.model)), Compute())
    encoder.encode(chunks[:2], "document")
    return lambda: encoder.encode(chunks, "document")


def angle_fit(bench: Bench) -> Timed:
    import torch
    from angle_emb import AnglE
    from datasets import Dataset
    from transformers import TrainerCallback, trainer

    rows = _rows(bench)
    model, losses = (
        AnglE.from_pretrained(bench.model, max_length=AS_THE_PAPER.max_tokens, pooling_strategy="avg"),
        [],
    )

    class Recording(TrainerCallback):
        def on_log(self, *_: object, logs: dict[str, float], **__: object) -> None:
            losses.extend([logs["loss"]] if "loss" in logs else [])

    def fit() -> list[float]:
        with tempfile.TemporaryDirectory() as folder:
            model.fit(
                Dataset.from_list(rows),
                output_dir=folder,
                batch_size=AS_THE_PAPER.batch_size,
                learning_rate=AS_THE_PAPER.learning_rate,
                warmup_steps=bench.steps // 10,
                logging_steps=1,
                save_strategy="no",
                bf16=torch.cuda.is_available(),
                loss_kwargs={"cosine_w": 1, "ibn_w": 1, "cln_w": 1, "angle_w": 1, "angle_tau": 1},
            )
        return losses

    trainer.DEFAULT_CALLBACKS.append(Recording)  # `fit` has no way to pass one.
    return fit


def stock_trainer(bench: Bench) -> Timed:
    """With the same loss, and the savings that it offers: a fused optimiser, and bf16 where it pays."""
    import torch
    from datasets import Dataset
    from sentence_transformers import (
        SentenceTransformer,
        SentenceTransformerTrainer,
        SentenceTransformerTrainingArguments,
    )

    from scaleqa_dagster.devices import pick_device
    from scaleqa_dagster.training.losses import triplet_loss

    class Loss(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model, self.of_vectors = model, triplet_loss(AS_THE_PAPER)

        def forward(self, columns: list[dict], labels: object) -> torch.Tensor:
            vectors = [self.model(column)["sentence_embedding"].float() for column in columns]
            return self.of_vectors(torch.stack(vectors, dim=1).flatten(0, 1))

    model, device, rows = SentenceTransformer(bench.model), pick_device(Compute()), _rows(bench)
    model.max_seq_length = AS_THE_PAPER.max_tokens
    settings = SentenceTransformerTrainingArguments(
        str(bench.home.with_name("trainer")),
        num_train_epochs=1,
        per_device_train_batch_size=AS_THE_PAPER.batch_size,
        learning_rate=AS_THE_PAPER.learning_rate,
        warmup_steps=bench.steps // 10,
        optim="adamw_torch_fused",
        use_cpu=device.kind == "cpu",
        bf16=device.precision == "bf16",
        dataloader_num_workers=2 * (device.kind == "cuda"),
        logging_steps=1,
        save_strategy="no",
    )
    trainer = SentenceTransformerTrainer(model, settings, Dataset.from_list(rows), loss=Loss())

    def fit() -> list[float]:
        trainer.train()
        return [logs["loss"] for logs in trainer.state.log_history if "loss" in logs]

    return fit


def our_training(bench: Bench) -> Timed:
    from scaleqa_dagster.devices import pick_device
    from scaleqa_dagster.retrieval.encoders.pretrained import load_model
    from scaleqa_dagster.training.loop import train
    from scaleqa_dagster.training.losses import triplet_loss
    from scaleqa_dagster.training.models import Plan

    device, plan = pick_device(Compute()), Plan("", _batches(bench), 0)
    model = load_model(bench.model, device.kind)
    model.max_seq_length = AS_THE_PAPER.max_tokens
    triplet_loss(AS_THE_PAPER)  # Imports angle-emb, as the peer has before its clock starts.
    return lambda: train(model, plan, AS_THE_PAPER, device).losses


def _sentences(bench: Bench) -> list[list[tuple[str, ...]]]:
    judgments = defaultdict(list)
    for row in query(Home(bench.home), "FROM sentences WHERE prose ORDER BY md5(key), number", "sentences"):
        judgments[row["key"]].append(words(row["text"]))
    return list(judgments.values())[:MINED_JUDGMENTS]


def _chunks(bench: Bench) -> list[str]:
    sql = f"SELECT text FROM chunks WHERE part = 'body' ORDER BY md5(text) LIMIT {EMBEDDED_CHUNKS}"
    return [row["text"] for row in query(Home(bench.home), sql, "chunks")]


def _asked(bench: Bench) -> dict[str, str]:
    sql = "SELECT text, file FROM sentences JOIN distinct_judgments USING (key)"
    sql += f" WHERE prose AND duplicate_of IS NULL ORDER BY md5(text) LIMIT {ASKED}"
    return {
        row["text"]: row["file"] for row in query(Home(bench.home), sql, "sentences", "distinct_judgments")
    }


def _rows(bench: Bench) -> list[dict[str, str]]:
    names = "query", "positive", "negative"
    return [dict(zip(names, each, strict=True)) for batch in _batches(bench) for each in batch]


def _batches(bench: Bench) -> list[list[tuple[str, ...]]]:
    from scaleqa_dagster.training.batches import plan_batches
    from scaleqa_dagster.training.models import Example

    rows = query(Home(bench.home), "FROM bm25_triplets ORDER BY key, anchor", "bm25_triplets")
    examples = [Example((row["anchor"], row["positive"], row["negative"])) for row in rows]
    return plan_batches(examples, AS_THE_PAPER.batch_size, bench.steps, bench.steps, seed=0)


if __name__ == "__main__":
    name, folder, home, model, steps = sys.argv[1:]
    timed = globals()[name](Bench(Path(folder), Path(home), model, int(steps)))
    started = time.perf_counter()
    output = timed()
    print("\n" + json.dumps([time.perf_counter() - started, np.asarray(output).tolist()]))
