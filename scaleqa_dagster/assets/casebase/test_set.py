"""hybrid_qa_test_set: the user's own questions, or the generated ones as their reviews leave them."""

from typing import NamedTuple

from pydantic import BaseModel

from scaleqa_dagster.assets.casebase.candidates import (
    CANDIDATES,
    POOLS,
    describe_questions,
    read_candidates,
    unrepeated_sentences,
)
from scaleqa_dagster.assets.casebase.own_questions import own_questions_file, place_own_questions
from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.casebase.reviews import Reviews
from scaleqa_dagster.casebase.selection import select_test_set, undecided
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.evaluation.captions import describe_test_set
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows

TEST_SET = "hybrid_qa_test_set"
TEST_CASES = "hybrid_qa_test_cases"
FEWEST_QUESTIONS = 5


class Caption(BaseModel, frozen=True):
    """What the test set is, in the words that every figure of it carries."""

    text: str
    left_out: list[str] = []  # Why each of the user's questions that could not be placed is left out.


class ReviewState(NamedTuple):
    """Where the review of the test set stands."""

    accepted: list[HybridQuestion]
    rejected: int
    waiting: list[HybridQuestion]
    files: dict[str, str]  # Of the test judgments.


def review_state(home: Home) -> ReviewState:
    """Sort the questions by their reviews. One whose judgment has left the test split is set aside."""
    removed = removed_keys(home)
    files = {
        row.key: row.file for row in read_judgments(home) if row.split == "test" and row.key not in removed
    }
    decisions = [
        decision for decision in Reviews(home).standing().values() if decision.question.is_from(files)
    ]
    accepted = [decision.accepted for decision in decisions if decision.verdict == "accept"]
    waiting = undecided([q for q in read_candidates(home, "test") if q.is_from(files)], decisions)
    return ReviewState(accepted, len(decisions) - len(accepted), waiting, files)


def assemble_test_set(project: Project) -> tuple[HybridTestSet, list[str]]:
    """Take the user's own questions, with why any is left out, or else the generated ones."""
    file = own_questions_file(project)
    return place_own_questions(project, file) if file else (_generated_test_set(project), [])


def _generated_test_set(project: Project) -> HybridTestSet:
    """Choose the accepted questions, and then unreviewed ones up to `evaluation.questions`."""
    home, settings = project.home, project.settings
    state = review_state(home)
    # A judgment that came after the review may quote a withheld sentence, and would be trained on.
    withheld = {sentence for question in state.accepted for sentence in question.copied_sentences}
    repeated = withheld - unrepeated_sentences(home, withheld)
    accepted = [question for question in state.accepted if repeated.isdisjoint(question.copied_sentences)]
    pool = [case for case in read_rows(home.table(POOLS, "test"), Case) if case.judgment in state.files]
    others = [] if settings.evaluation.reviewed_only else state.waiting
    return HybridTestSet(
        *select_test_set(accepted, others, pool, settings.evaluation.questions), settings.seed
    )


def build_test_set(project: Project) -> Built:
    """Write the test set's questions, and the cases that are ranked for them."""
    home, (test_set, left_out) = project.home, assemble_test_set(project)
    count = len(test_set.questions)
    if left_out and not count:
        raise TooLittleData(f"none of the {len(left_out)} questions could be placed. {left_out[0]}")
    if count < FEWEST_QUESTIONS and not own_questions_file(project):
        candidates = project.ledger.unpartitioned_record(CANDIDATES)
        few = f"the test judgments give {count} questions, and {FEWEST_QUESTIONS} are needed"
        raise TooLittleData((candidates and candidates.reason) or few)
    caption, seen = caption_of(home, test_set, left_out), _not_held_out(home, test_set)
    files = [home.table(TEST_SET), home.table(TEST_CASES), home.result(TEST_SET)]
    write_rows(files[0], HybridQuestion, test_set.questions)
    write_rows(files[1], Case, test_set.cases)
    write_result(files[2], caption)
    warnings = [
        f"evaluation.own_questions has sources in {len(seen)} judgments outside the test split, such as "
        f"{seen[0]}. Training or validation has seen them, which may flatter the tuned models"
        for _ in seen[:1]
    ]
    return Built(
        fingerprint(test_set.questions, test_set.cases, caption),
        {"about": caption.text} | describe_questions(test_set.questions),
        files,
        [*warnings, *left_out],
    )


def caption_of(home: Home, test_set: HybridTestSet, left_out: list[str]) -> Caption:
    """Say what a test set is."""
    text = describe_test_set(test_set, len(_not_held_out(home, test_set)), len(left_out))
    return Caption(text=text, left_out=left_out)


def _not_held_out(home: Home, test_set: HybridTestSet) -> list[str]:
    ranked = {case.judgment for case in test_set.cases}
    return [row.file for row in read_judgments(home) if row.key in ranked and row.split != "test"]


def read_caption(home: Home) -> Caption:
    """Read what the test set is, as it was last written."""
    return read_result(home.result(TEST_SET), Caption) or Caption(text="")


def stored_test_set(project: Project) -> HybridTestSet:
    """Read the test set as it was last written."""
    home = project.home
    questions, cases = (
        read_rows(home.table(TEST_SET), HybridQuestion),
        read_rows(home.table(TEST_CASES), Case),
    )
    return HybridTestSet(questions, cases, project.settings.seed)


def reviews_version(project: Project) -> list[int]:
    """List the numbers of the decisions that stand, which change with any review."""
    return [decision.number for decision in Reviews(project.home).standing().values()]
