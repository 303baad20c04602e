"""hybrid_qa_test_set, which follows the reviews."""

from typing import NamedTuple

from scaleqa_dagster.assets.casebase.candidates import (
    POOLS,
    describe_questions,
    read_candidates,
    unrepeated_sentences,
)
from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.casebase.reviews import Reviews
from scaleqa_dagster.casebase.selection import select_test_set, undecided
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows

TEST_SET = "hybrid_qa_test_set"
TEST_CASES = "hybrid_qa_test_cases"
FEWEST_QUESTIONS = 5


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


def assemble_test_set(project: Project) -> HybridTestSet:
    """Choose the accepted questions, and then unreviewed ones up to `evaluation.questions`."""
    home, settings = project.home, project.settings
    state = review_state(home)
    # A judgment that came after the review may quote a withheld sentence, and would be trained on.
    withheld = {
        source.withheld for question in state.accepted for source in question.sources if source.withheld
    }
    repeated = withheld - unrepeated_sentences(home, withheld)
    accepted = [q for q in state.accepted if repeated.isdisjoint(source.withheld for source in q.sources)]
    pool = [case for case in read_rows(home.table(POOLS, "test"), Case) if case.judgment in state.files]
    others = [] if settings.evaluation.reviewed_only else state.waiting
    return HybridTestSet(
        *select_test_set(accepted, others, pool, settings.evaluation.questions), settings.seed
    )


def build_test_set(project: Project) -> Built:
    """Write the test set's questions, and the cases that are ranked for them."""
    test_set = assemble_test_set(project)
    if (count := len(test_set.questions)) < FEWEST_QUESTIONS:
        raise TooLittleData(f"the test judgments give {count} questions, and {FEWEST_QUESTIONS} are needed")
    files = [project.home.table(TEST_SET), project.home.table(TEST_CASES)]
    write_rows(files[0], HybridQuestion, test_set.questions)
    write_rows(files[1], Case, test_set.cases)
    return Built(
        fingerprint(test_set.questions, test_set.cases), describe_questions(test_set.questions), files
    )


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
