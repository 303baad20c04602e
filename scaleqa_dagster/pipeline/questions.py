"""hybrid_qa_candidates and hybrid_qa_test_set."""

from collections import defaultdict
from itertools import islice

from scaleqa_dagster.casebase.hybrid import as_ranked, choose_withheld, make_question, pair_cases, said_once
from scaleqa_dagster.casebase.models import EXTRACTIVE, Case, HybridQuestion
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.evaluation.hybrid import Trial
from scaleqa_dagster.fingerprints import fingerprint
from scaleqa_dagster.ledger import Facts
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.pipeline.models import cached_encoder, published_model
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.rows import Split
from scaleqa_dagster.tables import query, read_rows, write_rows
from scaleqa_dagster.text.models import Sentence

CANDIDATES = "hybrid_qa_candidates"
TEST_SET = "hybrid_qa_test_set"
HELD_OUT: tuple[Split, ...] = ("validation", "test")
FEWEST_QUESTIONS = 5


def build_candidates(project: Project) -> Built:
    home, settings = project.home, project.settings
    pools = {split: _draw_pool(project, split) for split in HELD_OUT}
    unique = _unique_sentences(project, {case.judgment for pool in pools.values() for case in pool})
    questions: list[HybridQuestion] = []
    for split, pool in pools.items():
        withheld = {c.id: s for c in pool if (s := choose_withheld(c, unique[c.id], settings.seed))}
        cases = [case for case in pool if case.id in withheld]
        if len({case.judgment for case in cases}) > 1:
            encoder = cached_encoder(project, published_model(project))
            pairs = pair_cases(cases, encoder.encode([case.question for case in cases], "document"))
            questions += [make_question(*pair, withheld, split) for pair in pairs]
    if not questions:
        raise TooLittleData("no two held-out judgments share a law")
    write_rows(home.table(CANDIDATES), HybridQuestion, questions)
    files = [home.table(CANDIDATES)]
    for split, pool in pools.items():
        files.append(home.table("ranked_cases", split))
        write_rows(files[-1], Case, as_ranked(pool, questions))
    counts = {split: sum(question.split == split for question in questions) for split in HELD_OUT}
    return Built(fingerprint(questions, pools), counts | _describe(questions), files)


def build_test_set(project: Project) -> Built:
    home = project.home
    candidates = (q for q in read_rows(home.table(CANDIDATES), HybridQuestion) if q.split == "test")
    questions = list(islice(candidates, project.settings.evaluation.questions))
    if len(questions) < FEWEST_QUESTIONS:
        raise TooLittleData(
            f"the test judgments give {len(questions)} questions, and {FEWEST_QUESTIONS} are needed"
        )
    write_rows(home.table(TEST_SET), HybridQuestion, questions)
    version = fingerprint(questions, read_rows(home.table("ranked_cases", "test"), Case))
    return Built(version, _describe(questions), [home.table(TEST_SET)])


def load_trial(project: Project, split: Split) -> Trial:
    home = project.home
    questions = read_rows(home.table(TEST_SET if split == "test" else CANDIDATES), HybridQuestion)
    cases = read_rows(home.table("ranked_cases", split), Case)
    return Trial(
        [question for question in questions if question.split == split], cases, project.settings.seed
    )


def _draw_pool(project: Project, split: Split) -> list[Case]:
    """Whole judgments in a stable random order until there are enough cases, to bound the embedding."""
    pool: list[Case] = []
    enough = project.settings.evaluation.cases
    sql = f"SELECT * FROM casebase WHERE split = '{split}' ORDER BY md5(judgment), start"
    for row in query(project.home, sql, "casebase"):
        if 0 < enough <= len(pool) and row["judgment"] != pool[-1].judgment:
            break
        pool.append(Case(**row))
    return pool


def _unique_sentences(project: Project, keys: set[str]) -> defaultdict[str, list[str]]:
    """By case, the sentences of these judgments that no other place in the corpus repeats."""
    home = project.home
    prose = [(key, s) for key in keys for s in read_rows(home.table("sentences", key), Sentence) if s.prose]
    texts = query(
        home, f"SELECT text FROM judgment_text JOIN {DISTINCT} USING (key)", "judgment_text", JUDGMENTS
    )
    once = said_once({sentence.text for _, sentence in prose}, (row["text"] for row in texts))
    by_case = defaultdict(list)
    for key, sentence in prose:
        if sentence.text in once:
            by_case[f"{key}#{sentence.chunk}"].append(sentence.text)
    return by_case


def _describe(questions: list[HybridQuestion]) -> Facts:
    return {
        "questions": len(questions),
        "generator": EXTRACTIVE,
        "reviewed by a person": sum(question.reviewed for question in questions),
        "preview": [{"query": q.query, "shared laws": "; ".join(q.shared_laws)} for q in questions[:5]],
    }
