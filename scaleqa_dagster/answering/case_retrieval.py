"""Retrieve: the cases that are most like the question. A case is a passage with its question and entities."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from scaleqa_dagster.answering.periods import period_asked_for
from scaleqa_dagster.retrieval.evidence.scores import z_scores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.search import Ranking
from scaleqa_dagster.retrieval.segmentation import segment_text

TOP_JUDGMENTS = 30
TOP_JUDGMENTS_FOR_A_PERIOD = 200  # Only their passages that give a length of time can answer "how long".
TOP_CASES = 60
CASES_COMPARED = 8
# The weights were chosen on the development questions of docs/results.md.
# A score is a log-odds. A question points at one passage, so that counts for more here than in search.
PASSAGE_DENSE_WEIGHT, PASSAGE_LEXICAL_WEIGHT = 0.65, 0.25
JUDGMENT_LEXICAL_WEIGHT, JUDGMENT_FUSED_WEIGHT = 0.65, 0.15
POSITION_WEIGHT = 2  # A court holds late in its judgment.
LENGTH_PENALTY = 0.3  # A long judgment has more passages to choose from.
QUESTION_WEIGHT, ENTITIES_WEIGHT = 1.5, 0.5  # On cosines.
CIVIL_PENALTY = 10  # For a passage that says "civil", and none of the question's words of criminal law.
CRIMINAL_TERMS = frozenset(terms("conviction accused acquittal prosecution indictment bail offence"))
DEMANDED_BONUS = 4  # For a passage with a quoted phrase, or in a case that the question names.


class RetrievedCase(NamedTuple):
    """A passage, by its judgment's number and its own, with its log-odds of holding the answer."""

    judgment: int
    passage: int
    score: float


def retrieve_cases(index: Index, question: str, ranking: Ranking) -> list[RetrievedCase]:
    """Give the passages of the top judgments that are most likely to answer the question."""
    evidence, sizes = ranking.evidence, np.diff(index.bounds)
    period = period_asked_for(question)
    top = np.array(ranking.top(TOP_JUDGMENTS_FOR_A_PERIOD if period else TOP_JUDGMENTS), int)
    if not len(top):
        return []
    top = _with_replacements(index, ranking, top)
    owners = np.repeat(top, sizes[top])
    numbers = np.concatenate([np.arange(*index.bounds[place : place + 2]) for place in top])
    if period:
        gives_one = pc.match_substring_regex(index.passages["wording"].take(numbers), period).to_numpy()
        owners, numbers = owners[gives_one], numbers[gives_one]
    shown = np.isfinite(ranking.judgments)
    by_rank = np.zeros(len(sizes))
    by_rank[shown] = z_scores(ranking.judgments[shown])
    by_words = np.mean(
        [evidence[kind].judgments for kind in ("words", "letters", "related") if kind in evidence], 0
    )
    meaning = evidence.get("model") or evidence.get("static") or evidence["words"]
    of_judgments = (
        JUDGMENT_LEXICAL_WEIGHT * by_words + JUDGMENT_FUSED_WEIGHT * by_rank - LENGTH_PENALTY * np.log(sizes)
    )
    of_passages = (
        PASSAGE_DENSE_WEIGHT * meaning.passages
        + PASSAGE_LEXICAL_WEIGHT * evidence["words"].passages
        + DEMANDED_BONUS * ranking.demanded
    )
    if criminal := sorted(CRIMINAL_TERMS.intersection(terms(question))):
        bm25 = index.words.passage_terms.scores
        of_passages -= CIVIL_PENALTY * ((bm25(["civil"]) > 0) & (bm25(criminal) <= 0))
    position = (numbers - index.bounds[owners]) / sizes[owners]
    scores = of_judgments[owners] + of_passages[numbers] + POSITION_WEIGHT * position
    best = np.argsort(-scores, kind="stable")[:TOP_CASES]
    scores[best[:CASES_COMPARED]] += _case_similarity(
        index, question, ranking, numbers[best[:CASES_COMPARED]]
    )
    return [RetrievedCase(int(owners[place]), int(numbers[place]), scores[place]) for place in best]


def _with_replacements(index: Index, ranking: Ranking, top: np.ndarray) -> np.ndarray:
    """Add the judgments that set aside or overruled any of these, since they now give the law."""
    keys = [flag.by for place in top for flag in index.judgments[place].flags if flag.is_fatal]
    later = [index.places[key] for key in keys if key in index.places]
    return np.array(
        list(dict.fromkeys([*top, *(place for place in later if np.isfinite(ranking.judgments[place]))]))
    )


def _case_similarity(index: Index, question: str, ranking: Ranking, numbers: np.ndarray) -> np.ndarray:
    """Add the paper's intra similarity of questions and inter similarity of question and entities."""
    similarity = np.zeros(len(numbers))
    if not (index.inter_encoder and index.intra_encoder):
        return similarity
    (as_a_question,) = index.intra_encoder.encode([segment_text(question, index.segmentations)], "query")
    for column, encoder, asked, weight in [
        ("question", index.intra_encoder, as_a_question, QUESTION_WEIGHT),
        ("entities", index.inter_encoder, ranking.evidence["model"].query, ENTITIES_WEIGHT),
    ]:
        texts = [index.passages[column][number].as_py() for number in numbers]
        if present := [place for place, text in enumerate(texts) if text]:
            vectors = encoder.encode(
                [segment_text(texts[place], index.segmentations) for place in present], "document"
            )
            cosines = vectors @ asked
            similarity[present] += weight * (cosines - cosines.mean())
    return similarity
