"""hybrid_qa_candidates: questions that need two cases, from the held-out judgments."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from itertools import islice
from math import ceil

import numpy as np

from scaleqa_dagster.assets.casebase.language_model import announce_cost, open_language_model
from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.folders import cached_encoder, published_model
from scaleqa_dagster.casebase.hybrid import Pair, choose_withheld, extractive_question
from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.casebase.wording import said_once
from scaleqa_dagster.casebase.writer import estimate_question, write_question
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.ledger import Metadata
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, write_rows
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.text.models import Sentence

CANDIDATES = "hybrid_qa_candidates"
POOLS = "held_out_cases"
# Of evaluation.cases and evaluation.questions. Validation only has to choose between two models.
SHARES = {"validation": 0.25, "test": 1}
CANDIDATES_A_QUESTION = 1.5  # Checks and reviewers turn some down.
FEWEST_PAIRS = 10  # Loose pairs make up this number, so that a small corpus still gets its figures.

Pools = dict[str, list[Case]]


def build_candidates(project: Project) -> Built:
    """Pair held-out cases that share a law, and make a question that needs both of each pair."""
    home = project.home
    # Extractive questions never validate a model: held-out sentences do that.
    pools = {
        split: draw_pool(project, split) for split in (SHARES if project.settings.llm.model else ["test"])
    }
    questions, complete = (
        _written(project, pools) if project.settings.llm.model else (_extractive(project, pools), True)
    )
    if not questions:
        raise TooLittleData("no two held-out judgments share a law")
    write_rows(home.table(CANDIDATES), HybridQuestion, questions)
    for split, pool in pools.items():
        write_rows(home.table(POOLS, split), Case, pool)
    fit = [question for question in questions if not question.problem]
    unfit = Counter(question.problem for question in questions if question.problem)
    metadata = describe_questions(fit) | {
        **Counter(question.split for question in fit),
        "turned down": [{"reason": reason, "questions": count} for reason, count in unfit.most_common()],
    }
    files = [home.table(CANDIDATES), *(home.table(POOLS, split) for split in pools)]
    return Built(fingerprint(questions, pools), metadata, files, complete=complete)


def read_candidates(home: Home, split: str) -> list[HybridQuestion]:
    """Read a split's candidates, less the unfit ones."""
    return [
        q for q in read_rows(home.table(CANDIDATES), HybridQuestion) if q.split == split and not q.problem
    ]


def unrepeated_sentences(home: Home, sentences: Collection[str]) -> set[str]:
    """Keep the sentences that the corpus has only once."""
    sql = f"SELECT text FROM judgment_text JOIN {DISTINCT} USING (key)"
    return said_once(sentences, (row["text"] for row in query(home, sql, "judgment_text", JUDGMENTS)))


def describe_questions(questions: Sequence[HybridQuestion]) -> Metadata:
    """Sum questions up as metadata."""
    return {
        "questions": len(questions),
        "generator": " and ".join(sorted({question.generator for question in questions})),
        "reviewed": sum(question.reviewed for question in questions),
        "preview": [{"query": q.query, "shared laws": "; ".join(q.shared_laws)} for q in questions[:5]],
    }


def _extractive(project: Project, pools: Pools) -> list[HybridQuestion]:
    home = project.home
    keys = {case.judgment for pool in pools.values() for case in pool}
    prose = [(key, s) for key in keys for s in read_rows(home.table("sentences", key), Sentence) if s.prose]
    once = unrepeated_sentences(home, {sentence.text for _, sentence in prose})
    by_chunk = defaultdict(list)
    for key, sentence in prose:
        if sentence.text in once:
            by_chunk[key, sentence.chunk].append(sentence.text)
    withheld = {
        case.id: chosen
        for pool in pools.values()
        for case in pool
        if (chosen := choose_withheld(case, by_chunk[case.judgment, case.chunk], project.settings.seed))
    }
    usable = {split: [case for case in pool if case.id in withheld] for split, pool in pools.items()}
    return [extractive_question(pair, withheld) for pair in _pairs(project, usable)]


def _written(project: Project, pools: Pools) -> tuple[list[HybridQuestion], bool]:
    pairs = _pairs(project, pools)
    with open_language_model(project) as model:
        announce_cost(model, f"{len(pairs)} hybrid questions", sum(map(estimate_question, pairs)))
        written = model.each(partial(write_question, model), pairs)
        return list(reporting(written, len(pairs), "hybrid questions")), model.complete


def _pairs(project: Project, pools: Pools) -> list[Pair]:
    from scaleqa_dagster.casebase.pairing import pair_cases

    pairs: list[Pair] = []
    encoder = cached_encoder(project, published_model(project))
    for split, cases in pools.items():
        if len({case.judgment for case in cases}) > 1:
            most = ceil(project.settings.evaluation.questions * SHARES[split] * CANDIDATES_A_QUESTION)
            questions = _embed(project, [case.question for case in cases])
            snippets = encoder.encode([case.snippet for case in cases], "document")
            pairs += islice(pair_cases(cases, questions, snippets, split, FEWEST_PAIRS), most)
    return pairs


def _embed(project: Project, texts: list[str]) -> np.ndarray:
    if project.settings.llm.embedding_model:
        with open_language_model(project) as model:
            return model.embed(texts)
    return cached_encoder(project, published_model(project)).encode(texts, "document")


def draw_pool(project: Project, split: str) -> list[Case]:
    """Draw whole judgments in a stable random order until there are enough cases, to bound the embedding."""
    pool: list[Case] = []
    enough = project.settings.evaluation.cases * SHARES[split]
    sql = f"SELECT * FROM casebase WHERE split = '{split}' ORDER BY md5(judgment), start"
    for row in query(project.home, sql, "casebase"):
        if 0 < enough <= len(pool) and row["judgment"] != pool[-1].judgment:
            break
        pool.append(Case(**row))
    return pool
