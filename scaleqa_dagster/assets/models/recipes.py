"""What each transformer learns from. It learns from the train judgments alone."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.citation_pairs import pairs_within
from scaleqa_dagster.assets.models.trained import CITATION, INTER, INTRA
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.rows import Split
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.segmentation import segment_text
from scaleqa_dagster.training.batches import plan_batches
from scaleqa_dagster.training.models import Batch, Example, Plan
from scaleqa_dagster.training.passage_pairs import FEWEST_SENTENCES, QUERIES, Passage, passage_batches

VALIDATION_BATCHES = 4
FEWEST_TRIPLETS = 200
FEWEST_JUDGMENTS = 8
FEWEST_CITATION_PAIRS = 64
PROSE = f"""
SELECT key, chunk, list(text ORDER BY number) AS texts FROM sentences JOIN {DISTINCT} USING (key)
WHERE split = '{{split}}' AND prose
GROUP BY key, chunk HAVING count(*) >= {FEWEST_SENTENCES} ORDER BY key, chunk"""
TRIPLETS = (
    "Tuned without labels on the train judgments, with angle-emb's `AngleLoss`. Each example is a sentence, "
    "its best BM25 match in the same judgment, and one of its five worst."
)
PASSAGES = (
    "Tuned without labels on the train judgments. A few words must find the {} that they came from, among "
    "others of the same judgment and of other judgments. Half the time they have been taken out of it."
)
WRITTEN = " Where a language model wrote a passage's question, that is learnt from too."
CITATIONS = (
    "Tuned without labels on the train judgments, as LeBSE was. A passage that cites an authority must find "
    "that judgment, or another passage that cites it. Citations and names are masked."
)


class Draw(NamedTuple):
    """Which judgments to draw batches from, how many at most, and by what seed."""

    split: Split
    steps: int
    seed: int

    def require(self, count: int, what: str, fewest: int) -> None:
        """Raise TooLittleData if there is too little to train on. Validation makes do with what there is."""
        if self.split == "train" and count < fewest:
            raise TooLittleData(f"the train judgments give {count} {what}, and {fewest} are needed")


def plan_training(project: Project, asset: str, steps: int) -> Plan:
    """Draw a transformer's batches by its recipe, up to `steps` of them unless that is 0."""
    recipe = _triplets if project.settings.training.recipe == "triplets" else _passages
    draw = partial(_citations, project) if asset == CITATION else partial(recipe, project, asset)
    plan = draw(Draw("train", steps, project.settings.training.seed))
    # Every training seed is validated on the same batches.
    return plan._replace(
        validation=draw(Draw("validation", VALIDATION_BATCHES, project.settings.seed)).batches
    )


def _triplets(project: Project, asset: str, draw: Draw) -> Plan:
    sql = f"SELECT * FROM bm25_triplets JOIN {DISTINCT} USING (key) WHERE split = '{draw.split}'"
    judgments, examples = set(), []
    for row in query(project.home, f"{sql} ORDER BY key, anchor", "bm25_triplets", JUDGMENTS):
        judgments.add(row["key"])
        examples.append(Example((row["anchor"], row["positive"], row["negative"])))
    draw.require(len(examples), "triplets", FEWEST_TRIPLETS)

    from angle_emb import Prompts

    prompt = Prompts.C.removesuffix("{text}") if asset == INTER else ""
    return Plan(TRIPLETS, _batches(project, examples, draw), len(judgments), prompt)


def _passages(project: Project, asset: str, draw: Draw) -> Plan:
    training, judgments = project.settings.training, _judgments(project, draw.split)
    draw.require(len(judgments), "texts of several sentences", FEWEST_JUDGMENTS)
    batches = passage_batches(
        judgments,
        asset == INTRA,
        training.max_tokens,
        training.batch_size,
        training.epochs,
        draw.steps,
        draw.seed,
    )
    is_written = any(passage.question for passages in judgments for passage in passages)
    method = PASSAGES.format("sentence" if asset == INTRA else "passage") + WRITTEN * is_written
    return Plan(method, batches, len(judgments), queries=QUERIES, base_share=training.base_share)


def _judgments(project: Project, split: Split) -> list[list[Passage]]:
    """Read each judgment's passages of running text, with the questions that a language model wrote."""
    home, segmentations, questions = project.home, corpus_segmentations(project), {}
    if home.table("casebase").exists():
        sql = f"SELECT judgment, chunk, question FROM casebase WHERE generator != '{EXTRACTIVE}'"
        questions = {(row["judgment"], row["chunk"]): row["question"] for row in query(home, sql, "casebase")}
    judgments = defaultdict(list)
    for row in query(home, PROSE.format(split=split), "sentences", JUDGMENTS):
        sentences = [segment_text(text, segmentations) for text in row["texts"]]
        judgments[row["key"]].append(Passage(sentences, questions.get((row["key"], row["chunk"]))))
    return list(judgments.values())


def _citations(project: Project, draw: Draw) -> Plan:
    examples, judgments = pairs_within(project, draw.split)
    draw.require(len(examples), "citation pairs", FEWEST_CITATION_PAIRS)
    return Plan(CITATIONS, _batches(project, examples, draw), judgments)


def _batches(project: Project, examples: list[Example], draw: Draw) -> list[Batch]:
    training = project.settings.training
    return plan_batches(examples, training.batch_size, training.epochs, draw.steps, draw.seed)
