"""hybrid_qa_test_set, which follows the reviews."""

from typing import NamedTuple

from scaleqa_dagster.casebase.models import Case, HybridQuestion
from scaleqa_dagster.casebase.reviews import Reviews
from scaleqa_dagster.casebase.selection import select_test_set, undecided
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.pipeline.judgments import read_judgments
from scaleqa_dagster.pipeline.people import removed_keys
from scaleqa_dagster.pipeline.project import Built, Project
from scaleqa_dagster.pipeline.questions import POOLS, describe, read_candidates, unrepeated

TEST_SET = "hybrid_qa_test_set"
TEST_CASES = "hybrid_qa_test_cases"
FEWEST_QUESTIONS = 5


class ReviewState(NamedTuple):
    accepted: list[HybridQuestion]
    rejected: int
    waiting: list[HybridQuestion]
    files: dict[str, str]  # Of the test judgments.


def review_state(home: Home) -> ReviewState:
    """A question whose judgment has left the test split is set aside, and its decision kept."""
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
    home, settings = project.home, project.settings
    state = review_state(home)
    # A judgment that came after the review may quote a withheld sentence, and would be trained on.
    withheld = {
        source.withheld for question in state.accepted for source in question.sources if source.withheld
    }
    repeated = withheld - unrepeated(home, withheld)
    accepted = [q for q in state.accepted if repeated.isdisjoint(source.withheld for source in q.sources)]
    pool = [case for case in read_rows(home.table(POOLS, "test"), Case) if case.judgment in state.files]
    others = [] if settings.evaluation.reviewed_only else state.waiting
    return HybridTestSet(
        *select_test_set(accepted, others, pool, settings.evaluation.questions), settings.seed
    )


def build_test_set(project: Project) -> Built:
    trial = assemble_test_set(project)
    if (count := len(trial.questions)) < FEWEST_QUESTIONS:
        raise TooLittleData(f"the test judgments give {count} questions, and {FEWEST_QUESTIONS} are needed")
    files = [project.home.table(TEST_SET), project.home.table(TEST_CASES)]
    write_rows(files[0], HybridQuestion, trial.questions)
    write_rows(files[1], Case, trial.cases)
    return Built(fingerprint(trial.questions, trial.cases), describe(trial.questions), files)


def stored_test_set(project: Project) -> HybridTestSet:
    home = project.home
    questions, cases = (
        read_rows(home.table(TEST_SET), HybridQuestion),
        read_rows(home.table(TEST_CASES), Case),
    )
    return HybridTestSet(questions, cases, project.settings.seed)


def reviews_version(project: Project) -> list[int]:
    return [decision.number for decision in Reviews(project.home).standing().values()]
