"""What each transformer learns from. Only the train judgments are read."""

from collections import defaultdict

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.citation_pairs import pairs_within
from scaleqa_dagster.assets.models.trained import CITATION, INTER, INTRA
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.segmentation import segment_text
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.models import Batch, Example, Plan

FEWEST_TRIPLETS = 200
FEWEST_JUDGMENTS = 8
FEWEST_CITATION_PAIRS = 64
TRIPLETS = (
    "Tuned without labels on the train judgments, with angle-emb's `AngleLoss`. Each example is a sentence, "
    "its best BM25 match in the same judgment, and one of its five worst."
)
PASSAGES = (
    "Tuned without labels on the train judgments. A sentence must find another {} of its own judgment among "
    "those of other judgments, some of which were mined for their likeness to it."
)
WRITTEN = " Where a language model wrote the casebase's questions, they make half the examples."
CITATIONS = (
    "Tuned without labels on the train judgments, as LeBSE was. A passage that cites an authority must find "
    "that judgment, or another passage that cites it. Citations and names are masked."
)


def plan_training(project: Project, asset: str, steps: int) -> Plan:
    """Draw a transformer's batches by its recipe, up to `steps` of them unless that is 0."""
    if asset == CITATION:
        return _citations(project, steps)
    return (_triplets if project.settings.training.recipe == "triplets" else _passages)(project, asset, steps)


def _triplets(project: Project, asset: str, steps: int) -> Plan:
    sql = (
        f"SELECT * FROM bm25_triplets JOIN {DISTINCT} USING (key) WHERE split = 'train' ORDER BY key, anchor"
    )
    judgments, examples = set(), []
    for row in query(project.home, sql, "bm25_triplets", JUDGMENTS):
        judgments.add(row["key"])
        examples.append(Example((row["anchor"], row["positive"], row["negative"])))
    _require(len(examples), "triplets", FEWEST_TRIPLETS)

    from angle_emb import Prompts

    prompt = Prompts.C.removesuffix("{text}") if asset == INTER else ""
    return Plan(TRIPLETS, _batches(project, examples, steps), len(judgments), prompt)


def _passages(project: Project, asset: str, steps: int) -> Plan:
    from scaleqa_dagster.training.passage_pairs import FEWEST_SENTENCES, JudgmentMaterial, passage_batches

    home, training, segmentations = project.home, project.settings.training, corpus_segmentations(project)
    materials: defaultdict[str, JudgmentMaterial] = defaultdict(lambda: JudgmentMaterial([], []))
    sql = f"SELECT key, text FROM sentences JOIN {DISTINCT} USING (key) WHERE split = 'train' AND prose"
    for row in query(home, f"{sql} ORDER BY key, number", "sentences", JUDGMENTS):
        materials[row["key"]].sentences.append(segment_text(row["text"], segmentations))
    if home.table("casebase").exists():
        sql = f"SELECT * FROM casebase WHERE split = 'train' AND generator != '{EXTRACTIVE}'"
        for row in query(home, f"{sql} ORDER BY judgment, start", "casebase"):
            materials[row["judgment"]].written.append(
                (row["question"], segment_text(row["snippet"], segmentations))
            )
    judgments = [each for each in materials.values() if len(each.sentences) >= FEWEST_SENTENCES]
    _require(len(judgments), "texts of several sentences", FEWEST_JUDGMENTS)
    batches = passage_batches(
        judgments, asset == INTRA, training.batch_size, training.epochs, steps, project.settings.seed
    )
    method = PASSAGES.format("sentence" if asset == INTRA else "passage")
    return Plan(method + WRITTEN * any(each.written for each in judgments), batches, len(judgments))


def _citations(project: Project, steps: int) -> Plan:
    examples, judgments = pairs_within(project, "train")
    _require(len(examples), "citation pairs", FEWEST_CITATION_PAIRS)
    return Plan(CITATIONS, _batches(project, examples, steps), judgments)


def _batches(project: Project, examples: list[Example], steps: int) -> list[Batch]:
    training = project.settings.training
    return plan_batches(examples, training.batch_size, training.epochs, steps, project.settings.seed)


def _require(count: int, what: str, fewest: int) -> None:
    if count < fewest:
        raise TooLittleData(f"the train judgments give {count} {what}, and {fewest} are needed")
