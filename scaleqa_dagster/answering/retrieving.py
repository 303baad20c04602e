"""Retrieve: the cases that are most like the question. A case is a passage with its question and entities."""

from typing import NamedTuple

import numpy as np

from scaleqa_dagster.retrieval.evidence import z_scores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import Ranking
from scaleqa_dagster.retrieval.ungluing import part_words

JUDGMENTS = 30
CASES = 60
CASES_COMPARED = 20
# A score is a log of odds. A question points at one passage, so that counts for more here than in search.
MEANING, WORDS = 0.65, 0.25
JUDGMENTS_WORDS, JUDGMENTS_RANK = 0.65, 0.15
LATENESS = 2  # A court holds late in its judgment.
LENGTH = 0.3  # A long judgment has more passages to choose from.
QUESTION, ENTITIES = 1.5, 0.5  # On cosines.
DEMANDED = 4  # For a passage with a quoted phrase, or in a case that the question names.


class Retrieved(NamedTuple):
    judgment: int
    passage: int
    score: float


def retrieve(index: Index, question: str, ranking: Ranking) -> list[Retrieved]:
    evidence, sizes = ranking.evidence, np.diff(index.bounds)
    leaders = np.array(ranking.leaders(JUDGMENTS), int)
    if not len(leaders):
        return []
    owners = np.repeat(leaders, sizes[leaders])
    numbers = np.concatenate([np.arange(*index.bounds[place : place + 2]) for place in leaders])
    shown = np.isfinite(ranking.judgments)
    by_rank = np.zeros(len(sizes))
    by_rank[shown] = z_scores(ranking.judgments[shown])
    by_words = np.mean(
        [evidence[kind].judgments for kind in ("words", "letters", "related") if kind in evidence], 0
    )
    meaning = evidence.get("model") or evidence.get("static") or evidence["words"]
    of_judgments = JUDGMENTS_WORDS * by_words + JUDGMENTS_RANK * by_rank - LENGTH * np.log(sizes)
    of_passages = (
        MEANING * meaning.passages + WORDS * evidence["words"].passages + DEMANDED * ranking.demanded
    )
    lateness = (numbers - index.bounds[owners]) / sizes[owners]
    scores = of_judgments[owners] + of_passages[numbers] + LATENESS * lateness
    best = np.argsort(-scores, kind="stable")[:CASES]
    scores[best[:CASES_COMPARED]] += _case_likeness(index, question, ranking, numbers[best[:CASES_COMPARED]])
    return [Retrieved(int(owners[place]), int(numbers[place]), scores[place]) for place in best]


def _case_likeness(index: Index, question: str, ranking: Ranking, numbers: np.ndarray) -> np.ndarray:
    """The paper's intra similarity of questions, and its inter similarity of question and entities."""
    likeness = np.zeros(len(numbers))
    if not (index.model and index.intra):
        return likeness
    (as_a_question,) = index.intra.encode([part_words(question, index.splits)], "query")
    for column, encoder, asked, weight in [
        ("question", index.intra, as_a_question, QUESTION),
        ("entities", index.model[0], ranking.evidence["model"].query, ENTITIES),
    ]:
        texts = [index.passages[column][number].as_py() for number in numbers]
        if present := [place for place, text in enumerate(texts) if text]:
            vectors = encoder.encode(
                [part_words(texts[place], index.splits) for place in present], "document"
            )
            cosines = vectors @ asked
            likeness[present] += weight * (cosines - cosines.mean())
    return likeness
